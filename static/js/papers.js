// The bar for changing many papers, the keys of screening, and the limit on files in one upload.
import { isTyping } from "./base.js";

const ticked = document.querySelector("[data-ticked]");
if (ticked) {
  const form = ticked.closest("form");
  const { all, change, value } = form.elements;
  const update = () => {
    const count = all?.checked ? Number(all.value) : form.querySelectorAll("[name=paper]:checked").length;
    const papers = `${count.toLocaleString("en")} paper${count === 1 ? "" : "s"}`;
    const asks = change.selectedOptions[0].dataset.asks;
    ticked.textContent = count ? papers : "Tick papers to change them";
    Object.assign(value, { hidden: !asks, placeholder: asks, ariaLabel: asks });
    for (const button of form.querySelectorAll("button")) {
      button.disabled = !count || ("thisPage" in button.dataset && all?.checked);
    }
  };
  // On the document, so that it runs after the listener that ticks a whole page.
  document.addEventListener("change", ({ target }) => {
    if (target === all) for (const box of form.querySelectorAll("table input")) box.checked = all.checked;
    else if (all && target.type === "checkbox" && !target.checked) all.checked = false;
    update();
  });
  update();
}

let leaving = false;
window.addEventListener("pageshow", () => (leaving = false));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && isTyping(event)) event.target.blur();
  if (isTyping(event) || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control || leaving) return;
  event.preventDefault();
  if (control.matches("input")) return control.focus();
  leaving = true; // a second key must not decide on the same paper again
  control.click();
});

document.querySelector("input[data-most]")?.addEventListener("change", ({ target }) => {
  const tooMany = target.files.length > Number(target.dataset.most);
  target.setCustomValidity(tooMany ? "That is too many files at once. Put them into a ZIP file." : "");
});
