// Passages in the PDF: the quotes that stay highlighted, and the one in hand, which `e` attaches.
//
// Any element with data-passage, data-page and data-text jumps to its passage when clicked. With data-highlight (a
// class for its marks) it stays highlighted, under the caption data-tag. Events, all on `document`:
//   passage:show {page, text}          heard: scroll to it and take it in hand
//   criterion:change {code, element}   heard: what `e` attaches to; until then nothing can be attached
//   evidence:attach {kind, page, text} sent when the passage in hand is attached
//   passage:take {use}                 heard: `use(text)` gets the passage in hand, which is attached if it says true
//   passage:click {element}            sent when a highlight is clicked

import { announce, listen } from "./dom.js";
import { bind } from "./keys.js";
import { asProse } from "./passages.js";
import { fetchJson } from "./pdf-page.js";
import { selectable } from "./pdf-selection.js";

export function quotable(scroller, pages, { attachButton, jointsUrl, scrollTo, tell }) {
  let held = []; // [{page, spans, text}]
  let code = null;
  let highlighted = "";
  let joints, fetchingJoints;

  const sources = () => [...document.querySelectorAll("[data-passage][data-highlight]")];
  const on = (page, all) => all.filter(({ dataset }) => Number(dataset.page) === page.number);

  function highlight() {
    const all = sources();
    const state = JSON.stringify(all.map(({ dataset }) => ({ ...dataset })));
    if (state === highlighted) return;
    highlighted = state;
    for (const page of pages) {
      const quotes = on(page, all);
      const marks = ({ dataset: { text, tag, highlight } }) =>
        page.index.locate(text).map((span) => ({ span, tag, className: `quoted ${highlight}` }));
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

  async function show({ page: number, text }, options) {
    const page = pages[number - 1];
    drop();
    if (!page) return tell(`This PDF has no page ${number}.`);
    const passage = { page, spans: [], text };
    held = [passage]; // at once, so that `e` need not wait for the page
    await page.fetchWords().catch(() => {});
    passage.spans = page.index?.locate(text) ?? [];
    if (held.length && held[0] !== passage) return;
    if (held.length) hold(held, options);
    scrollTo(page, passage.spans[0]);
    if (page.index && !passage.spans.length) tell(`These words were not found on page ${number}.`);
  }

  /** Ahead of need, since attaching waits for nothing. After a failure, the next row or selection asks again. */
  function fetchJoints() {
    fetchingJoints ??= fetchJson(jointsUrl).then(
      (body) => (joints = body.joints),
      () => (fetchingJoints = null),
    );
  }

  function attach(use = () => true) {
    if (!held.length) return tell("Select some words in the paper first.");
    if (!use(held.map(({ text }) => text).join(" "))) return;
    for (const { page, text } of held)
      announce("evidence:attach", { kind: "quote", page: page.number, text: asProse(text, joints) });
    drop();
  }

  selectable(scroller, pages, {
    onSelect: (parts) => hold(parts.map(({ page, span }) => ({ page, spans: [span], text: page.textOf(span) }))),
    onClick(word) {
      drop();
      if (!word) return;
      const covers = ([first, last]) => first <= word.position && word.position <= last;
      const element = on(word.page, sources()).find(({ dataset }) => word.page.index.locate(dataset.text).some(covers));
      if (element) announce("passage:click", { element });
    },
  });

  attachButton.onclick = () => attach();
  listen("passage:take", ({ use }) => attach(use));
  listen("passage:show", show);
  listen("criterion:change", (criterion) => {
    if (!code) bind("e", "Attach the selected words as evidence", () => attach(), { group: "Paper" });
    code = criterion.code;
    fetchJoints();
    attachButton.querySelector("span").textContent = `Attach to ${code}`;
  });
  document.addEventListener("click", (event) => {
    const source = event.target.closest("[data-passage]")?.dataset;
    if (source) show({ page: Number(source.page), text: source.text }, { offer: !("highlight" in source) });
  });
  document.addEventListener("keydown", (event) => event.key === "Escape" && !event.defaultPrevented && drop());
  document.addEventListener("copy", (event) => {
    if (!held.length || !scroller.contains(getSelection().anchorNode)) return;
    event.clipboardData.setData("text/plain", held.map(({ text }) => text).join("\n"));
    event.preventDefault();
  });
  new MutationObserver(highlight).observe(document.body, { childList: true, subtree: true });
  highlight();
}
