// The checklist's side of a review: the current row, the keys, and submitting.
//
// Events, on `document`:
//   criterion:change {code, element}          sent when another row becomes current; its [data-tools] is free to fill
//   evidence:attach {kind, page?, text}       heard: add this to the current row's evidence

import { announce, button, element, listen } from "./dom.js";
import { fetchAhead } from "./first-page.js";
import { followGates } from "./gates.js";
import { bind } from "./keys.js";
import { explain } from "./posting.js";
import { bindQuestions } from "./review-questions.js";
import { Saving } from "./review-saving.js";
import { recall, remember } from "./storage.js";
import { Row } from "./verdict-row.js";

const TYPING_PAUSE = 400; // milliseconds before a note is sent
const ANSWER_PAUSE = 1500; // and a typed answer, half of which may be no answer

const form = document.getElementById("review");
const list = form.querySelector(".criteria");
const submitButton = form.querySelector("[value=submit]"); // absent if the review cannot be changed
const briefButton = document.getElementById("brief");
const message = document.getElementById("submit-message");
const rows = [...form.querySelectorAll("[data-criterion]")].map((root) => new Row(root, edited));
// Before the queue's own listener, which would send the verdicts without the submission.
addEventListener("online", () => submitting === "waiting" && requestSubmit());
const saving = new Saving(form, rows, changed);
// The current row grows with its note, evidence and tools.
const growth = new ResizeObserver(() => current.element.offsetHeight < list.clientHeight && keepInView());
let current = null;
let lastEdited = null; // it stays current even behind a closed gate, or the next keys would answer another row
let submitting = null; // "waiting" for the queue, or "sent"
let mayHaveArrived = false; // a submission that got no answer

const rowOf = (node) => rows.find((row) => row.element.contains(node));
const codesOf = (some) => some.map(({ code }) => code).join(", ");
const isStuck = (row) => Boolean(saving.problemOf(row));
const isShown = (row) => row.isAsked || isStuck(row); // a gate never hides what was not saved
const unanswered = (row) => row.isAsked && !row.isAnswered;
const unfinished = (row) => unanswered(row) || (row.isAsked && row.lacksReason) || isStuck(row);
const firstUnfinished = () => rows.find(unanswered) ?? rows.find(unfinished);
// Keys pressed now are meant for the next paper.
const isLeaving = () => submitting === "sent" || (submitting === "waiting" && !saving.queue.outage);

function neighbour(steps) {
  const shown = rows.filter((row) => row === current || isShown(row));
  return shown[shown.indexOf(current) + steps] ?? current;
}

function nextWhere(test) {
  const at = rows.indexOf(current);
  return [...rows.slice(at + 1), ...rows.slice(0, at + 1)].find(test);
}

function moveTo(row, { focus = true } = {}) {
  if (!row || !isShown(row)) return;
  if (row !== current) {
    const before = row.element.getBoundingClientRect().top;
    current?.fields.clearFilter();
    current = row;
    growth.disconnect();
    growth.observe(row.element);
    for (const other of rows) {
      other.element.classList.toggle("is-current", other === row);
      other.element.querySelector("details").open = other === row;
    }
    list.scrollTop += row.element.getBoundingClientRect().top - before; // the row stays under the eye and the mouse
    if (submitButton) announce("criterion:change", { code: row.code, element: row.element });
  }
  if (focus) row.element.focus({ preventScroll: true });
  keepInView();
}

function keepInView() {
  const [row, view] = [current.element, list].map((box) => box.getBoundingClientRect());
  const context = Math.max(0, Math.min(60, (view.height - row.height) / 2)); // a neighbour or two
  const down = Math.max(0, row.bottom + context - view.bottom);
  list.scrollTop += Math.min(down, row.top - context - view.top);
}

/** A first answer leads to the next open row; a correction, to the row below. */
function moveOn(wasAnswered) {
  const from = current;
  moveTo((!wasAnswered && nextWhere((row) => row !== from && unanswered(row))) || neighbour(1));
  if (current !== from) invite();
}

