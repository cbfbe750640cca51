// The keys of a review's questions: write-ins, long lists, numbers and texts.

import { toast } from "./base.js";
import { announce } from "./dom.js";

const NUMBER = /(?<![\p{L}\d.,])[-−]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d+)?/giu;

/** The numbers that a passage may mean: those followed by the unit, or else all. */
export function numbersIn(text, unit) {
  const found = [...text.matchAll(NUMBER)];
  const hasUnit = ({ 0: number, index }) =>
    unit &&
    text
      .slice(index + number.length)
      .trimStart()
      .startsWith(unit);
  return [...new Set((found.some(hasUnit) ? found.filter(hasUnit) : found).map(([number]) => number))];
}

function takeNumber(row) {
  const use = (text) => {
    const numbers = numbersIn(text, row.fields.typed.dataset.unit);
    row.element.focus({ preventScroll: true });
    if (numbers.length === 1) row.change({ label: numbers[0] });
    else if (numbers.length) toast(`The selection has several numbers: ${numbers.join("; ")}. Select only one.`);
    else toast("The selection has no number.");
    return numbers.length === 1;
  };
  announce("passage:take", { use });
}

/** `key` binds a key; `current()` is the current row. Keys that no row of this checklist has are not listed. */
export function bindQuestions(rows, { key, current, pick, moveOn, submit }) {
  const part = (selector, row = current()) => row.element.querySelector(selector);
  const keyOn = (selector, keys, description, handler, options) => {
    if (!rows.some((row) => part(selector, row))) return;
    key(keys, description, (event) => handler(part(selector), event), { when: () => part(selector), ...options });
  };
  const edit = (field) => {
    field.focus();
    field.setSelectionRange(field.value.length, field.value.length);
  };
  const begin = (field, event) => {
    field.value = event.key;
    edit(field);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const notReported = () => pick(current().fields.picks[0]);
  keyOn("[name^=typed-]", "w", "Write: another answer, a number or a text", edit);
  keyOn("[data-filter]", "f", "Filter a long list; ↓ and ↑ step, Enter picks", edit);
  keyOn("[data-number]", [..."0123456789."], "Begin a number", begin, { shown: ["0 to 9"] });
  keyOn("[data-signed]", "-", "Begin a negative number", begin);
  keyOn("[data-number]", "x", "The number is not reported; move on", notReported);
  keyOn("[data-take]", "t", "Take the number from the selected words, and attach them", () => takeNumber(current()));

  for (const row of rows) {
    const { typed, filter } = row.fields;
    part("[data-take]", row)?.addEventListener("click", () => takeNumber(row));
    row.element.addEventListener("keydown", (event) => {
      if (![typed, filter].includes(event.target) || event.isComposing) return;
      if (!["Enter", "Escape"].includes(event.key) || (event.shiftKey && event.target.matches("textarea"))) return;
      event.preventDefault();
      if (event.key === "Escape") return row.element.focus();
      if (event.repeat) return;
      if (event.ctrlKey || event.metaKey) return (row.element.focus(), submit());
      if (event.target !== filter || !row.fields.enterFilter(pick)) moveOn(false);
    });
  }
}
