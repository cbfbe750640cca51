"""The rules that a checklist obeys."""

import re
from typing import Any

from surveyapp.checklist.limits import (
    MAX_CODE,
    MAX_CRITERIA,
    MAX_CUE,
    MAX_CUES,
    MAX_LABEL,
    MAX_LABELS,
    MAX_TEXT,
    RESERVED_CODES,
)
from surveyapp.checklist.types import DEFAULT_SCALE, Checklist, CountsAs, CriterionSpec, Label, Scale
from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.evidence.checks.catalogue import CHECKS

FORMAT_VERSION = 1
_TOP_KEYS: dict[str, type] = {
    "format_version": int,
    "name": str,
    "description": str,
    "sources": list,
    "scale": list,
    "criteria": list,
}
_CRITERION_KEYS: dict[str, type] = {
    **dict.fromkeys(("code", "name", "group", "question", "guidance", "advice"), str),
    **dict.fromkeys(("high_impact", "fix_first"), bool),
    **dict.fromkeys(("requirements", "cues", "checks", "scale"), list),
    "when": dict,
}
_LABEL_KEYS: dict[str, type] = dict.fromkeys(("label", "name", "counts_as"), str)
_TYPE_NAMES = {str: "text in quotes", bool: "true or false", list: "a list", dict: "a table", int: "a whole number"}


class _Invalid(Exception):
    """`near` is the key or value to look for when pointing at a line."""

    def __init__(self, message: str, near: str = "") -> None:
        super().__init__(message)
        self.near = near


def checklist_from(document: dict[str, Any]) -> Checklist:
    """Check a checklist given as plain values, as from a form or the API, by the rules of a file."""
    return _checklist(document, [])


def _checklist(document: dict[str, Any], lines: list[str]) -> Checklist:
    starts = [number for number, line in enumerate(lines) if re.match(r"\s*\[\[\s*criteria\s*]]", line)]

    def problem(error: _Invalid, start: int, end: int | None = None) -> Problem:
        found = (n for n, line in enumerate(lines[start:end], start) if error.near and error.near in line)
        return Problem(next(found, start) + 1 if lines else None, str(error))

    try:
        if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
            raise _Invalid("This checklist comes from a newer release. Upgrade to read it.", "format_version")
        _check_keys(document, _TOP_KEYS, "the checklist", required=("name", "criteria"))
        if len(document["criteria"]) > MAX_CRITERIA:
            raise _Invalid(f"A checklist can have at most {MAX_CRITERIA} criteria.")
        scale = _scale(document["scale"]) if "scale" in document else DEFAULT_SCALE
        sources = _texts(document, "sources")
    except _Invalid as error:
        raise BadFile([problem(error, 0)]) from None

    criteria: dict[str, CriterionSpec] = {}
    problems = []
    for index, table in enumerate(document["criteria"]):
        try:
            criterion = _criterion(table, scale)
            if criteria.setdefault(criterion.code.casefold(), criterion) is not criterion:
                raise _Invalid(f"The code “{criterion.code}” is used twice. Each criterion needs its own.", "code")
        except _Invalid as error:
            problems.append(problem(error, *(starts[index : index + 2] or [0])))
    if problems:
        raise BadFile(problems)
    return Checklist(_tidy(document["name"]), tuple(criteria.values()), _tidy(document.get("description", "")), sources)


def criterion_from(table: dict[str, Any]) -> CriterionSpec:
    """Check one criterion given as plain values, as from a form or the API, by the rules of a file."""
    try:
        return _criterion(table, DEFAULT_SCALE)
    except _Invalid as error:
        raise Refused(str(error)) from None