/** Where an answer begins with letters, they must not be taken for keys. */
function invite() {
  if (submitButton && !current.isAnswered) current.fields.element.querySelector("[data-invites]")?.focus();
}

function edited(row, delay) {
  lastEdited = row;
  if (submitting === "waiting") submitting = null;
  say();
  saving.save(row, delay);
}

function changed() {
  if (submitButton) followGates(rows);
  if (current && current !== lastEdited && !isShown(current)) moveTo(neighbour(-1));
  const [asked, open] = [rows.filter(isShown), rows.filter(unfinished)];
  const codes = open.length <= 4 ? `: ${codesOf(open)}` : "";
  Object.assign(form.querySelector("[data-answered]"), { max: asked.length, value: asked.length - open.length });
  form.querySelector("[data-left]").textContent = open.length ? `${open.length} left${codes}` : "All answered";
  if (submitting === "waiting") submit();
}

function say(...parts) {
  message.replaceChildren(...(parts.length ? [element("div", { className: "notice warning" }, ...parts)] : []));
}

/** In an outage the queue's retries go without the submission, so that a change can still cancel it. */
async function submit({ despiteOutage = false } = {}) {
  if (submitting === "sent") return;
  submitting = null;
  if (saving.stuck.length) {
    const refusal = saving.refusalOfAll;
    say(refusal ? `Not submitted. ${refusal}` : `Not submitted: first settle ${codesOf(saving.stuck)}.`);
    return moveTo(saving.stuck[0]);
  }
  const { queue } = saving;
  if (!queue.isOneRequest || (queue.waiting.length && queue.outage && !despiteOutage)) return waitForQueue();
  submitting = "sent";
  say();
  const sent = saving.submit();
  list.inert = submitButton.disabled = true;
  const { next, not_submitted: reason, refusal, outage, outdated, wasRefused } = await sent;
  if (next) return location.assign(next);
  list.inert = submitButton.disabled = false;
  submitting = null;
  mayHaveArrived = ["offline", "failing"].includes(outage);
  moveTo(outage ? current : (outdated[0] ?? firstUnfinished() ?? current));
  if (outage && queue.waiting.length) return waitForQueue();
  if (outage === "signedOut") return say("Not submitted. ", ...explain(outage, form.dataset.signInUrl));
  if (outage === "heldUp") return say("Not submitted: the server is storing a large import or deletion. Submit again.");
  if (outage) return say("Your verdicts are saved, but the server did not confirm the submission. Submit again.");
  if (outdated.length) {
    return say(`${codesOf(outdated)} changed in another tab or on another device. Check that, then try again.`);
  }
  if (wasRefused) return submit();
  const isPageOutOfDate = reason && !firstUnfinished();
  return say(reason ?? refusal, ...(isPageOutOfDate ? [" ", button("Reload the page", () => location.reload())] : []));
}

function waitForQueue() {
  submitting = "waiting";
  const unless = mayHaveArrived ? ", unless the last attempt got through" : "";
  const later = `Your review will be submitted as soon as it is saved. Change anything to cancel that${unless}.`;
  const text = saving.queue.outage ? later : "Saving, then submitting…";
  if (message.textContent !== text) say(text);
}

function requestSubmit() {
  submit({ despiteOutage: navigator.onLine });
  saving.queue.flush();
}

