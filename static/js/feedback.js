// The text follows each answer about a name at once. If the chair has edited it, writing it again asks first.
const doubts = document.querySelector("#doubts");
const button = doubts?.querySelector("button");
const text = document.querySelector("#feedback");

const answers = () => `?${new URLSearchParams(new FormData(doubts))}`;

doubts?.addEventListener("change", async () => {
  const asked = answers();
  const response = await fetch(asked).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const written = page.querySelector("#feedback");
  if (asked !== answers()) return;
  if (!written || text.value !== text.defaultValue) return button.click();
  text.value = text.defaultValue = written.defaultValue;
  document.querySelector("#replaced").textContent = page.querySelector("#replaced").textContent;
  history.replaceState(null, "", asked);
});

text?.addEventListener("input", () => {
  if (button) button.dataset.confirm = "Write the text again with these answers? Your edits to it will be lost.";
});

// Leaving with a text that is not saved asks first. Each of the page's own forms saves it or has asked already.
const editing = document.querySelector("#editing");
let submitting = false;
window.addEventListener("submit", (event) => (submitting = !event.defaultPrevented));
text?.addEventListener("input", () => (submitting = false));
window.addEventListener("beforeunload", (event) => {
  if (editing && !submitting && (text.value !== text.defaultValue || "unsaved" in editing.dataset)) {
    event.preventDefault();
  }
});
