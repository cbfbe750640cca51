// Passages in the PDF: the quotes that stay highlighted, and the one in hand, which `e` attaches.
//
// Any element with data-passage, data-page and data-text jumps to its passage when clicked. With data-highlight (a
// class for its marks) it stays highlighted, under the caption data-tag. A region also has data-box and data-pdf.
// Events, all on `document`:
//   passage:show {page, text, box?}    heard: scroll to it and take it in hand
//   criterion:change {code, element}   heard: what `e` attaches to; until then nothing can be attached
//   evidence:attach {kind, page, text} sent when the passage in hand is attached
//   passage:take {use}                 heard: `use(text)` gets the passage in hand, which is attached if it says true
//   passage:click {element}            sent when a highlight is clicked

import { announce, listen } from "./dom.js";
import { bind } from "./keys.js";
import { asProse, textOf } from "./passages.js";
import { fetchJson, retryRegions } from "./pdf-page.js";
import { selectable } from "./pdf-selection.js";

const spansOf = (page, { text, box }) => {
  if (!box) return page.index?.locate(text) ?? [];
  const [left, top, right, bottom] = `${box}`.split(",").map(Number);
  return [{ left, top, right, bottom }];
};

/** `opened` resolves when the first pages have loaded. */
export function quotable(scroller, pages, { pdf, attachButton, jointsUrl, opened, scrollTo, tell }) {
  let held = []; // [{page, spans, text, box?}]
  let code = null;
  let highlighted = "";
  let joints, fetchingJoints;

  const sources = () => [...document.querySelectorAll("[data-passage][data-highlight]")];
  const isInThisPdf = (source) => !source.pdf || source.pdf === pdf;
  const on = (page, all) => all.filter(({ dataset }) => Number(dataset.page) === page.number && isInThisPdf(dataset));

  function highlight() {
    const all = sources();
    const state = JSON.stringify(all.map(({ dataset }) => ({ ...dataset })));
    if (state === highlighted) return;
    highlighted = state;
    for (const page of pages) {
      const quotes = on(page, all);
      const marks = ({ dataset }) =>
        spansOf(page, dataset).map((span) => ({ span, tag: dataset.tag, className: `quoted ${dataset.highlight}` }));
      page.mark("quotes", quotes.length ? () => quotes.flatMap(marks) : null);
    }
  }

  function hold(passages, { offer = true } = {}) {
    for (const { page } of held) page.mark("held", null);
    held = passages;
    for (const { page, spans } of held) page.mark("held", () => spans.map((span) => ({ span, className: "held" })));
    const last = held.at(-1);
    attachButton.hidden = !(offer && code && last?.spans.length);
    if (attachButton.hidden) return;
    fetchJoints();
    const { right, bottom } = last.page.boxes(last.spans.at(-1)).at(-1);
    attachButton.style.left = `${Math.min(85, Math.max(15, (100 * right) / last.page.width))}%`;
    attachButton.style.top = `${(100 * bottom) / last.page.height}%`;
    last.page.element.append(attachButton);
  }

  function drop() {
    if (scroller.contains(getSelection().anchorNode)) getSelection().removeAllRanges();
    hold([]);
  }

  async function show({ page: number, text, box }, options) {
    const page = pages[number - 1];
    drop();
    if (!page) return tell(`This PDF has no page ${number}.`);
    const passage = { page, spans: [], text, box };
    held = [passage]; // at once, so that `e` need not wait for the page
    await page.fetchWords().catch(() => {});
    passage.spans = spansOf(page, passage);
    if (held.length && held[0] !== passage) return;
    if (held.length) hold(held, options);
    if (!box || options) scrollTo(page, passage.spans[0]); // a box that was just drawn stays where it is
    if (page.index && !passage.spans.length) tell(`These words were not found on page ${number}.`);
  }

  /** Ahead of need, since attaching waits for nothing. After a failure, the next row or selection asks again. */
  function fetchJoints() {
    fetchingJoints ??= fetchJson(jointsUrl).then(
      (body) => (joints = body.joints),
      () => (fetchingJoints = null),
    );
  }

  function attach(use) {
    if (!held.length) return tell("Select some words in the paper first.");
    if (use && held[0].box) return tell("A region has no words to take. Select the number itself.");
    if (use && !use(held.map(({ text }) => text).join(" "))) return;
    for (const { page, text, box } of held) {
      const kind = box ? { box, pdf, kind: "region" } : { kind: "quote" };
      announce("evidence:attach", { ...kind, page: page.number, text: asProse(text, joints) });
    }
    drop();
  }

  selectable(scroller, pages, {
    onSelect: (parts) => hold(parts.map(({ page, span }) => ({ page, spans: [span], text: textOf(page.words, span) }))),
    onClick(word) {
      drop();
      if (!word) return;
      const covers = ([first, last]) => first <= word.position && word.position <= last;
      const element = on(word.page, sources()).find(
        ({ dataset }) => !dataset.box && spansOf(word.page, dataset).some(covers),
      );
      if (element) announce("passage:click", { element });
    },
  });

  attachButton.onclick = () => attach();
  listen("passage:take", ({ use }) => attach(use));
  listen("passage:show", show);
  listen("criterion:change", (criterion) => {
    if (!code) bind("e", "Attach the selected words or region as evidence", () => attach(), { group: "Paper" });
    code = criterion.code;
    opened.then(fetchJoints);
    attachButton.querySelector("span").textContent = `Attach to ${code}`;
  });
  document.addEventListener("click", (event) => {
    const source = event.target.closest("[data-passage]")?.dataset;
    if (!source) return;
    if (!isInThisPdf(source)) return tell("This region was cut from an earlier PDF of the paper.");
    const box = source.box?.split(",").map(Number);
    show({ page: Number(source.page), text: source.text, box }, { offer: !("highlight" in source) });
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && drop());
  document.addEventListener("copy", (event) => {
    if (!held.length || !scroller.contains(getSelection().anchorNode)) return;
    event.clipboardData.setData("text/plain", held.map(({ text }) => text).join("\n"));
    event.preventDefault();
  });
  retryRegions();
  new MutationObserver(highlight).observe(document.body, { childList: true, subtree: true });
  highlight();
}