function bindEditing(group) {
  const key = (keys, description, handler, options) =>
    bind(keys, description, (event) => isLeaving() || handler(event), { group, ...options });
  const pick = (control) => {
    const wasAnswered = current.isAnswered;
    if (!control) return;
    current.fields.choose(control);
    current.edited();
    if (!current.fields.takesSeveral) moveOn(wasAnswered);
  };
  key(
    [..."123456789"],
    "Pick a label and move on, or toggle one of several options",
    ({ key }) => pick(current.fields.listed[key - 1]),
    {
      shown: ["1 to 9"],
    },
  );
  key(["0", "Delete"], "Clear the answer", () => current.change({ label: "" }));
  key("Enter", "Move on", () => moveOn(false), { when: ({ target }) => !target.matches("a, button, summary") });
  bindQuestions(rows, { key, current: () => current, pick, moveOn, submit: requestSubmit });
  key("n", "Edit the note; Esc leaves it", () => {
    current.note.focus();
    current.note.setSelectionRange(current.note.value.length, current.note.value.length);
  });
  key("Ctrl+Enter", "Submit and open the next paper", requestSubmit);
  listen("evidence:attach", (item) => isLeaving() || current.attach(item));

  let answeredAtPress = null; // set only while the mouse chooses; arrow keys also change a radio button
  list.addEventListener("pointerdown", ({ target }) => (answeredAtPress = Boolean(rowOf(target)?.isAnswered)));
  list.addEventListener("keydown", () => (answeredAtPress = null));
  list.addEventListener("input", ({ target }) => {
    const row = rowOf(target);
    if (target === row?.note) return row.edited(TYPING_PAUSE);
    if (!row?.fields.follow(target)) return;
    if (target === row.fields.typed) return row.edited(ANSWER_PAUSE);
    row.edited();
    // After a flaw, a note or a quote is likely to follow.
    const stay = answeredAtPress !== false || target.hasAttribute("data-affected") || row.fields.takesSeveral;
    moveTo(row, { focus: false });
    if (!stay) moveOn(false);
  });
  // Rows shift after a choice, so the second half of a double click would answer another criterion.
  list.addEventListener(
    "click",
    (event) => event.detail > 1 && event.target.closest("label:not(.typed)") && event.preventDefault(),
  );
  // A radio button that kept the focus after a click would take the arrow keys and Space, which are meant for reading.
  list.addEventListener("click", ({ target, defaultPrevented }) => {
    if (answeredAtPress === null || !target.matches("[type=radio], [type=checkbox]")) return;
    if (!defaultPrevented) moveTo(rowOf(target), { focus: false });
    current.element.focus({ preventScroll: true });
  });
  list.addEventListener("focusout", ({ target }) => {
    const row = rowOf(target);
    if (target === row?.note || target === row?.fields.typed) saving.leave(row);
  });
  list.addEventListener("keydown", (event) => {
    const leave = event.key === "Escape" || (event.key === "Enter" && (event.ctrlKey || event.metaKey));
    if (event.target !== current.note || !leave || event.isComposing) return;
    event.preventDefault();
    current.element.focus();
  });
  form.addEventListener("submit", (event) => {
    if (event.submitter && !event.submitter.matches("[name=step]")) return;
    event.preventDefault();
    if (event.submitter === submitButton) requestSubmit();
  });
}

/** Those who know the checklist by heart can trade its guidance for more rows in view. */
function setBrief(brief) {
  form.classList.toggle("is-brief", brief);
  briefButton.textContent = brief ? "Show the full guidance" : "Shorten the guidance";
  remember("brief", brief);
}

function start() {
  const group = "Checklist";
  form.classList.add("is-live");
  if (submitButton) bindEditing(group);
  bind(["j", "k"], "Next or previous criterion", ({ key }) => moveTo(neighbour(key === "j" ? 1 : -1)), {
    group,
    repeats: true,
  });
  bind("u", "Next criterion left to answer", () => moveTo(nextWhere(unfinished)), { group });
  briefButton.onclick = () => setBrief(!form.classList.contains("is-brief"));
  bind("h", "Shorten the guidance, or show it in full", briefButton.onclick, { group });
  setBrief(recall("brief", false));
  form.querySelector("[data-left]").onclick = () => moveTo(nextWhere(unfinished));
  list.addEventListener("click", ({ target }) => target.closest(".title, .given") && moveTo(rowOf(target)));
  list.addEventListener(
    "focusin",
    ({ target }) => target.matches(":focus-visible") && moveTo(rowOf(target), { focus: false }),
  );
  listen("passage:click", ({ element }) => moveTo(rowOf(element)));
  saving.start();
  moveTo(firstUnfinished() ?? rows[0]);
  invite();
  fetchAhead(form.dataset.aheadUrl);
}

// Every other module is listening by then.
document.addEventListener("DOMContentLoaded", start);
