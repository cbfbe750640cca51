// The picture of a region, which is cut from the PDF on request: templates/parts/region.html.

import { element } from "./dom.js";

/** Nothing, once the PDF that it came from is gone. */
export function regionPicture({ page, box, pdf }) {
  const pane = document.querySelector("[data-pdf-pane]")?.dataset;
  if (pane?.pdf !== pdf) return "";
  const src = `${pane.url}pages/${page}/image/?box=${box}&pdf=${pdf}`;
  return element("img", { className: "region", alt: "", loading: "lazy", src });
}
