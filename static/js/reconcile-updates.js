// Keeps the open reconciling page up to date with templates/outcomes/changes.html.

import { refusalMessage } from "./base.js";
import { element } from "./dom.js";

const PAUSE = 2000; // milliseconds between two polls
const PATIENCE = 15000;
const GONE =
  "This is no longer asked here: its gate has closed, the checklist changed, or the paper is being reviewed afresh.";

const root = document.getElementById("reconcile");
const notice = document.getElementById("offline");
const liveParts = (parent) => [...parent.querySelectorAll("[data-live]")];
// What the server last sent. A part that is the same stays in place, with its focus and whatever is unfolded in it.
const sent = new Map(liveParts(root).map((part) => [part.id, part.outerHTML]));
let updates = 0;

export const cards = () => [...root.querySelectorAll(".outcome")];
export const shownIds = () => cards().map(({ dataset }) => dataset.outcome);

/** `shown` are the outcomes that the request asked for. Returns false if `html` is something else than changes. */
export function update(html, shown) {
  const { content } = element("template", { innerHTML: html });
  if (!content.querySelector("[data-seen]")) return false;
  updates++;
  const focusedCard = document.activeElement?.closest(".outcome");
  for (const card of cards()) {
    if (shown.includes(card.dataset.outcome) && !content.getElementById(card.id)) markGone(card);
  }
  for (const card of content.querySelectorAll(".outcome")) {
    if (!document.getElementById(card.id)) document.getElementById("cards").append(card.cloneNode(true));
  }
  for (const part of liveParts(content)) {
    if (sent.get(part.id) === part.outerHTML) continue;
    sent.set(part.id, part.outerHTML);
    document.getElementById(part.id).replaceWith(part);
    htmx.process(part);
  }
  if (document.activeElement === document.body) focusedCard?.focus({ preventScroll: true });
  root.dispatchEvent(new Event("updated"));
  return true;
}

/** The card stays, because its box may hold unsent words. */
function markGone(card) {
  const [state, ...moves] = liveParts(card);
  for (const { id } of [state, ...moves]) sent.delete(id);
  state.removeAttribute("data-my-move");
  state.replaceChildren(state.querySelector("h2"), element("p", { className: "muted" }, GONE));
  for (const buttons of moves) buttons.replaceChildren();
}

/** Asks what has changed, or with `all` for everything. */
export async function refresh({ all = false } = {}) {
  const [shown, before] = [shownIds(), updates];
  const query = new URLSearchParams(shown.map((id) => ["shown", id]));
  if (!all) query.set("seen", document.getElementById("status").dataset.seen);
  const { status, responseText } = await get(`${root.dataset.changesUrl}?${query}`);
  if (updates !== before) return; // a newer answer overtook this one
  notice.hidden = status === 204 || (status === 200 && update(responseText, shown));
  if (notice.hidden) return;
  const why = refusalMessage(status === 200 ? {} : { status, responseText });
  const text = `This page has stopped updating. ${why}`;
  if (notice.textContent !== text) notice.textContent = text;
}

async function get(url) {
  try {
    const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(PATIENCE) };
    const response = await fetch(url, options);
    return { status: response.status, responseText: await response.text() };
  } catch {
    return { status: 0 };
  }
}

export function keepUpdating() {
  const poll = () => setTimeout(() => refresh().finally(poll), PAUSE);
  poll();
  for (const name of ["online", "offline"]) addEventListener(name, () => refresh());
  root.querySelector(".folded").addEventListener("toggle", ({ target }) => target.open && refresh({ all: true }));
  root.addEventListener("htmx:afterRequest", ({ target }) => target.closest("#status") && refresh());
}
