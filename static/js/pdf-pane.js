// The paper's side of a split page: templates/reviews/pane.html.

import { afterFirstLook, afterFirstPage, atLeisure, firstPage, givenTime } from "./first-page.js";
import { bind } from "./keys.js";
import { findable } from "./pdf-find.js";
import { Page } from "./pdf-page.js";
import { quotable } from "./pdf-quotes.js";
import { boxable } from "./pdf-regions.js";
import { resizable } from "./split.js";
import { recall, remember } from "./storage.js";

const ZOOMS = [0.5, 0.67, 0.8, 0.9, 1, 1.15, 1.3, 1.5, 1.75, 2, 2.5, 3]; // 1 fits the pane's width
const AHEAD = "100% 100% 200% 100%"; // pages within one screen above and two below are fetched
const WIDTH_STEP = 400; // pixels; so that a little resizing fetches nothing
const NUDGE = 60; // pixels that an arrow key scrolls
const SETTLE = 80; // milliseconds; pages that only fly past are not fetched

/** The outline and links load when first needed. The dialog opens at once, so that no key goes astray. */
function figureControls(pane, pages, { part, jump, tell }) {
  const [dialog, toggle] = [part("outline"), part("box-toggle")];
  const input = dialog.querySelector("input");
  const figures = [];
  let loading;
  boxable(part("scroller"), pages, toggle, figures);
  const ready = () => {
    loading ??= import("./pdf-figures.js").then(({ withFigures }) => withFigures(pane, pages, figures, { part, jump }));
    const failed = (error) => (dialog.querySelector("output").value = `The list did not load. ${error.message}`);
    return loading.then((fetchOutline) => fetchOutline()).catch(failed);
  };
  function showOutline() {
    input.value = "";
    dialog.showModal();
    input.dispatchEvent(new Event("input"));
    ready();
  }
  function toggleBox() {
    toggle.ariaPressed = String(toggle.ariaPressed !== "true");
    if (toggle.ariaPressed === "true") tell("Drag a box around what you want to attach.");
    ready();
  }
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    ready().then(() => dialog.open && dialog.querySelector("[aria-current]")?.click());
  };
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  part("outline-button").onclick = showOutline;
  toggle.onclick = toggleBox;
  part("scroller").addEventListener("pointerenter", () => afterFirstPage.then(ready));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && (toggle.ariaPressed = "false"));
  return { showOutline, toggleBox };
}