def _check_keys(table: Any, types: dict[str, type], what: str, required: tuple[str, ...]) -> None:
    if not isinstance(table, dict):
        raise _Invalid(f"{table!r} cannot be {what}: it must be a table with {' and '.join(required)}.", str(table))
    for key, value in table.items():
        if key not in types:
            raise _Invalid(f"“{key}” is not a key of {what}. Allowed: {', '.join(types)}.", key)
        if type(value) is not types[key]:
            raise _Invalid(f"“{key}” is {value!r}, but must be {_TYPE_NAMES[types[key]]}.", key)
        for text in value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]:
            if isinstance(text, str) and re.search("[\0\ud800-\udfff]", text):
                raise _Invalid(f"“{key}” holds a NUL or a broken character. Remove it.", key)
            if isinstance(text, str) and len(text) > MAX_TEXT:
                raise _Invalid(f"“{key}” has {len(text):,} characters. Use at most {MAX_TEXT:,}.", key)
    for key in required:
        if not table.get(key) or not str(table[key]).strip():
            raise _Invalid(f"“{key}” is missing from {what}.")


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    for value in table.get(key, ()):
        if not isinstance(value, str):
            raise _Invalid(f"“{key}” holds {value!r}, but must be a list of texts in quotes.", key)
    return tuple(filter(None, (" ".join(value.split()) for value in table.get(key, ()))))


def _tidy(text: str) -> str:
    """As a browser would send it back, so that saving an untouched form changes nothing."""
    return re.sub(r"\r\n?", "\n", text).strip()


def _scale(rows: list[Any]) -> Scale:
    labels: dict[str, Label] = {}
    for row in rows:
        _check_keys(row, _LABEL_KEYS, "a label of a scale", required=("label", "counts_as"))
        text, counts_as = row["label"].strip(), row["counts_as"]
        if counts_as not in list(CountsAs):
            raise _Invalid(f"A label cannot count as “{counts_as}”. Allowed: {', '.join(CountsAs)}.", counts_as)
        if len(text) > MAX_LABEL or not text.isprintable():
            raise _Invalid(f"The label “{text}” must be one line of at most {MAX_LABEL} characters.", text)
        if text.casefold() in labels:
            raise _Invalid(f"The label “{text}” is in the scale twice. Labels must differ in more than case.", text)
        labels[text.casefold()] = Label(text, " ".join(row.get("name", "").split()) or text, CountsAs(counts_as))
    if not 2 <= len(labels) <= MAX_LABELS:
        raise _Invalid(f"A scale needs 2 to {MAX_LABELS} labels; this one has {len(labels)}.", "scale")
    return tuple(labels.values())


def _criterion(table: Any, shared_scale: Scale) -> CriterionSpec:
    _check_keys(table, _CRITERION_KEYS, "a criterion", required=("code", "name"))
    code = table["code"].strip()
    if not re.fullmatch(rf"\w[\w .-]{{0,{MAX_CODE - 1}}}", code):
        allowed = f"up to {MAX_CODE} letters, digits, spaces, dots, hyphens and underscores"
        raise _Invalid(f"“{code}” cannot be a code. Allowed: {allowed}.", "code")
    if code.casefold() in RESERVED_CODES:
        raise _Invalid(f"“{code}” cannot be a code: ratings files use {', '.join(RESERVED_CODES)} as columns.", "code")
    scale = _scale(table["scale"]) if "scale" in table else shared_scale
    labels = [label.label for label in scale]
    for label, text in table.get("when", {}).items():
        if label not in labels or not isinstance(text, str):
            raise _Invalid(f"“when” of {code} has “{label}”. Allowed: a text for each of {', '.join(labels)}.", label)
    lists = {key: _texts(table, key) for key in ("requirements", "cues", "checks")}
    if len(lists["cues"]) > MAX_CUES or any(len(cue) > MAX_CUE for cue in lists["cues"]):
        raise _Invalid(f"{code} can have at most {MAX_CUES} cues, each of at most {MAX_CUE} characters.", "cues")
    if unknown := [name for name in lists["checks"] if name not in CHECKS]:
        raise _Invalid(f"“{unknown[0]}” is not a number check. Allowed: {', '.join(CHECKS)}.", "checks")
    lines = {key: " ".join(table.get(key, "").split()) for key in ("name", "group")}
    texts = {key: _tidy(table.get(key, "")) for key in ("question", "guidance", "advice")}
    when = {label: text for label in labels if (text := _tidy(table.get("when", {}).get(label, "")))}
    return CriterionSpec(**{**table, **lists, **lines, **texts, "code": code, "when": when, "scale": scale})
