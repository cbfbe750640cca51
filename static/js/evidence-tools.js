// Puts the evidence finder's pointers and the number checks into the current row of a review.

import { csrfToken, toast } from "./base.js";
import { announce, listen } from "./dom.js";
import { afterFirstLook } from "./first-page.js";
import { bind } from "./keys.js";

const { toolsUrl, checkUrl } = document.getElementById("evidence-tools").dataset;
const LONGEST_WAIT = 30000; // milliseconds between two looks at the finder's job

const loaded = new Map(); // code -> its tools, until its row first becomes current
let current = null; // {code, element}

const inRow = (selector) => [...(current?.element.querySelectorAll(`[data-tools] ${selector}`) ?? [])];

/** The server's HTML. With `fields` it is a POST. */
async function fetchPart(url, fields) {
  const headers = { "HX-Request": "true", "X-CSRFToken": csrfToken() }; // or it is taken for a form that a person sent
  const post = fields && { method: "POST", body: new URLSearchParams(fields) };
  const response = await fetch(url, { headers, ...post });
  if (!response.ok) throw new Error(String(response.status));
  const template = document.createElement("template");
  template.innerHTML = await response.text();
  return template.content;
}

function place() {
  const [tools, slot] = [loaded.get(current?.code), current?.element.querySelector("[data-tools]")];
  if (!tools || !slot) return;
  loaded.delete(current.code);
  const old = slot.querySelector(".pointers");
  // A number check that is already open keeps what was typed.
  if (old) old.replaceWith(tools.querySelector(".pointers"));
  else if (tools.textContent.trim()) slot.append(...tools.children);
}

async function load(wait = 500, ask = false) {
  let waiting = true;
  try {
    const part = await fetchPart(toolsUrl, ask ? {} : null);
    for (const tools of part.querySelectorAll("[data-code]")) loaded.set(tools.dataset.code, tools);
    waiting = Boolean(part.querySelector("[data-waiting]"));
    place();
  } catch (error) {
    waiting = error.message !== "404"; // the save queue tells of an outage; pointers just come later
  }
  if (waiting) setTimeout(load, wait, Math.min(1.5 * wait, LONGEST_WAIT), wait === 500);
}

function point(pointer) {
  for (const other of inRow(".pointer")) other.ariaCurrent = other === pointer ? "true" : null;
  pointer.closest(".pointers details")?.setAttribute("open", "");
  pointer.scrollIntoView({ block: "nearest" });
  announce("passage:show", { page: Number(pointer.dataset.page), text: pointer.querySelector("span").textContent });
}

function step(by) {
  const pointers = inRow(".pointer");
  const at = pointers.findIndex((pointer) => pointer.ariaCurrent);
  if (pointers.length) point(pointers.at((at < 0 && by < 0 ? -1 : at + by) % pointers.length));
}

const failed = () => toast("The number check did not get an answer. Check that you are online and signed in.");

async function open(button) {
  const checks = button.closest(".checks");
  const find = () => checks.querySelector(`.calculator[data-name="${button.dataset.check}"]`);
  const opening = button.ariaExpanded !== "true";
  if (!find()) {
    const part = await fetchPart(checkUrl, { check: button.dataset.check }).catch(failed);
    if (!part) return;
    if (!find()) checks.append(part);
  }
  for (const other of checks.querySelectorAll("[data-check]")) other.ariaExpanded = String(opening && other === button);
  for (const other of checks.querySelectorAll(".calculator")) other.hidden = !opening || other !== find();
  if (!opening) return;
  find().elements[0].focus();
  find().scrollIntoView({ block: "nearest" });
}

const valuesOf = (calculator) => [...calculator.querySelectorAll("[name]")].map(({ name, value }) => [name, value]);

async function compute(calculator) {
  const values = valuesOf(calculator);
  const part = await fetchPart(checkUrl, [["check", calculator.dataset.name], ["compute", ""], ...values]).catch(
    failed,
  );
  if (!part || JSON.stringify(values) !== JSON.stringify(valuesOf(calculator))) return;
  const result = calculator.querySelector(".result");
  result.replaceChildren(part);
  (result.querySelector("button") ?? askedField(calculator))?.focus();
  result.scrollIntoView({ block: "nearest" });
}

function askedField(calculator) {
  return calculator.elements.namedItem(calculator.querySelector("[data-field]")?.dataset.field ?? "");
}

document.addEventListener("pointerover", ({ target }) => {
  if (target.matches?.(".pointer span")) target.title = target.textContent; // it is cut to one line
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-tools] button");
  if (!button) return;
  const calculator = button.closest(".calculator");
  const { check, answer, attach } = button.dataset;
  if (button.matches(".pointer")) return point(button);
  if (check) return open(button);
  if (attach) {
    announce("evidence:attach", { kind: "check", text: attach });
    open(calculator.parentElement.querySelector("[aria-expanded=true]"));
    return current.element.focus();
  }
  if (answer) askedField(calculator).value = answer;
  compute(calculator);
});

// The review keeps the top of its row in view, which in a tall row can push the field in use out of it.
document.addEventListener(
  "focusin",
  ({ target }) => target.closest?.("[data-tools]") && target.scrollIntoView({ block: "nearest" }),
);

// A result never outlives the input that it came from.
document.addEventListener("input", ({ target }) =>
  target.closest(".calculator")?.querySelector(".result").replaceChildren(),
);

document.addEventListener("keydown", (event) => {
  const calculator = event.target.closest?.(".calculator");
  if (!calculator || event.isComposing) return;
  if (event.key === "Escape") return current.element.focus();
  if (event.key !== "Enter" || event.shiftKey || !event.target.matches("input, textarea")) return;
  event.preventDefault();
  compute(calculator);
});

function openNext() {
  const buttons = inRow("[data-check]");
  const next = buttons[buttons.findIndex((button) => button.ariaExpanded === "true") + 1] ?? buttons[0];
  if (next) open(next);
}

listen("criterion:change", (criterion) => {
  if (!current) {
    const [group, ready] = ["Evidence", afterFirstLook.then(() => load())];
    const stepOn = ({ shiftKey }) => ready.then(() => step(shiftKey ? -1 : 1));
    bind(["p", "P"], "Show the next or previous passage", stepOn, { group });
    bind("c", "Open a number check; Esc leaves it", () => ready.then(openNext), { group });
  }
  current = criterion;
  place();
});
