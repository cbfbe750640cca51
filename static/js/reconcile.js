// Keys and focus on the reconciliation page. htmx does the sending and the updating.

import { refusalMessage } from "./base.js";
import { bind } from "./keys.js";

const [poll, offline, nextPaper] = ["poll", "offline", "next-paper"].map((id) => document.getElementById(id));
const cards = () => [...document.querySelectorAll(".outcome")];
const isMyMove = (card) => card.querySelector("[data-my-move]");
const group = "Reconciling";
let current = null;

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

const step = (by) => goTo(cards()[cards().indexOf(current) + by]);
const press = ({ key }) =>
  current?.classList.contains("htmx-request") || current?.querySelector(`[data-key="${key}"]`)?.click();

bind([..."123456789"], "Propose that label, or decide on it", press, { shown: ["1 to 9"], group });
bind("a", "Accept the proposal", press, { group });
bind("j", "Next dispute", () => step(1), { repeats: true, group });
bind("k", "Previous dispute", () => step(-1), { repeats: true, group });
bind("n", "Write a reason or a comment; Escape leaves it", () => current?.querySelector("textarea")?.focus(), {
  group,
});
bind("Ctrl+Enter", "Next paper in dispute", () => nextPaper.click(), { group });

document.addEventListener("focusin", ({ target }) => target.closest(".outcome") && mark(target.closest(".outcome")));
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Escape" && target.matches(".outcome textarea")) current.focus();
});

// Unsent words, or a move still on its way, would be lost.
window.addEventListener("beforeunload", (event) => {
  if (cards().some((card) => card.elements.text?.value.trim() || card.classList.contains("htmx-request")))
    event.preventDefault();
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  const { elt, parameters } = detail.requestConfig;
  if (elt === poll) {
    offline.hidden = detail.xhr.status < 400;
    if (!offline.hidden) offline.textContent = `This page has stopped updating. ${refusalMessage(detail.xhr)}`;
    if (!current) goTo(cards()[0]);
  } else if (detail.xhr.status === 409) {
    setTimeout(() => htmx.trigger(poll, "refresh"));
  } else if (elt.matches(".outcome")) {
    const box = elt.elements.text;
    if (!detail.successful) return box?.focus();
    // Keep whatever was typed while the move was on its way.
    if (box.value.startsWith(parameters.text)) box.value = box.value.slice(parameters.text.length);
    if (document.activeElement === box || elt !== current) return;
    const next =
      /^(propose|decide|accept)/.test(parameters.move) &&
      cards()
        .slice(cards().indexOf(elt) + 1)
        .find(isMyMove);
    goTo(next || elt);
  }
});

const asked = document.getElementById(`outcome-${new URLSearchParams(location.search).get("outcome")}`);
goTo(asked ?? cards().find(isMyMove) ?? cards()[0]);
