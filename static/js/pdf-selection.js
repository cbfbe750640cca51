// Selecting in a PDF. Left to itself, a browser jumps between columns whenever the mouse is between two words. So the
// mouse picks the nearest word, and the selection runs from word to word in reading order. Touch is left to the
// browser.

import { sentenceAround } from "./passages.js";

const DRAG = 4; // pixels before a click becomes a drag
const EDGE = 24; // dragging this close to the top or bottom scrolls

/** Calls `onSelect` with [{page, span}], one for each page, and `onClick` with the word at a plain click. */
export function selectable(scroller, pages, { onSelect, onClick }) {
  let anchor = null;

  const wordAt = ({ clientX, clientY }) => {
    const page = pages.find(({ element }) => element.getBoundingClientRect().bottom > clientY) ?? pages.at(-1);
    return page.wordAt(clientX, clientY);
  };

  const select = (...ends) => {
    if (ends.includes(null)) return;
    ends.sort((a, b) => a.page.number - b.page.number || a.position - b.position);
    const [first, last] = ends.map(({ page, position }) => page.textLayer.children[position]);
    if (first && last) getSelection().setBaseAndExtent(first, 0, last, 1);
    report();
  };

  const selectSentence = ({ page, position }) => {
    const [first, last] = sentenceAround(page.words, [position, position]);
    select({ page, position: first }, { page, position: last });
  };

  function report() {
    const selection = getSelection();
    if (selection.isCollapsed || !scroller.contains(selection.anchorNode)) return;
    const range = selection.getRangeAt(0);
    const parts = pages.flatMap((page) => {
      if (!range.intersectsNode(page.textLayer)) return [];
      const inside = [...page.textLayer.children].map((span) => range.intersectsNode(span));
      return inside.includes(true) ? [{ page, span: [inside.indexOf(true), inside.lastIndexOf(true)] }] : [];
    });
    if (parts.length) onSelect(parts);
  }
  document.addEventListener("selectionchange", report);

  scroller.addEventListener("mousedown", (down) => {
    if (down.button !== 0 || !down.target.closest(".pdf-page") || down.target.closest("button")) return;
    down.preventDefault();
    scroller.focus({ preventScroll: true });
    const word = wordAt(down);
    if (down.shiftKey && anchor) return select(anchor, word);
    anchor = word;
    if (word && down.detail === 2) return select(word, word);
    if (word && down.detail > 2) return selectSentence(word);

    let pointer = null;
    const dragging = new AbortController();
    const { signal } = dragging;
    const follow = () => pointer && select(anchor, wordAt(pointer));
    const creep = setInterval(() => {
      if (!pointer) return;
      const { top, bottom } = scroller.getBoundingClientRect();
      scroller.scrollTop += Math.max(0, pointer.clientY - bottom + EDGE) - Math.max(0, top + EDGE - pointer.clientY);
    }, 30);
    const move = (event) => {
      if (pointer || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > DRAG) pointer = event;
      scroller.classList.toggle("is-dragging", pointer !== null);
      follow();
    };
    const finish = () => {
      dragging.abort();
      clearInterval(creep);
      scroller.classList.remove("is-dragging");
      if (!pointer) onClick(word?.distance < 3 ? word : null);
    };
    addEventListener("mousemove", move, { signal });
    addEventListener("mouseup", finish, { signal });
    scroller.addEventListener("scroll", follow, { signal });
  });
}
