// Keyboard shortcuts, and the list of them that `?` shows. None fires in a text field or a dialog.

import { isTyping } from "./base.js";
import { element } from "./dom.js";
import { recall, remember } from "./storage.js";

const bindings = [];

/**
 * `keys` are values of `KeyboardEvent.key`, or "Ctrl+Enter".
 * `repeats` lets a held key fire again; `when` narrows it.
 */
export function bind(keys, description, handler, options = {}) {
  keys = [keys].flat();
  bindings.push({ keys, description, handler, shown: keys, group: "This list", when: () => true, ...options });
}

function nameOf(event) {
  if (event.getModifierState("AltGraph")) return event.key; // how many keyboards type brackets
  if (event.ctrlKey || event.metaKey) return `Ctrl+${event.key}`;
  if (event.altKey) return null;
  return event.getModifierState("CapsLock") && event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

document.addEventListener("keydown", (event) => {
  if (!event.key || event.defaultPrevented || event.isComposing) return;
  if (isTyping(event) || document.querySelector("dialog:modal")) return;
  const name = nameOf(event);
  if (name?.length === 1 && recall("keys-off")) return;
  const binding = bindings.findLast(({ keys, when }) => keys.includes(name) && when(event));
  if (!binding) return;
  event.preventDefault();
  if (binding.repeats || !event.repeat) binding.handler(event);
});

function showKeys() {
  const off = element("input", { type: "checkbox", checked: recall("keys-off", false) });
  off.onchange = () => remember("keys-off", off.checked);
  // The focus decides where a long list opens.
  const heading = element("h2", { tabIndex: -1, autofocus: true }, "Keys");
  const dialog = element("dialog", { className: "keys", ariaLabel: "Keys" }, heading);
  for (const group of [...new Set(bindings.map((binding) => binding.group))].sort()) {
    const list = element("dl");
    for (const { shown, description } of bindings.filter((binding) => binding.group === group)) {
      list.append(element("dt", {}, ...shown.map((key) => element("kbd", {}, key))), element("dd", {}, description));
    }
    dialog.append(element("h3", {}, group), list);
  }
  const close = element("button", {}, "Close");
  dialog.append(element("form", { method: "dialog" }, element("label", {}, off, " Turn single keys off"), close));
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
}

bind("?", "Show the keys", showKeys);
document.addEventListener("click", (event) => event.target.closest("[data-show-keys]") && showKeys());
