// Which rows of a review its own answers open. checklist/gates.py has the same rule for the server.

export function followGates(rows) {
  const byCode = new Map(rows.map((row) => [row.code, row]));
  for (const row of rows.filter(({ gate }) => gate)) {
    const gate = byCode.get(row.gate.code); // one that is not on the page was settled as open
    row.isAsked = !gate || (gate.isAsked && gate.fields.categories.some((each) => row.gate.is.includes(each)));
  }
  let isEmpty = true;
  for (const child of [...rows[0].element.parentElement.children].reverse()) {
    if (child.matches("h2")) [child.hidden, isEmpty] = [isEmpty, true];
    else isEmpty &&= child.matches(".is-unasked");
  }
}
