// The controls that hold one answer: options to pick, a field to type in, or both. Together they read as a label, in
// the form that checklist/kinds.py parses.

import { fold } from "./passages.js";

const SEPARATOR = "; ";

export class AnswerFields {
  constructor(root) {
    this.element = root;
    this.picks = [...root.querySelectorAll("[name^=label-]")];
    this.typed = root.querySelector("[name^=typed-]");
    this.filter = root.querySelector("[data-filter]");
    this.takesSeveral = root.querySelector("[data-several]") !== null;
    this.prefix = this.typed?.dataset.prefix ?? "";
    this.filter?.addEventListener("input", () => this.#narrow());
    this.filter?.addEventListener("keydown", (event) => this.#step(event));
  }

  get picked() {
    return this.picks.filter((pick) => pick.checked);
  }

  /** The options that the filter leaves. */
  get listed() {
    return this.picks.filter((pick) => !pick.parentElement.hidden);
  }

  /** The option that Enter picks in the filter. */
  get next() {
    return this.element.querySelector(".is-next input");
  }

  /** What the server sent. */
  get initial() {
    return this.#join(
      this.picks.filter((pick) => pick.defaultChecked),
      this.typed?.defaultValue,
    );
  }

  get label() {
    return this.#join(this.picked, this.typed?.value);
  }

  /** Words are never rewritten under the hands of whoever types them. */
  set label(label) {
    if (label === this.label || this.typed === document.activeElement) return;
    const { values, typed } = this.#split(label);
    for (const pick of this.picks) pick.checked = values.includes(pick.value);
    if (this.typed) this.typed.value = typed;
  }

  /** What a gate opens on: a write-in counts as the option that it has become, or else as "other". */
  get categories() {
    const values = this.picked.map(({ value }) => value);
    const written = this.prefix && this.typed.value.trim().replace(/\s+/g, " ").toLowerCase();
    if (!written) return values;
    return [...values, new Map(Object.entries(JSON.parse(this.typed.dataset.adopted))).get(written) ?? "other"];
  }

  nameOf(label) {
    const { values, typed } = this.#split(label);
    const names = values.map((value) => this.picks.find((pick) => pick.value === value)?.ariaLabel ?? value);
    const unit = this.typed?.dataset.unit ?? "";
    const withUnit = /\d$/.test(typed) ? [typed, unit].join(["", "%", "×"].includes(unit) ? "" : " ") : typed;
    const words = this.prefix ? `Other: ${typed}` : withUnit;
    return (typed ? [...names, words] : names).join(SEPARATOR);
  }

  /** Picks an option, or toggles one of several. */
  choose(pick) {
    pick.checked = !(this.takesSeveral && pick.checked);
    this.follow(pick);
    this.clearFilter();
  }

  /** After `control` has changed: where one answer counts, it replaces the other. False if it is none of these. */
  follow(control) {
    if (control !== this.typed && !this.picks.includes(control)) return false;
    if (this.takesSeveral || !this.typed) return true;
    if (control.checked) this.typed.value = "";
    else if (this.typed.value.trim()) for (const pick of this.picks) pick.checked = false;
    return true;
  }

  clearFilter() {
    if (!this.filter?.value && !this.next) return;
    this.filter.value = "";
    this.#narrow();
  }

  #join(picked, typed = "") {
    const values = picked.map(({ value }) => value);
    return (typed.trim() ? [...values, this.prefix + typed] : values).join(SEPARATOR);
  }

  #split(label) {
    if (!this.takesSeveral) {
      const isPick = !this.typed || this.picks.some(({ value }) => value === label);
      return isPick ? { values: [label], typed: "" } : { values: [], typed: label.slice(this.prefix.length) };
    }
    const parts = label ? label.split(SEPARATOR) : [];
    const at = this.prefix ? parts.findIndex((part) => part.startsWith(this.prefix)) : -1;
    const written = at < 0 ? [] : parts.splice(at);
    return { values: parts, typed: written.join(SEPARATOR).slice(this.prefix.length) };
  }

  #narrow() {
    const words = this.filter.value.split(/\s+/).map(fold).filter(Boolean);
    for (const pick of this.picks) pick.parentElement.hidden = !words.every((word) => fold(pick.value).includes(word));
    const { listed } = this;
    listed.forEach((pick, at) => (pick.previousElementSibling.textContent = at < 9 ? at + 1 : ""));
    const exact = listed.find(({ value }) => fold(value) === words.join(""));
    this.#mark(words.length ? (exact ?? listed[0]) : null);
  }

  #step(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    this.#mark(this.listed[this.listed.indexOf(this.next) + by] ?? this.next);
  }

  #mark(next) {
    for (const pick of this.picks) pick.parentElement.classList.toggle("is-next", pick === next);
    next?.parentElement.scrollIntoView({ block: "nearest" });
  }

  /**
   * Enter in the filter: `pick(option)` gets the marked one, and words that match none move to the write-in.
   * Returns false if the filter is empty, and so has nothing to do.
   */
  enterFilter(pick) {
    if (this.next) return (pick(this.next), true);
    const words = this.filter.value.trim();
    if (words && this.typed) {
      this.typed.value = [this.takesSeveral && this.typed.value, words].filter(Boolean).join(SEPARATOR);
      this.clearFilter();
      this.typed.focus();
      this.typed.dispatchEvent(new Event("input", { bubbles: true }));
    }
    return words !== "";
  }
}
