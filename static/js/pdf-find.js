// Find in the whole PDF. The search runs in the browser, so the server never learns what a reviewer looks for.

import { announce } from "./dom.js";
import { sentenceAround, textOf, WordIndex } from "./passages.js";
import { fetchJson } from "./pdf-page.js";

function indexed(text) {
  const words = text.split("\n").flatMap((row, line) => row.split(" ").map((text) => ({ text, line })));
  return { words, index: new WordIndex(words.map((word) => word.text)) };
}

export function findable(form, pages, { textUrl, currentPage, scrollTo }) {
  const [input, count] = [form.querySelector("input"), form.querySelector("output")];
  let indexes = null;
  let hits = [];
  let current = 0;

  async function search() {
    const phrase = input.value;
    hits = [];
    if (phrase.trim().length < 2) return show("");
    try {
      if (!indexes) count.value = "Searching…";
      indexes ??= fetchJson(textUrl).then((body) => body.pages.map(indexed));
      const loaded = await indexes;
      if (phrase !== input.value) return;
      if (loaded.every(({ index }) => !index.letters)) return show("This PDF has no text");
      hits = loaded.flatMap(({ words, index }, at) =>
        index.find(phrase).map((span) => ({ page: pages[at], words, span })),
      );
    } catch (error) {
      indexes = null;
      return show(error.message);
    }
    current = Math.max(
      0,
      hits.findIndex(({ page }) => page.number >= currentPage()),
    );
    show("Not found");
  }

  function show(withoutHits) {
    count.value = hits.length ? `${current + 1} of ${hits.length}` : withoutHits;
    const marks = new Map(hits.map(({ page }) => [page, []]));
    hits.forEach(({ page, span }, at) => marks.get(page).push({ span, className: at === current ? "hit now" : "hit" }));
    for (const page of pages) page.mark("hits", marks.has(page) ? () => marks.get(page) : null);
    if (hits.length) scrollTo(hits[current].page, hits[current].span);
  }

  function step(by) {
    if (!hits.length) return search();
    current = (current + by + hits.length) % hits.length;
    show();
  }

  /** So that `e` attaches it. The page's own words know where its headings are, but may not be here yet. */
  function holdSentence({ page, words, span }) {
    words = page.words ?? words;
    announce("passage:show", { page: page.number, text: textOf(words, sentenceAround(words, span)) });
  }

  input.oninput = search;
  input.onkeydown = (event) => {
    if (event.key === "Escape" && hits.length) holdSentence(hits[current]);
    if (event.key !== "Enter") return;
    event.preventDefault();
    step(event.shiftKey ? -1 : 1);
  };
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape" || event.defaultPrevented) return;
    hits = [];
    show("");
  });
  for (const arrow of form.querySelectorAll("[data-step]")) arrow.onclick = () => step(Number(arrow.dataset.step));
}
