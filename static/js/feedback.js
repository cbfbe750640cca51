// The text follows each answer about a name at once, until the chair has edited it: then writing it again asks first.
const doubts = document.querySelector("#doubts");
const text = document.querySelector("#feedback");

doubts?.addEventListener("change", async () => {
  if (text.value !== text.defaultValue) return;
  const answers = () => `?${new URLSearchParams(new FormData(doubts))}`;
  const asked = answers();
  const response = await fetch(asked).catch(() => null);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const written = page.querySelector("#feedback");
  if (!written || asked !== answers() || text.value !== text.defaultValue) return;
  text.value = text.defaultValue = written.defaultValue;
  document.querySelector("#replaced").textContent = page.querySelector("#replaced").textContent;
  history.replaceState(null, "", asked);
});

text?.addEventListener("input", () => {
  if (doubts) doubts.querySelector("button").dataset.confirm = "Write the text again? Your edits to it will be lost.";
});
