// Joins the outline and links to the pane, which loads this when it is first pointed at or asked for them.

import { linkPages } from "./pdf-links.js";
import { listOutline } from "./pdf-outline.js";
import { fetchJson } from "./pdf-page.js";
import { holdRegion } from "./pdf-regions.js";

/** Returns a function that fetches the outline and fills `figures`. `jump(place)` scrolls, and leaves a way back. */
export function withFigures(pane, pages, figures, { part, jump }) {
  let fetching;

  function open({ page, top, box }) {
    const { height } = pages[page - 1];
    jump(page - 1 + Math.min(0.99, Math.max(0, (box?.[1] ?? top) - 12) / height));
    if (box) holdRegion(page, box, figures);
  }

  return () =>
    (fetching ??= fetchJson(`${pane.dataset.url}outline/`).then(
      (outline) => {
        figures.push(...outline.figures);
        listOutline(part("outline"), outline, open);
        linkPages(pane, pages, outline, open);
      },
      (error) => {
        fetching = null;
        throw error;
      },
    ));
}
