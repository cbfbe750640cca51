// Connects a review's rows to the save queue, and shows how saving stands.

import { button, element } from "./dom.js";
import { drawStatus, outageNotice, post, stateOf } from "./posting.js";
import { SaveQueue, same } from "./save-queue.js";
import { describe, verdictOf } from "./verdict-row.js";

const MOST_CHARACTERS = 500_000; // in one request, which keeps it under the server's limit

/** As many entries as fit into one request, and at least one. */
function together(entries) {
  let size = 0;
  const fits = ({ sending, value }) => (size += JSON.stringify(sending ?? value).length) < MOST_CHARACTERS;
  return entries.filter((entry, at) => fits(entry) || at === 0);
}

/** As web/save_queue.py reads it. */
function changeOf(key, version, value) {
  const [criterion, revision] = key.split("-").map(Number);
  return { criterion, revision, version, ...value };
}

/** What became of each entry. An answer without `saves` is about the request, and holds for all. */
const answersTo = (entries, answer) => entries.map((_, at) => answer.saves?.[at] ?? { ...answer, of_all: true });

export class Saving {
  constructor(form, rows, onChange) {
    Object.assign(this, { form, rows, onChange });
    [this.status, this.banner, this.courier] = ["save-status", "save-banner", "courier"].map((id) =>
      document.getElementById(id),
    );
    this.queue = new SaveQueue(form.dataset.scope, {
      together,
      send: async (entries) => answersTo(entries, await this.#post(entries)),
      // The server may store the label in another form, such as 5 for "5.0%".
      onSaved: ({ key, sending }, { version, label }) => this.#row(key)?.confirm({ ...sending, label }, version),
      onChange: (key) => this.#draw(this.#row(key)),
    });
    addEventListener("beforeunload", (event) => this.queue.entries.length && event.preventDefault());
  }

  start() {
    for (const row of this.rows) row.draw("saved");
    const early = this.rows.filter((row) => !same(row.value, row.saved)).map((row) => [row, row.value]);
    this.queue.recover();
    for (const [row, value] of early) row.change(value); // entered while the scripts were loading
    this.#draw();
  }

  save(row, delay = 0) {
    this.queue.put({ key: row.key, title: row.code, value: row.value, version: row.version }, delay);
  }

  /** The person has left a row's text field: sends what waits, and shows the answer as it is stored. */
  leave(row) {
    if (!this.queue.entry(row.key)) this.#draw(row);
    this.queue.flush();
  }

  /**
   * Sends what waits and submits, in one request; the queue must be `isOneRequest`. The other rows go along, so that
   * the server submits nothing but what this tab shows. Resolves to the server's answer, with the rows that were
   * `outdated`, and whether an entry `wasRefused`.
   */
  async submit() {
    const entries = this.queue.waiting;
    const others = this.rows.filter((row) => !this.queue.entry(row.key));
    const shown = others.map(({ key, version, value: { label, note } }) => changeOf(key, version, { label, note }));
    let answer;
    const send = async () => answersTo(entries, (answer = await this.#post(entries, shown, "submit")));
    await (entries.length ? this.queue.flush(send) : send());
    const currentOf = (row) => answer.saves?.[entries.length + others.indexOf(row)].current;
    const outdated = others.filter(currentOf);
    for (const row of outdated) this.#outdated(row, currentOf(row));
    return { ...answer, outdated, wasRefused: entries.some(({ problem }) => problem) };
  }

  #post(entries, others = [], step = "save") {
    const changes = entries.map(({ key, version, sending }) => changeOf(key, version, sending));
    return post(this.courier, this.form.dataset.saveUrl, { verdicts: JSON.stringify([...changes, ...others]), step });
  }

  /** The server holds `current` for a row that this tab has not touched since. */
  #outdated(row, current) {
    if (!same(row.value, { label: "", note: "", evidence: [] })) return this.save(row); // which offers the choice
    row.value = verdictOf(current);
    row.confirm(row.value, current.version);
    this.#draw(row);
  }

  /** The rows that wait for the person to choose or correct something. */
  get stuck() {
    return this.rows.filter((row) => this.problemOf(row));
  }

  /** Why no change at all is taken, as when the paper is no longer this person's. */
  get refusalOfAll() {
    return this.queue.entries.find(({ problem }) => problem?.of_all)?.problem.refusal;
  }

  #row(key) {
    return this.rows.find((row) => row.key === key);
  }

