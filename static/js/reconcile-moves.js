// Connects the reconciling page to the save queue, and shows each move on its card until the server has committed it.
//
// A move is bound, when it is pressed, to its outcome and to the version that the card showed. Its entry's value is
// {fields, text}: what the card's form held. Its key goes along, so that the server counts a retry once.

import { button, element } from "./dom.js";
import { drawStatus, outageNotice, post } from "./posting.js";
import { cards, refresh, shownIds, update } from "./reconcile-updates.js";
import { SaveQueue, same } from "./save-queue.js";

const root = document.getElementById("reconcile");
const [status, banner, courier] = ["save-status", "save-banner", "courier"].map((id) => document.getElementById(id));
const cardOf = ({ outcome }) => document.getElementById(`outcome-${outcome}`);
const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** Such as "Propose Flawed": the button's group and its words, without its key. */
function titleOf(pressed) {
  const words = [...pressed.childNodes].filter((node) => node.nodeName !== "KBD").map((node) => node.textContent);
  const group = pressed.closest("[role=group]")?.getAttribute("aria-label") ?? "";
  return [group, ...words].join(" ").replace(/\s+/g, " ").trim();
}

export class Moves {
  #drawn = new WeakMap(); // drawing a box again would take the focus, and repeat the alert

  /** `onRefused(card)` follows a refusal of a card's last move; `show(card)` takes the person to a card. */
  constructor({ onChange, onRefused, show }) {
    Object.assign(this, { onChange, onRefused, show });
    this.queue = new SaveQueue(root.dataset.scope, {
      send: async ([entry]) => [await this.#send(entry)],
      onSaved: () => {},
      onChange: () => this.#draw(),
    });
    root.addEventListener("updated", () => this.#draw());
  }

  start() {
    this.queue.recover();
    this.#draw();
  }

  get waiting() {
    return this.queue.waiting;
  }

  get refused() {
    return this.queue.entries.filter(({ problem }) => problem);
  }

  /** The moves of this card that are not saved. */
  on(card) {
    return this.queue.entries.filter(({ outcome }) => outcome === card.dataset.outcome);
  }

  /** Queues the move of the pressed button. It takes the words out of the card's box, and replaces refused moves. */
  press(card, pressed) {
    const form = new FormData(card, pressed);
    const [text, version] = [form.get("text") ?? "", Number(form.get("version"))];
    for (const name of ["csrfmiddlewaretoken", "pressed_button", "text", "version"]) form.delete(name);
    const fields = [...form];
    for (const entry of this.on(card)) if (entry.problem) this.queue.discard(entry);
    if (!text && same(this.on(card).at(-1)?.value.fields, fields)) return; // pressed again, out of impatience
    const { outcome, code } = card.dataset;
    const move = { key: newKey(), title: titleOf(pressed), outcome, code, url: card.action };
    this.queue.put({ ...move, value: { fields, text }, version });
    card.elements.text.value = "";
  }

  async #send(entry) {
    const { key, url, version, value } = entry;
    const [values, shown] = [new FormData(), shownIds()];
    for (const field of [...value.fields, ...Object.entries({ key, version, text: value.text })]) {
      values.append(...field);
    }
    for (const id of shown) values.append("shown", id);
    const answer = await post(courier, url, values);
    if (answer.refusal) this.#handBack(entry);
    else if (!answer.outage) {
      // Moves that were pressed on this card meanwhile follow this one, and nobody else's.
      const followers = this.waiting.filter((other) => other.outcome === entry.outcome && other.version === version);
      for (const follower of followers) follower.version = answer.version;
      update(answer.changes, shown);
    }
    return answer;
  }

  #handBack(entry) {
    refresh();
    const card = cardOf(entry);
    const box = card?.elements.text;
    if (!box) return;
    const { text } = entry.value;
    if (!box.value.includes(text)) box.value = [text, box.value].filter(Boolean).join("\n");
    if (this.on(card).at(-1) === entry) this.onRefused(card);
  }

  #draw() {
    const { outage, durable } = this.queue;
    for (const card of cards()) {
      const moves = this.on(card);
      const shows = [outage, moves.map(({ key, problem }) => [key, problem])];
      this.#fill(card.querySelector("[data-unsaved]"), shows, () => moves.map((entry) => this.#notice(entry)));
    }
    const stalled = this.waiting.length ? outage : null;
    this.#fill(banner, [stalled, durable, this.refused, cards().length], () => this.#bannerNotices(stalled));
    drawStatus(status, this.queue);
    this.onChange();
  }

  #fill(box, shows, notices) {
    const state = JSON.stringify(shows);
    if (this.#drawn.get(box) === state) return;
    this.#drawn.set(box, state);
    box.replaceChildren(...notices());
  }

  #notice(entry) {
    const { title, code, value, problem } = entry;
    const card = cardOf(entry);
    const state = problem || this.queue.outage ? "Not saved" : "Saving";
    const heading = element("strong", {}, card ? `${state}: ` : `${state} for ${code}: `);
    const parts = [element("p", { className: card ? "two-lines" : "" }, heading, title)];
    const isBackInTheBox = problem && card?.elements.text;
    if (value.text && !isBackInTheBox) parts.push(element("blockquote", { className: "prose" }, value.text));
    const dismiss = () => (this.queue.discard(entry), this.show(card));
    const explains = problem && !problem.gone; // what is gone is said once, in the banner
    if (explains) parts.push(element("p", {}, problem.refusal), button("Dismiss", dismiss));
    return element("div", { className: `unsaved notice ${explains ? "error" : ""}` }, ...parts);
  }

  #bannerNotices(stalled) {
    const warning = (kind, ...parts) => element("div", { className: `notice warning ${kind}` }, ...parts);
    const notices = this.refused.filter((entry) => !cardOf(entry)).map((entry) => this.#notice(entry));
    const gone = this.refused.filter(({ problem }) => problem.gone);
    if (gone.length) {
      const dismiss = button("Dismiss", () => gone.forEach((entry) => this.queue.discard(entry)));
      notices.unshift(warning("gone", `${gone[0].problem.refusal} Your words stay on this page. `, dismiss));
    }
    const others = this.refused.filter(({ problem }) => !problem.gone);
    const links = [...new Set(others.map(cardOf).filter(Boolean))].flatMap((card) => [
      " ",
      button(card.dataset.code, () => this.show(card), "link"),
    ]);
    if (links.length) notices.push(warning("refusals", "A move was refused. Repeat or dismiss it on", ...links));
    if (stalled) notices.push(warning("outage", ...outageNotice(this.queue, root.dataset.signInUrl)));
    return notices;
  }
}
