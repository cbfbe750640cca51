// "Another answer" on a dispute's card: the controls of a review, and their keys. Enter makes the move.

import { AnswerFields } from "./answer-fields.js";

const known = new WeakMap();

function fieldsAt(node) {
  const box = node.closest(".another");
  if (box && !known.has(box)) known.set(box, new AnswerFields(box));
  return known.get(box);
}

function choose(fields, pick) {
  if (pick) fields.choose(pick);
}

export function openAnother(card) {
  const box = card?.querySelector(".another:has([name=move])");
  if (!box) return;
  box.open = true;
  box.querySelector("input").focus({ preventScroll: true });
  box.scrollIntoView({ block: "nearest" });
}

/** The option that a digit means, while the focus is among another answer's options. */
export function pickAnother({ target, key }) {
  const fields = target.closest(".another[open]") && fieldsAt(target);
  if (fields) choose(fields, fields.listed[key - 1]);
  return Boolean(fields);
}

export function watchAnswers(list) {
  list.addEventListener("focusin", ({ target }) => fieldsAt(target));
  list.addEventListener("input", ({ target }) => fieldsAt(target)?.follow(target));
  list.addEventListener("keydown", (event) => {
    const { target, key, ctrlKey, metaKey, isComposing, repeat } = event;
    const fields = target.matches("input") && fieldsAt(target);
    if (!fields || key !== "Enter" || ctrlKey || metaKey || isComposing) return;
    event.preventDefault();
    if (repeat || (target === fields.filter && fields.enterFilter((pick) => choose(fields, pick)))) return;
    [...fields.element.querySelectorAll("[name=move]")].at(-1)?.click();
  });
}
