"""The rules that a checklist obeys, whether it comes from a file, a form or the API."""

import re
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from surveyapp.checklist import limits
from surveyapp.checklist.types import DEFAULT_SCALE, NUMBER_CHECKS, Checklist, CountsAs, CriterionSpec, Label, Scale
from surveyapp.errors import BadFile, Problem, Refused

FORMAT_VERSION = 1

# Gives the line of a fault, from the place of its criterion (None for the checklist's own keys) and a text near it.
LineFinder = Callable[[int | None, str], int | None]

_TYPE_NAMES = {
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
    "int_type": "a whole number",
}


class _Invalid(ValueError):
    """`near` is the key or value to look for when pointing at a line."""

    def __init__(self, message: str, near: str = "") -> None:
        super().__init__(message)
        self.near = near


def _storable(value: object, info: ValidationInfo) -> object:
    key = info.field_name or ""
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise _Invalid(f"“{key}” holds a NUL or a broken character. Remove it.", key)
    if isinstance(value, str) and len(value) > limits.MAX_TEXT:
        raise _Invalid(f"“{key}” has {len(value):,} characters. Use at most {limits.MAX_TEXT:,}.", key)
    return value


def _as_a_browser_sends_it(text: str) -> str:
    """So that saving an untouched form changes nothing."""
    return re.sub(r"\r\n?", "\n", text).strip()


_Text = Annotated[str, BeforeValidator(_storable), AfterValidator(_as_a_browser_sends_it)]
_Line = Annotated[str, BeforeValidator(_storable), AfterValidator(lambda text: " ".join(text.split()))]
_Lines = Annotated[list[_Line], AfterValidator(lambda lines: [line for line in lines if line])]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)
    what: ClassVar[str]

    @classmethod
    def required(cls) -> list[str]:
        return [key for key, field in cls.model_fields.items() if field.is_required()]

    @field_validator("*")
    @classmethod
    def _is_filled_in(cls, value: object, info: ValidationInfo) -> object:
        if not value and info.field_name in cls.required():
            raise _Invalid(f"“{info.field_name}” is missing from {cls.what}.")
        return value


class _Label(_Table):
    what = "a label of a scale"
    label: _Text
    name: _Line = ""
    counts_as: _Text

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if self.counts_as not in list(CountsAs):
            allowed = ", ".join(CountsAs)
            raise _Invalid(f"A label cannot count as “{self.counts_as}”. Allowed: {allowed}.", self.counts_as)
        if len(self.label) > limits.MAX_LABEL or not self.label.isprintable():
            rule = f"must be one line of at most {limits.MAX_LABEL} characters"
            raise _Invalid(f"The label “{self.label}” {rule}.", self.label)
        return self


def _checked_scale(rows: list[_Label]) -> list[_Label]:
    seen = set()
    for text in (row.label for row in rows):
        if text.casefold() in seen:
            raise _Invalid(f"The label “{text}” is in the scale twice. Labels must differ in more than case.", text)
        seen.add(text.casefold())
    if not 2 <= len(rows) <= limits.MAX_LABELS:
        raise _Invalid(f"A scale needs 2 to {limits.MAX_LABELS} labels; this one has {len(rows)}.", "scale")
    return rows


_Scale = Annotated[list[_Label], AfterValidator(_checked_scale)]


def _as_scale(rows: list[_Label]) -> Scale:
    return tuple(Label(row.label, row.name or row.label, CountsAs(row.counts_as)) for row in rows)


