// Joins the outline, links and regions to the pane, which loads this when it is first pointed at or asked for them.

import { linkPages } from "./pdf-links.js";
import { listOutline } from "./pdf-outline.js";
import { fetchJson } from "./pdf-page.js";
import { boxable, holdRegion } from "./pdf-regions.js";

/** Returns a function that fetches the outline, once it can. `jump(place)` scrolls, and leaves a way back. */
export function withFigures(pane, pages, { part, jump }) {
  let figures = [];
  let fetching;
  boxable(part("scroller"), pages, part("box-toggle"), () => figures);

  function open({ page, top, box }) {
    const { height } = pages[page - 1];
    jump(page - 1 + Math.min(0.99, Math.max(0, (box?.[1] ?? top) - 12) / height));
    if (box) holdRegion(page, box, figures);
  }

  return () =>
    (fetching ??= fetchJson(`${pane.dataset.url}outline/`).then(
      (outline) => {
        figures = outline.figures;
        listOutline(part("outline"), outline, open);
        linkPages(pane, pages, outline, open);
      },
      (error) => {
        fetching = null;
        throw error;
      },
    ));
}
