// Behaviour that every page shares.

/** Read from the cookie each time, because signing in again in another tab changes it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )csrftoken=([^;]+)/)?.[1] ?? "";
}

const TOKEN_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** A form's token for today's cookie. It keeps its first half, Django's mask, by which the server knows a repeat. */
function renewed(token) {
  const mask = token.slice(0, 32);
  const shifted = (letter, place) => TOKEN_LETTERS.indexOf(letter) + TOKEN_LETTERS.indexOf(mask[place]);
  const masked = [...csrfToken()].map((letter, place) => TOKEN_LETTERS[shifted(letter, place) % TOKEN_LETTERS.length]);
  return masked.length === mask.length ? mask + masked.join("") : token;
}

let toastTimer;

export function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), 10000);
}

/** Whether a key press is text for a field, and so no shortcut. */
export function isTyping(event) {
  return event.target.matches?.("textarea, select, input:not([type=radio], [type=checkbox], [type=button])") ?? false;
}

export function refusalMessage(xhr) {
  try {
    return JSON.parse(xhr.responseText).message;
  } catch {
    if (xhr.status === 404) return "This is no longer there, or no longer yours to see.";
    return xhr.status ? `The server answered with error ${xhr.status}. Try again.` : "The server cannot be reached.";
  }
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = csrfToken();
  const [token] = [detail.parameters.csrfmiddlewaretoken].flat();
  if (token) detail.parameters.csrfmiddlewaretoken = renewed(token);
});

// A refused request swaps nothing, so what the person typed stays. `data-quiet` elements report for themselves.
for (const failure of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(failure, ({ target, detail }) => {
    if (!target.closest?.("[data-quiet]")) toast(refusalMessage(detail.xhr));
  });
}

// What is gone does not come back, so its progress is not asked for again.
document.addEventListener("htmx:responseError", ({ target, detail }) => {
  const isProgress = target.matches?.('[hx-trigger^="every"]') && !target.closest("[data-quiet]");
  if (isProgress && detail.xhr.status === 404) target.remove();
});

// What a reader has unfolded stays so when newer figures take its place.
let unfolded = [];
document.addEventListener("htmx:beforeSwap", () => (unfolded = document.querySelectorAll("[data-stays-open][open]")));
document.addEventListener("htmx:afterSwap", () => {
  for (const { id } of unfolded) document.getElementById(id)?.setAttribute("open", "");
});

// A refusal is over once the next attempt has worked. Polls are no attempts.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.requestConfig.verb === "post") document.getElementById("toast").hidden = true;
});

document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector("details.menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

// On a narrow screen the tabs scroll sideways.
for (const tab of document.querySelectorAll(":is(.top nav, .tabs) > [aria-current]")) {
  const [box, bar] = [tab, tab.parentElement].map((element) => element.getBoundingClientRect());
  tab.parentElement.scrollLeft += box.left - bar.left - (bar.width - box.width) / 2;
}

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(target);
  if (target.closest("[data-back]")) history.back();
  const button = target.closest("[data-copy]");
  if (button) {
    const source = document.querySelector(button.dataset.copy);
    source.select?.();
    // Without HTTPS there is no clipboard API.
    await (navigator.clipboard?.writeText(source.value ?? source.textContent) ?? document.execCommand("copy"));
    button.textContent = "Copied";
  }
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-check-all]")) {
    for (const box of document.getElementsByName(target.dataset.checkAll)) box.checked = target.checked;
  } else if (target.closest("[data-autosubmit]")) {
    target.form?.requestSubmit();
  }
});

/** Tells the server which button was pressed, so that it can say what was not done if the sign-in has expired. */
function nameButton(form, button) {
  if (form.elements.unsent_form) return; // it is being sent again, and has its first button's name
  const field = form.querySelector("[name=pressed_button]") ?? form.appendChild(document.createElement("input"));
  const value = (button?.ariaLabel ?? button?.textContent ?? "").trim().replace(/\s+/g, " ");
  Object.assign(field, { type: "hidden", name: "pressed_button", value });
}

document.addEventListener("submit", (event) => {
  const token = event.target.elements.csrfmiddlewaretoken;
  if (token) {
    token.value = renewed(token.value);
    nameButton(event.target, event.submitter);
  }
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