class _Criterion(_Table):
    what = "a criterion"
    code: _Text
    name: _Line
    group: _Line = ""
    question: _Text = ""
    guidance: _Text = ""
    advice: _Text = ""
    high_impact: bool = False
    fix_first: bool = False
    requirements: _Lines = []
    cues: _Lines = []
    checks: _Lines = []
    scale: _Scale = []
    when: dict[str, Annotated[object, BeforeValidator(_storable)]] = {}

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        code = self.code
        if not re.fullmatch(rf"\w[\w .-]{{0,{limits.MAX_CODE - 1}}}", code):
            allowed = f"up to {limits.MAX_CODE} letters, digits, spaces, dots, hyphens and underscores"
            raise _Invalid(f"“{code}” cannot be a code. Allowed: {allowed}.", "code")
        if code.casefold() in limits.RESERVED_CODES:
            columns = ", ".join(limits.RESERVED_CODES)
            raise _Invalid(f"“{code}” cannot be a code: ratings files use {columns} as columns.", "code")
        if len(self.cues) > limits.MAX_CUES or any(len(cue) > limits.MAX_CUE for cue in self.cues):
            most = f"at most {limits.MAX_CUES} cues, each of at most {limits.MAX_CUE} characters"
            raise _Invalid(f"{code} can have {most}.", "cues")
        if unknown := [name for name in self.checks if name not in NUMBER_CHECKS]:
            raise _Invalid(f"“{unknown[0]}” is not a number check. Allowed: {', '.join(NUMBER_CHECKS)}.", "checks")
        return self

    def spec(self, usual_scale: Scale) -> CriterionSpec:
        scale = _as_scale(self.scale) or usual_scale
        values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in self}
        values.update(scale=scale, when=self._when([label.label for label in scale]))
        return CriterionSpec(**values)

    def _when(self, labels: list[str]) -> dict[str, str]:
        for label, text in self.when.items():
            if label not in labels or not isinstance(text, str):
                allowed = f"a text for each of {', '.join(labels)}"
                raise _Invalid(f"“when” of {self.code} has “{label}”. Allowed: {allowed}.", label)
        texts = {label: _as_a_browser_sends_it(str(self.when.get(label, ""))) for label in labels}
        return {label: text for label, text in texts.items() if text}


class _Checklist(_Table):
    what = "the checklist"
    format_version: int = FORMAT_VERSION
    name: _Text
    description: _Text = ""
    sources: _Lines = []
    scale: _Scale = []
    criteria: list[object]  # checked one by one, so that every faulty one is named

    @model_validator(mode="before")
    @classmethod
    def _is_of_a_known_version(cls, document: dict[str, Any]) -> dict[str, Any]:
        if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
            raise _Invalid("This checklist comes from a newer release. Upgrade to read it.", "format_version")
        return document

    @model_validator(mode="after")
    def _is_not_too_long(self) -> Self:
        if len(self.criteria) > limits.MAX_CRITERIA:
            raise _Invalid(f"A checklist can have at most {limits.MAX_CRITERIA} criteria.")
        return self


def checklist_from(document: dict[str, Any], line_of: LineFinder = lambda place, near: None) -> Checklist:
    """Check a checklist given as plain values."""
    try:
        top = _validated(_Checklist, document)
    except _Invalid as error:
        raise BadFile([Problem(line_of(None, error.near), str(error))]) from None
    usual_scale = _as_scale(top.scale) or DEFAULT_SCALE
    criteria: dict[str, CriterionSpec] = {}
    problems = []
    for place, table in enumerate(top.criteria):
        try:
            criterion = _validated(_Criterion, table).spec(usual_scale)
            if criteria.setdefault(criterion.code.casefold(), criterion) is not criterion:
                raise _Invalid(f"The code “{criterion.code}” is used twice. Each criterion needs its own.", "code")
        except _Invalid as error:
            problems.append(Problem(line_of(place, error.near), str(error)))
    if problems:
        raise BadFile(problems)
    return Checklist(top.name, tuple(criteria.values()), top.description, tuple(top.sources))


def criterion_from(table: dict[str, Any]) -> CriterionSpec:
    """Check one criterion given as plain values."""
    try:
        return _validated(_Criterion, table).spec(DEFAULT_SCALE)
    except _Invalid as error:
        raise Refused(str(error)) from None


_SomeTable = TypeVar("_SomeTable", bound=_Table)


def _validated(kind: type[_SomeTable], values: object) -> _SomeTable:
    try:
        return kind.model_validate(values)
    except ValidationError as errors:
        # A misspelt key explains the missing one.
        first = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _in_our_words(first, kind) from None


def _in_our_words(error: ErrorDetails, outermost: type[_Table]) -> _Invalid:
    path, value = error["loc"], error["input"]
    table = _Label if "scale" in path[:-1] else outermost
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    match error["type"]:
        case "value_error":
            ours: _Invalid = error["ctx"]["error"]
            return ours
        case "extra_forbidden":
            return _Invalid(f"“{key}” is not a key of {table.what}. Allowed: {', '.join(table.model_fields)}.", key)
        case "missing":
            return _Invalid(f"“{key}” is missing from {table.what}.")
        case "model_type":
            keys = " and ".join(table.required())
            return _Invalid(f"{value!r} cannot be {table.what}: it must be a table with {keys}.", str(value))
        case "string_type" if isinstance(path[-1], int):
            return _Invalid(f"“{key}” holds {value!r}, but must be a list of texts in quotes.", key)
    return _Invalid(f"“{key}” is {value!r}, but must be {_TYPE_NAMES.get(error['type'], 'something else')}.", key)