  problemOf(row) {
    return this.queue.entries.find(({ key, problem }) => key === row.key && problem);
  }

  #draw(row) {
    const mine = ({ key }) => this.queue.entries.filter((entry) => entry.key === key);
    if (row) {
      row.value = this.queue.entry(row.key)?.value ?? row.saved;
      this.#drawProblem(row);
    }
    for (const other of this.rows) {
      const state = stateOf(this.queue, mine(other));
      if (other === row || other.element.dataset.state !== state) other.draw(state);
    }
    drawStatus(this.status, this.queue);
    this.#drawBanner();
    this.onChange();
  }

  #drawProblem(row) {
    const box = row.element.querySelector("[data-problem]");
    const entry = this.problemOf(row);
    box.hidden = !entry || Boolean(entry.problem.of_all); // the banner says that, once
    if (box.hidden) return box.replaceChildren();
    const { current, refusal } = entry.problem;
    const choose = (text, act) => button(text, () => (act(), row.element.focus()));
    const drop = () => {
      if (current) row.confirm(verdictOf(current), current.version);
      this.queue.discard(entry);
    };
    if (!current) {
      const choices = [choose("Try again", () => this.queue.insist(entry)), choose("Discard my change", drop)];
      return box.replaceChildren(element("p", {}, refusal), element("div", { className: "row" }, ...choices));
    }
    const [here, saved] = [row.describe("In this tab", entry.value), row.describe("Saved elsewhere", current)];
    here.append(choose("Keep mine", () => this.queue.insist(entry, current.version)));
    saved.append(choose("Use the saved one", drop));
    box.replaceChildren(
      element("p", {}, `${row.code} was changed in another tab or on another device. Choose a version.`),
      element("div", { className: "versions" }, here, saved),
    );
  }

  #noticeOfAll() {
    const refused = () => this.queue.entries.filter(({ problem }) => problem?.of_all);
    const retry = () => refused().forEach((entry) => this.queue.insist(entry));
    const drop = () => {
      const codes = refused().map(({ title }) => title);
      if (!confirm(`Discard your changes to ${codes.join(", ")}?`)) return;
      for (const entry of refused()) this.queue.discard(entry);
    };
    return [
      element("p", {}, `${this.refusalOfAll} Your changes are not saved, and stay on this page.`),
      element("div", { className: "row" }, button("Try again", retry), button("Discard my changes", drop)),
    ];
  }

  #drawBanner() {
    const { entries, outage, durable } = this.queue;
    const orphans = entries.filter(({ key, problem }) => problem && !this.#row(key));
    const state = JSON.stringify([entries.length && outage, durable, orphans, this.refusalOfAll]);
    if (state === this.bannerState) return; // drawing it again would take the focus, and repeat the alert
    this.bannerState = state;
    const notices = orphans.map((entry) => [
      ...(entry.problem.of_all ? [] : [element("p", {}, entry.problem.refusal)]),
      describe(`Not saved for ${entry.title}`, entry.value),
      button("Discard", () => this.queue.discard(entry)),
    ]);
    if (this.refusalOfAll) notices.unshift(this.#noticeOfAll());
    if (outage && entries.length) notices.push(outageNotice(this.queue, this.form.dataset.signInUrl));
    this.banner.replaceChildren(...notices.map((parts) => element("div", { className: "notice warning" }, ...parts)));
  }
}
