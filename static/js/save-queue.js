// Changes that the server has not confirmed. They are written to local storage before they are sent, and leave it only
// when the server has committed them or the person discards them.
//
// An entry is {key, title, value, version, sending, problem}. `version` is the one that was edited. `sending` is a
// value whose answer we have not seen: it may have arrived, so it is sent again before any newer value, to learn its
// version.

import { keysStarting, recall, remember } from "./storage.js";

const RETRY = [500, 1000, 2000, 3000, 5000]; // milliseconds

export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class SaveQueue {
  entries = [];
  outage = null; // why nothing gets through at the moment
  durable = true; // false if the entries would not survive this tab
  #failures = 0;
  #busy = false;
  #timer;

  /**
   * `together(entries)` picks those of the waiting entries that go in the next request; by default, the first.
   * `send(entries)` resolves to an answer for each: {version} if saved, {current} if stale, {refusal}, or {outage} if
   * worth another try. `onSaved(entry, answer)` and `onChange(key)` report back.
   */
  constructor(scope, { together = (entries) => entries.slice(0, 1), send, onSaved, onChange }) {
    Object.assign(this, { together, send, onSaved, onChange });
    this.prefix = `unsaved:${scope}:`;
    this.slot = `${this.prefix}${Date.now()}-${Math.random()}`; // one for each tab, so that none overwrites another's
    for (const name of ["online", "focus"]) addEventListener(name, () => this.flush());
  }

  /** Takes over what other tabs left behind. If one is still open, both send, which the server takes as a retry. */
  recover() {
    const slots = keysStarting(this.prefix);
    this.entries = slots.flatMap((slot) => recall(slot, [])).map((entry) => ({ ...entry, problem: null }));
    if (this.#store()) for (const slot of slots) remember(slot, null);
    for (const { key } of this.entries) this.onChange(key);
    this.flush();
  }

  /** The entries that need nothing from the person. */
  get waiting() {
    return this.entries.filter(({ problem }) => !problem);
  }

  entry(key) {
    return this.entries.findLast((entry) => entry.key === key);
  }

  /** Queues a value, to be sent after `delay`. It replaces one that still waits under the same key. */
  put(change, delay = 0) {
    const entry = this.entry(change.key);
    if (!entry) this.entries.push(change);
    else Object.assign(entry, { value: change.value, problem: entry.problem?.current ? entry.problem : null });
    this.#changed(change.key);
    if (!this.outage) this.#flushIn(delay);
  }

  /** Sends a stale or refused entry again, now in place of `version`. */
  insist(entry, version = entry.version) {
    Object.assign(entry, { version, problem: null });
    this.#changed(entry.key);
    this.flush();
  }

  discard(entry) {
    this.entries = this.entries.filter((other) => other !== entry);
    this.#changed(entry.key);
  }

  /** Whether a request that began now would carry all that waits, as it is now. */
  get isOneRequest() {
    const isLatest = ({ sending, value }) => !sending || same(sending, value);
    return !this.#busy && this.together(this.waiting).filter(isLatest).length === this.waiting.length;
  }

  /** Sends what waits. Resolves after the first request, which `send` makes if it is given. */
  async flush(send) {
    clearTimeout(this.#timer);
    if (this.#busy || !this.waiting.length) return;
    const entries = this.together(send ? this.waiting : this.#due());
    this.#busy = true;
    try {
      await this.#attempt(entries, send ?? this.send);
    } finally {
      this.#busy = false;
    }
    for (const { key } of entries) this.onChange(key);
    if (this.outage) this.#flushIn(RETRY[this.#failures++] ?? RETRY.at(-1));
    else this.flush();
  }

  /** A retry takes nothing new along: a value that was sent once will be stored, even if it was only half typed. */
  #due() {
    const tried = this.waiting.findLastIndex(({ sending }) => sending) + 1;
    return this.outage ? this.waiting.slice(0, tried || 1) : this.waiting;
  }

  async #attempt(entries, send) {
    for (const entry of entries) entry.sending ??= entry.value;
    this.#store();
    const answers = await send(entries);
    this.outage = answers[0].outage ?? null;
    if (!this.outage) {
      this.#failures = 0;
      entries.forEach((entry, at) => this.#settle(entry, answers[at]));
    }
    this.#store();
  }

  #settle(entry, answer) {
    const latest = same(entry.sending, entry.value);
    if (answer.version !== undefined) {
      entry.version = answer.version;
      this.onSaved(entry, answer);
      if (latest) this.entries = this.entries.filter((other) => other !== entry);
    } else if (latest) entry.problem = answer;
    entry.sending = null;
  }

  #flushIn(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), delay);
  }

  #store() {
    return (this.durable = remember(this.slot, this.entries.length ? this.entries : null));
  }

  #changed(key) {
    this.#store();
    this.onChange(key);
  }
}
