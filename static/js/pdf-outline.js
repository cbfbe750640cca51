// The list of a paper's sections, figures and tables, in the pane's dialog.

import { button, element } from "./dom.js";

const wordsOf = (text) => text.toLowerCase().match(/\p{L}+|\d+(\.\d+)*/gu) ?? [];
const fits = (typed, word) => (/^\d/.test(typed) ? `${word}.`.startsWith(`${typed}.`) : word.startsWith(typed));

/** Fills the dialog. `open(entry)` gets the section or figure that is chosen. */
export function listOutline(dialog, { sections, figures }, open) {
  const [input, list, status] = ["input", "ul", "output"].map((tag) => dialog.querySelector(tag));
  const rows = [...sections, ...figures].map((entry) => {
    const choose = () => {
      dialog.close();
      open(entry);
    };
    const control = button(element("span", {}, element("b", {}, entry.name ?? ""), ` ${entry.title}`), choose, "");
    control.append(element("span", { className: "muted" }, `p. ${entry.page}`));
    control.style.setProperty("--level", entry.level ?? 0);
    return { entry, control };
  });
  let shown, current;

  function pick(at) {
    current = shown[(at + shown.length) % shown.length];
    for (const row of rows) row.control.ariaCurrent = row === current ? "true" : null;
    current?.control.scrollIntoView({ block: "nearest" });
    status.value = current?.control.textContent ?? (rows.length ? "Nothing matches." : "None were found in this PDF.");
    status.classList.toggle("is-spoken", Boolean(current));
  }

  function filter() {
    const typed = wordsOf(input.value);
    const matches = (text) => typed.every((part) => wordsOf(text).some((word) => fits(part, word)));
    // "f5" means Figure 5, before it means "5.3 False positives".
    const named = rows.filter(({ entry }) => typed.length && matches(entry.name ?? ""));
    shown = [...new Set([...named, ...rows.filter(({ entry }) => matches(`${entry.name ?? ""} ${entry.title}`))])];
    list.replaceChildren(...shown.map(({ control }) => element("li", {}, control)));
    pick(0);
  }

  input.oninput = filter;
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    pick(shown.indexOf(current) + step);
  };
  filter();
}
