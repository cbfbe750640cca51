// One row of a review: what it holds, and how it looks. Its value is a verdict, {label, note, evidence}.

import { AnswerFields } from "./answer-fields.js";
import { button, element } from "./dom.js";
import { regionPicture } from "./region.js";
import { same } from "./save-queue.js";

export const verdictOf = ({ label, note, evidence }) => ({ label, note, evidence });

export class Row {
  #drawn = null;

  /** `onEdit(row, delay)` is called whenever the person changes the verdict. */
  constructor(root, onEdit) {
    this.element = root;
    this.code = root.dataset.criterion;
    this.key = root.dataset.key;
    this.gate = JSON.parse(root.dataset.gate ?? "null");
    this.fields = new AnswerFields(root);
    this.note = root.querySelector("[name^=note-]");
    this.versionField = root.querySelector("[data-version]");
    this.evidence = JSON.parse(root.dataset.evidence);
    this.saved = { label: this.fields.initial, note: this.note.defaultValue, evidence: this.evidence };
    this.edited = (delay = 0) => onEdit(this, delay);
  }

  get version() {
    return Number(this.versionField.value);
  }

  get isAnswered() {
    return this.fields.label !== "";
  }

  get isAsked() {
    return !this.element.classList.contains("is-unasked");
  }

  set isAsked(asked) {
    this.element.classList.toggle("is-unasked", !asked);
  }

  get value() {
    return { label: this.fields.label, note: this.note.value, evidence: this.evidence };
  }

  set value({ label, note, evidence }) {
    this.fields.label = label;
    if (this.note.value !== note) this.note.value = note;
    this.evidence = evidence;
  }

  get lacksReason() {
    const needsOne = this.fields.picked.some((pick) => pick.hasAttribute("data-needs-reason"));
    return needsOne && !this.note.value.trim() && !this.evidence.length;
  }

  /** Records what the server holds. */
  confirm(value, version) {
    this.saved = value;
    this.versionField.value = version;
  }

  change(parts) {
    this.value = { ...this.value, ...parts };
    this.edited();
  }

  attach(item) {
    if (
      !this.evidence.some((other) => other.text === item.text && other.page === item.page && same(other.box, item.box))
    ) {
      this.change({ evidence: [...this.evidence, item] });
    }
  }

  /** `state` is "saved", "saving" or "unsaved". */
  draw(state) {
    const { label, note, evidence } = this.value;
    this.element.dataset.state = state;
    this.element.classList.toggle("is-answered", label !== "");
    this.element.classList.toggle("lacks-reason", this.lacksReason);
    for (const line of this.element.querySelectorAll(".when label"))
      line.classList.toggle("is-chosen", line.control.checked);
    const given = this.element.querySelector("[data-given]");
    if (given) given.textContent = this.fields.nameOf(label) || "Not answered";
    const flags = [
      state === "unsaved" && ["error", "Not saved"],
      this.lacksReason && ["warning", "Needs a reason"],
      note.trim() && ["plain", "Note"],
      evidence.length && ["plain", `❝ ${evidence.length}`, "Evidence"],
    ].filter(Boolean);
    const pills = flags.map(([kind, text, title = ""]) => element("span", { className: `pill ${kind}`, title }, text));
    this.element.querySelector(".flags").replaceChildren(...pills);
    if (same(evidence, this.#drawn)) return;
    this.#drawn = evidence;
    this.element
      .querySelector("[data-evidence-list]")
      .replaceChildren(...evidence.map((item, at) => this.#item(item, at)));
  }

  #item(item, position) {
    const body = evidenceElement(item);
    if (item.kind !== "check") Object.assign(body.dataset, { highlight: "mine", tag: this.code });
    const remove = button("✕", null, "remove");
    remove.ariaLabel = remove.title = "Remove this evidence";
    remove.onclick = () => {
      this.change({ evidence: this.evidence.toSpliced(position, 1) });
      this.element.focus();
    };
    return element("li", {}, body, this.note.disabled ? "" : remove);
  }

  /** A verdict as this row would name it. */
  describe(heading, { label, note, evidence }) {
    return describe(heading, { label: this.fields.nameOf(label), note, evidence });
  }
}

export function describe(heading, { label, note, evidence }) {
  return element(
    "div",
    { className: "version" },
    element("p", {}, `${heading}: `, element("strong", {}, label || "no label")),
    note && element("p", { className: "prose" }, note),
    ...evidence.map(evidenceElement),
  );
}

function evidenceElement({ kind, page, text, box, pdf }) {
  if (kind === "check") return element("div", { className: "check prose" }, text);
  const quote = button(element("span", { className: "where" }, box ? text : `p. ${page}`), null, "quote");
  quote.append(" ", box ? regionPicture({ page, box, pdf }) : element("span", {}, text));
  Object.assign(quote.dataset, { passage: "", page, text }, box && { box, pdf });
  return quote;
}
