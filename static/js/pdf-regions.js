// Dragging a box on a page, which becomes a region in hand.

import { announce, element } from "./dom.js";

const SMALLEST = 8; // points; anything less was a click

const overlap = (a, b) =>
  Math.max(0, Math.min(a[2], b[2]) - Math.max(a[0], b[0])) * Math.max(0, Math.min(a[3], b[3]) - Math.max(a[1], b[1]));

/** Takes a box in hand, under the name of the figure that it shows most of. */
export function holdRegion(page, box, figures) {
  const [best] = figures
    .filter((figure) => figure.page === page && overlap(figure.box, box) > overlap(box, box) / 3)
    .sort((a, b) => overlap(b.box, box) - overlap(a.box, box));
  announce("passage:show", { page, box: box.map(Math.round), text: `${best?.name ?? "Region"}, page ${page}` });
}

/** A drag draws a box while `toggle` is pressed, or with Alt. `figures` holds those that are known so far. */
export function boxable(scroller, pages, toggle, figures) {
  scroller.addEventListener("pointerdown", (down) => {
    const page = pages.find((each) => each.element.contains(down.target));
    if (!page || down.button !== 0 || down.target.closest("button")) return;
    if (toggle.ariaPressed !== "true" && !down.altKey) return;
    down.preventDefault(); // so no mousedown follows, and no words are selected
    scroller.focus({ preventScroll: true });
    const [x0, y0] = page.pointAt(down);
    const boxTo = (event) => {
      const [x, y] = page.pointAt(event);
      return [Math.min(x0, x), Math.min(y0, y), Math.max(x0, x), Math.max(y0, y)];
    };
    const frame = element("div", { className: "pdf-frame" });
    const dragging = new AbortController();
    const on = (name, handler) => addEventListener(name, handler, { signal: dragging.signal });
    const stop = () => {
      dragging.abort();
      frame.remove();
    };
    on("pointermove", (event) => {
      const [left, top, right, bottom] = boxTo(event);
      page.position(frame, { left, top, right, bottom });
      page.element.append(frame);
    });
    on("pointerup", (event) => {
      stop();
      const box = boxTo(event);
      if (Math.min(box[2] - box[0], box[3] - box[1]) < SMALLEST) return;
      toggle.ariaPressed = "false";
      holdRegion(page.number, box, figures);
    });
    on("pointercancel", stop);
    on("keydown", ({ key }) => key === "Escape" && stop());
  });
}