function start(pane) {
  const part = (name) => pane.querySelector(`[data-${name}]`);
  const [scroller, sheet, pageInput, notice] = ["scroller", "sheet", "page-input", "notice"].map(part);
  const { url, pdf } = pane.dataset;
  const pages = JSON.parse(pane.dataset.sizes).map((size, at) => new Page(at + 1, size, `${url}pages/${at + 1}/`));
  const near = new Set();
  pages[0].adopt(firstPage);
  sheet.append(...pages.map((page) => page.element));

  // A place is a page's index plus the fraction of that page above the given height.
  const placeAt = (height) => {
    const at = Math.max(
      0,
      pages.findLastIndex(({ element }) => element.offsetTop <= height),
    );
    return at + Math.min(0.999, (height - pages[at].element.offsetTop) / pages[at].element.offsetHeight || 0);
  };
  const heightOf = (place) => {
    const at = Math.min(pages.length - 1, Math.max(0, Math.floor(place)));
    return pages[at].element.offsetTop + (place - at) * pages[at].element.offsetHeight;
  };
  const currentPage = () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    if (scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1) return pages.length;
    return Math.max(1, Math.floor(placeAt(scrollTop + Math.min(clientHeight, sheet.offsetWidth) / 3)) + 1);
  };
  let place = recall(`place:${url}`, -1);
  let zoom = recall("zoom", 1);
  let loading, telling;
  let jumps = 0; // a jump that waited for its page's words gives way to any later one

  let loads = 0;
  let markOpened;
  const opened = new Promise((resolve) => (markOpened = resolve));
  const [scrolled, pointedAt] = ["scroll", "pointermove"].map(
    (name) => new Promise((resolve) => scroller.addEventListener(name, resolve, { once: true })),
  );
  const isBelowView = ({ element }) => element.offsetTop >= scroller.scrollTop + scroller.clientHeight;

  /** One page after another, so that the one in view comes first and no reader takes much of the server. */
  async function load() {
    const turn = ++loads;
    await afterFirstPage;
    await Promise.race([afterFirstLook, scrolled, pointedAt]); // until then, its picture is enough
    const density = Math.max(devicePixelRatio, 1.5); // at one pixel for each, small print blurs
    const width = Math.ceil((sheet.offsetWidth * density) / WIDTH_STEP) * WIDTH_STEP;
    const here = currentPage();
    const nearestFirst = [...near].sort((a, b) => Math.abs(a.number - here - 0.4) - Math.abs(b.number - here - 0.4));
    for (const page of nearestFirst) {
      if (isBelowView(page)) await Promise.race([atLeisure, scrolled]);
      if (turn !== loads) return;
      if (near.has(page)) await givenTime(page.show(width));
    }
    markOpened();
  }

  function loadSoon() {
    clearTimeout(loading);
    loading = setTimeout(load, SETTLE);
  }

  function setZoom(wanted) {
    zoom = wanted ?? zoom;
    const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / scroller.scrollWidth;
    sheet.style.setProperty("--zoom", zoom);
    scroller.scrollTop = heightOf(place);
    scroller.scrollLeft = middle * scroller.scrollWidth - scroller.clientWidth / 2;
    part("zoom-fit").textContent = zoom === 1 ? "Fit" : `${Math.round(100 * zoom)}%`;
    remember("zoom", zoom);
    loadSoon();
  }
  const zoomBy = (steps) => setZoom(ZOOMS[ZOOMS.indexOf(zoom) + steps]);

  function goTo(number) {
    jumps++;
    const page = pages[Math.min(pages.length, Math.max(1, number)) - 1];
    scroller.scrollTop = page.element.offsetTop - 8;
    pageInput.value = page.number;
  }

  async function scrollTo(page, span) {
    const jump = ++jumps;
    await page.fetchWords().catch(() => {});
    if (jump !== jumps) return;
    if (!span || !page.words) return goTo(page.number);
    const { offsetTop, offsetLeft, offsetWidth } = page.element;
    const [box] = page.boxes(span);
    const scale = offsetWidth / page.width;
    const [x, y] = [offsetLeft + box.left * scale, offsetTop + box.top * scale];
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = scroller;
    if (y < scrollTop + 20 || y > scrollTop + 0.8 * clientHeight) scroller.scrollTop = y - clientHeight / 3;
    if (x < scrollLeft || offsetLeft + box.right * scale > scrollLeft + clientWidth) scroller.scrollLeft = x - 40;
  }

  function tell(message) {
    notice.textContent = message;
    clearTimeout(telling);
    telling = setTimeout(() => (notice.textContent = ""), 5000);
  }

  const watcher = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        const page = pages[target.dataset.number - 1];
        if (isIntersecting) near.add(page);
        else if (near.delete(page)) page.release();
      }
      loadSoon();
    },
    { root: scroller, rootMargin: AHEAD },
  );
  for (const page of pages) watcher.observe(page.element);
  setZoom(ZOOMS.includes(zoom) ? zoom : 1);
  new ResizeObserver(() => setZoom()).observe(scroller);

  scroller.onscroll = () => {
    place = placeAt(scroller.scrollTop);
    if (document.activeElement !== pageInput) pageInput.value = currentPage();
  };
  addEventListener("pagehide", () => remember(`place:${url}`, place > 0 ? place : null));
  addEventListener("online", load);
  pane.addEventListener("page:retry", load);

  part("zoom-in").onclick = () => zoomBy(1);
  part("zoom-out").onclick = () => zoomBy(-1);
  part("zoom-fit").onclick = () => setZoom(1);
  pageInput.onfocus = () => pageInput.select();
  pageInput.onblur = () => (pageInput.value = currentPage());
  pageInput.onchange = () => goTo(parseInt(pageInput.value, 10) || currentPage());
  pane.addEventListener("keydown", (event) => {
    const done = event.key === "Escape" || (event.key === "Enter" && event.target === pageInput);
    if (!done || !event.target.matches(".pane-bar input")) return;
    event.preventDefault();
    scroller.focus();
  });

  // After a click on a quote or on the pane's buttons, Space should read on, and not press them again.
  document.addEventListener("click", ({ target, detail: clicks }) => {
    if (clicks && target.closest("[data-passage], [data-pdf-pane] button")) scroller.focus({ preventScroll: true });
  });

  const find = part("find").querySelector("input");
  find.onfocus = () => find.select();
  findable(part("find"), pages, { textUrl: `${url}text/`, currentPage, scrollTo });
  quotable(scroller, pages, { pdf, attachButton: part("attach"), jointsUrl: `${url}joints/`, opened, scrollTo, tell });

  const trail = []; // the places that links led away from
  function goToPlace(to) {
    jumps++;
    scroller.scrollTop = heightOf(to);
    scroller.focus({ preventScroll: true });
    part("way-back").hidden = !trail.length;
  }
  const jump = (to) => {
    trail.push(placeAt(scroller.scrollTop));
    goToPlace(to);
  };
  part("way-back").onclick = () => trail.length && goToPlace(trail.pop());
  const { showOutline, toggleBox } = figureControls(pane, pages, { part, jump, tell });

  const group = "Paper";
  const turn = ({ key }) => goTo(currentPage() + (key === "]" ? 1 : -1));
  const readOn = ({ shiftKey }) => scroller.scrollBy(0, (shiftKey ? -0.85 : 0.85) * scroller.clientHeight);
  const offControls = ({ target }) => !target.matches("button, input, summary, a");
  bind(" ", "Scroll down; with Shift, up", readOn, { group, shown: ["Space"], repeats: true, when: offControls });
  const nudge = ({ key }) => scroller.scrollBy(0, key === "ArrowUp" ? -NUDGE : NUDGE);
  const shown = ["↓", "↑"];
  bind(["ArrowDown", "ArrowUp"], "Scroll a little", nudge, { group, shown, repeats: true, when: offControls });
  // The browser's own search knows only the pages nearby, and its "not found" would mislead.
  bind(["/", "Ctrl+f"], "Find; Enter and Shift+Enter step, Esc selects the sentence", () => find.focus(), {
    group,
    shown: ["/", "Ctrl+F"],
  });
  bind("l", "List the sections, figures and tables", showOutline, { group });
  bind("b", "Draw a box around a figure; or drag with Alt", toggleBox, { group });
  bind("Backspace", "Go back after a link or a jump", part("way-back").onclick, { group });
  bind("g", "Go to a page", () => pageInput.focus(), { group });
  bind(["[", "]"], "Previous or next page", turn, { group, repeats: true });
  bind(["-", "+", "="], "Zoom out or in", ({ key }) => zoomBy(key === "-" ? -1 : 1), { group, shown: ["-", "+"] });
}

document.querySelectorAll("[data-split-handle]").forEach(resizable);
document.querySelectorAll("[data-pdf-pane]").forEach(start);
