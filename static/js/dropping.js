// An element with `data-drop` takes a dropped file into its file input. Dropping or choosing a file sends the form.
const zoneOf = (event) => event.target.closest?.("[data-drop]:has([type=file])");
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

function highlight(zone) {
  for (const each of document.querySelectorAll("[data-drop]")) each.classList.toggle("dropping", each === zone);
}

function send({ form, files }) {
  if (!files.length) return;
  form.querySelector("[role=status]")?.replaceChildren("Attaching…");
  form.requestSubmit();
}

document.addEventListener("dragover", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault(); // also beside a zone, where the browser would leave the page to show the file
  event.dataTransfer.dropEffect = zoneOf(event) ? "copy" : "none";
  highlight(zoneOf(event));
});
document.addEventListener("dragleave", () => highlight(null));
document.addEventListener("drop", (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  highlight(null);
  const input = zoneOf(event)?.querySelector("[type=file]");
  if (!input) return;
  const { files } = event.dataTransfer;
  input.setCustomValidity(files.length > 1 ? "Drop one file at a time." : "");
  if (files.length > 1) return input.reportValidity();
  input.files = files;
  send(input);
});
document.addEventListener("change", (event) => {
  if (event.target.type !== "file" || !zoneOf(event)) return;
  event.target.setCustomValidity("");
  send(event.target);
});
