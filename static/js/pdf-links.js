// What can be followed on a page: the PDF's own links, and mentions such as "Figure 5", which also show their figure.

import { element } from "./dom.js";
import { regionPicture } from "./region.js";

const KIND = /^[([]?(fig(?:ure)?|table|listing|algorithm)s?\.?$/i;
const NUMBER = /^([A-Z]?\.?\d+(\.\d+)?|[IVX]+\b)/;

/** [{box, figure}] for the page's words that name a figure, apart from its own caption. */
function mentions(page, figures) {
  return page.words.flatMap((word, at) => {
    const [kind, number] = [word.text.match(KIND), page.words[at + 1]?.text.match(NUMBER)];
    if (!kind || !number) return [];
    const name = `${/^fig/i.test(kind[1]) ? "figure" : kind[1]} ${number[0]}`.toLowerCase();
    const figure = figures.find((each) => each.name.toLowerCase() === name);
    if (!figure) return [];
    const [left, top, right, bottom] = figure.caption;
    const inCaption = left <= word.left && word.right <= right && top <= word.top && word.bottom <= bottom;
    return figure.page === page.number && inCaption ? [] : page.boxes([at, at + 1]).map((box) => ({ box, figure }));
  });
}

/** A page gets its links when it is first pointed at. `open({page, top} or a figure)` follows one. */
export function linkPages(pane, pages, { figures, links }, open) {
  const peek = element("div", { className: "pdf-peek", hidden: true });
  pane.append(peek);
  const linked = new Set();

  function anchor(page, box, properties, target) {
    const link = element("a", { className: "pdf-link", tabIndex: -1, draggable: false, ...properties });
    page.position(link, box);
    link.onclick = (event) => {
      const isSelecting = !getSelection().isCollapsed && page.textLayer.contains(getSelection().anchorNode);
      if (target || isSelecting) event.preventDefault();
      peek.hidden = true;
      if (target && !isSelecting) open(target);
    };
    page.element.append(link);
    return link;
  }

  function show(figure, { clientY, buttons }) {
    if (buttons) return;
    const { top, height } = pane.getBoundingClientRect();
    peek.classList.toggle("is-low", clientY < top + height / 2);
    const picture = regionPicture({ ...figure, box: figure.box.map(Math.round), pdf: pane.dataset.pdf });
    peek.replaceChildren(`${figure.name}, page ${figure.page}`, picture);
    peek.hidden = false;
  }

  async function link(page) {
    if (linked.has(page)) return;
    await page.fetchWords().catch(() => {});
    if (linked.has(page) || !page.words) return;
    linked.add(page);
    for (const {
      box: [left, top, right, bottom],
      url,
      target,
    } of links[page.number - 1]) {
      const outside = { href: url, title: url, target: "_blank", rel: "noopener noreferrer" };
      anchor(page, { left, top, right, bottom }, url ? outside : { title: `Go to page ${target.page}` }, target);
    }
    for (const { box, figure } of mentions(page, figures)) {
      const mention = anchor(page, box, {}, figure);
      mention.onpointerenter = (event) => show(figure, event);
      mention.onpointerleave = () => (peek.hidden = true);
    }
  }

  for (const page of pages) {
    page.element.addEventListener("pointerover", () => link(page));
    if (page.element.matches(":hover")) link(page);
  }
}
