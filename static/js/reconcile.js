// The reconciling page: the current dispute, the keys, and going on to the next paper.

import { bind } from "./keys.js";
import { openAnother, pickAnother, watchAnswers } from "./reconcile-answers.js";
import { Moves } from "./reconcile-moves.js";
import { cards, keepUpdating } from "./reconcile-updates.js";

const [list, nextPaper] = ["cards", "next-paper"].map((id) => document.getElementById(id));
const moves = new Moves({ onChange: changed, onRefused: refused, show: goTo });
let current = null;
let onward = null; // the link that was clicked, if it was not the keys that asked to leave
let leaving = null; // "waiting" for the queue, or "gone"

const isSettling = (move) => /^(propose|decide|accept)\b/.test(move);
const hasWords = (card) => card.elements.text?.value.trim();
// Keys pressed now are meant for the next paper.
const isLeaving = () => leaving === "gone" || (leaving === "waiting" && !moves.queue.outage);

function isMyMove(card) {
  const settles = ({ problem, value }) => !problem && isSettling(new Map(value.fields).get("move"));
  return card.querySelector("[data-my-move]") && !moves.on(card).some(settles);
}

function mark(card) {
  current?.classList.remove("current");
  current = card;
  card.classList.add("current");
}

function goTo(card) {
  if (!card) return;
  mark(card);
  card.focus({ preventScroll: true });
  card.scrollIntoView({ block: "nearest" });
}

/** Moves on at once, so that the next key means the same however long the server takes. */
function make(card, pressed) {
  leaving = null;
  moves.press(card, pressed);
  const later = cards().slice(cards().indexOf(card) + 1);
  goTo((isSettling(pressed.value) && later.find(isMyMove)) || card);
}

/** A reason is what is most often missing. Whoever has gone on is not pulled back. */
function refused(card) {
  if (document.activeElement === card) card.elements.text.focus();
}

function changed() {
  if (!current) goTo(cards().find(isMyMove) ?? cards()[0]);
  if (leaving === "waiting") leave();
}

function leave() {
  leaving = null;
  if (moves.refused.length) return goTo(cards().find((card) => moves.on(card).some(({ problem }) => problem)));
  if (moves.waiting.length) return void (leaving = "waiting");
  if (!cards().some(hasWords)) leaving = "gone"; // with words in a box the browser asks, and the person may stay
  location.assign((onward ?? document.getElementById("answer-now") ?? nextPaper).href);
}

function bindKeys(group) {
  const key = (keys, description, handler, options) =>
    bind(keys, description, (event) => isLeaving() || handler(event), { group, ...options });
  const press = (event) => current?.querySelector(`[data-key="${event.key}"]`)?.click();
  const step = (by) => goTo(cards()[cards().indexOf(current) + by]);
  key(
    [..."123456789"],
    "Propose that answer, or decide on it, and move on",
    (event) => pickAnother(event) || press(event),
    { shown: ["1 to 9"] },
  );
  key("a", "Accept the proposal and move on", press);
  key("o", "Give another answer to a question; Enter proposes it", () => openAnother(current));
  key("w", "Write in that answer", () => current?.querySelector(".another[open] [name^=typed-]")?.focus());
  key("j", "Next dispute", () => step(1), { repeats: true });
  key("k", "Previous dispute", () => step(-1), { repeats: true });
  key("n", "Write a reason or a comment; Escape leaves it", () => current?.querySelector("textarea")?.focus());
  key("Ctrl+Enter", "Answer what this paper asks of you, or else go to the next one in dispute", () => {
    onward = null;
    leave();
  });
}

list.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter) make(event.target, event.submitter);
});
// Cards shift after a move, so the second half of a double click could land on another button.
list.addEventListener("click", (event) => event.detail > 1 && event.target.closest(".moves") && event.preventDefault());
list.addEventListener("focusin", ({ target }) => target.closest(".outcome") && mark(target.closest(".outcome")));
list.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target.matches("textarea, input")) current.focus();
});
document.getElementById("reconcile").addEventListener("click", (event) => {
  const link = event.target.closest("#next-paper, #answer-now");
  if (!link || !moves.queue.entries.length) return;
  event.preventDefault();
  onward = link;
  leave();
});
// Whoever stops the next page from loading gets their keys back.
addEventListener("pointerdown", () => (leaving = null));
addEventListener("keydown", ({ key }) => key === "Escape" && (leaving = null));
addEventListener("beforeunload", (event) => (moves.waiting.length || cards().some(hasWords)) && event.preventDefault());

bindKeys("Reconciling");
watchAnswers(list);
goTo(document.getElementById(`outcome-${new URLSearchParams(location.search).get("outcome")}`));
moves.start();
keepUpdating();
