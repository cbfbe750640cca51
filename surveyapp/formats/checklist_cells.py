"""What people write in the cells of a checklist sheet: kinds, options, flags, numbers and gates."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from surveyapp.checklist.kinds import KINDS, OTHER, NumberKind, kind_of
from surveyapp.checklist.types import CriterionSpec, Scale
from surveyapp.errors import Refused
from surveyapp.formats.tables import column_key
from surveyapp.text import tidy

_KIND_WORDS = {
    "verdict": ("flaw",),
    "choice": ("single choice", "single", "select one", "pick one", "choose one", "single select", "radio", "dropdown"),
    "choices": ("several", "select all", "select all that apply", "select multiple", "multi-select", "checkboxes"),
    "number": ("numeric", "integer", "decimal", "count"),
    "text": ("open", "open-ended", "comment", "short answer", "paragraph"),
}
_KIND_BY_WORD = {
    column_key(word): name for name, kind in KINDS.items() for word in (name, kind.title, *_KIND_WORDS[name])
}
_YES_OR_NO = ("yesno", "yn", "boolean")
_YES, _NO = ("yes", "y", "true", "x", "1", "1.0", "✓", "✔"), ("", "no", "n", "false", "0", "0.0", "-", "–")
_SEPARATORS = (r"\n", ";", r"\|", r",(?![^()]*\))", r"(?<!\bn)/|/(?!a\b)")  # the last spares N/A
_BULLET = re.compile(r"^[-•*] ")
_WRITE_IN = re.compile(r"other\W*(?:(?:please )?(?:specify|state|describe)\W*|write.in\W*)?", re.IGNORECASE)
_CONDITION = re.compile(r" ?(?:(?P<negated>!=|≠|<>|(?<= )is not )|==?|:|(?<= )(?:is|in|includes) ) ?", re.IGNORECASE)
_QUOTES = "\"'“”‘’ "


def flag(cell: str, key: str) -> bool:
    if cell.casefold() not in (*_YES, *_NO):
        raise Refused(f"“{key}” is “{cell[:80]}”. Write yes or no, or leave it empty.")
    return cell.casefold() in _YES


def items(cell: str) -> list[str]:
    """A list, split at the strongest separator that it holds, so that its items may hold the weaker ones."""
    separator = next((each for each in _SEPARATORS if re.search(each, cell, re.IGNORECASE)), _SEPARATORS[0])
    parts = (_BULLET.sub("", tidy(part)).rstrip(";") for part in re.split(separator, cell, flags=re.IGNORECASE))
    return [part for part in parts if part]


def answer_keys(row: Mapping[str, str], stored: CriterionSpec | None, usual_scale: Scale) -> dict[str, Any]:
    """The keys that say how a row's criterion is answered."""
    values: dict[str, Any] = {key: _number(row, key) for key in ("min", "max", "tolerance") if key in row}
    if "tolerance" in values:
        values["tolerance"] = values["tolerance"] or 0
    if "unit" in row:
        values["unit"] = row["unit"]
    options, written = items(row.get("options", "")), row.get("kind", "")
    if column_key(written) in _YES_OR_NO:
        written, options = "choice", options or ["Yes", "No"]
    labels = {column_key(text) for label in usual_scale for text in (label.label, label.name)}
    if len(options) == len(usual_scale) and labels.issuperset(map(column_key, options)):
        options = options if _kind(written) not in ("", "verdict") else []  # a verdict's labels, spelled out
    values["kind"] = _kind(written) or (stored.kind if stored else _implied_kind(row, options))
    if options or "options" in row:
        values["options"] = [option for option in options if not _WRITE_IN.fullmatch(option)]
        if values["options"] != options:
            values["other"] = True
    return values


def _kind(cell: str) -> str:
    if column_key(cell) == "multiplechoice":
        raise Refused(f"“{cell}” could mean one answer or several. Write “one choice” or “several choices”.")
    if cell and column_key(cell) not in _KIND_BY_WORD:
        raise Refused(f"“{cell[:80]}” is not a kind. Write verdict, one choice, several choices, number or text.")
    return _KIND_BY_WORD.get(column_key(cell), "")


def _implied_kind(row: Mapping[str, str], options: list[str]) -> str:
    if options:
        return "choice"
    return "number" if any(row.get(key) for key in NumberKind.keys) else "verdict"


def _number(row: Mapping[str, str], key: str) -> float | None:
    reader = NumberKind(CriterionSpec(f"“{key}”", "", kind=NumberKind.name, unit=row.get("unit", "")))
    return reader.value(reader.parse(row[key].removeprefix("±"))) if row[key] else None


def gate(cell: str, earlier: Sequence[CriterionSpec]) -> dict[str, Any] | None:
    """From `eval = Measured or Simulated` or `eval is not None`. The gate goes by its code or its name."""
    text = re.sub(r"^(?:only )?(?:if|when) ", "", tidy(cell), flags=re.IGNORECASE)
    if text.casefold() in ("", "always", "-", "–"):
        return None
    by_word = {each.name.casefold(): each for each in earlier} | {each.code.casefold(): each for each in earlier}
    for found in _CONDITION.finditer(text):
        if opener := by_word.get(text[: found.start()].strip(_QUOTES).casefold()):
            answers = _answers(text[found.end() :], opener)
            if found["negated"]:
                answers = [each for each in kind_of(opener).categories if each not in answers]
            return {"code": opener.code, "is": answers}
    raise Refused(f"“{text[:80]}” names no earlier criterion and answer. Write it like “Q1 = Yes or Partly”.")


def _answers(text: str, opener: CriterionSpec) -> list[str]:
    kind = kind_of(opener)
    if not kind.categories:
        raise Refused(f"{opener.code} has no labels or options, so nothing can depend on it.")
    known = {each.name.casefold(): each.label for each in kind.offered}
    known |= {category.casefold(): category for category in kind.categories}

    def meant(part: str) -> str | None:
        return known.get(part.casefold()) or known.get(
            OTHER if _WRITE_IN.fullmatch(part) else part.strip(_QUOTES).casefold()
        )

    answers = []
    for part in [text] if meant(text) else items(text):
        for word in [part] if meant(part) else filter(None, re.split(r"(?:^| )or ", part, flags=re.IGNORECASE)):
            if not (answer := meant(word)):
                raise Refused(f"“{word[:80]}” is not an answer of {opener.code}: {', '.join(kind.categories)}.")
            answers.append(answer)
    return list(dict.fromkeys(answers))
