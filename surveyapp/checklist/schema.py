"""The keys of a checklist and their types, with pydantic’s complaints in our own words."""

import re
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from surveyapp.checklist import limits
from surveyapp.checklist.kinds import KINDS, OTHER, kind_of
from surveyapp.checklist.types import (
    DEFAULT_SCALE,
    FORMAT_VERSION,
    NUMBER_CHECKS,
    CountsAs,
    CriterionSpec,
    Gate,
    Label,
    Scale,
    Score,
)
from surveyapp.text import tidy

_TYPE_NAMES = {
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a finite number",
}


class Invalid(ValueError):
    """`near` is the key or value to look for when pointing at a line."""

    def __init__(self, message: str, near: str = "") -> None:
        super().__init__(message)
        self.near = near


def _storable(value: object, info: ValidationInfo) -> object:
    key = info.field_name or ""
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise Invalid(f"“{key}” holds a NUL or a broken character. Remove it.", key)
    if isinstance(value, str) and len(value) > limits.MAX_TEXT:
        raise Invalid(f"“{key}” has {len(value):,} characters. Use at most {limits.MAX_TEXT:,}.", key)
    return value


def _as_a_browser_sends_it(text: str) -> str:
    """So that saving an untouched form changes nothing."""
    return re.sub(r"\r\n?", "\n", text).strip()


_Text = Annotated[str, BeforeValidator(_storable), AfterValidator(_as_a_browser_sends_it)]
_Line = Annotated[str, BeforeValidator(_storable), AfterValidator(lambda text: " ".join(text.split()))]
_Lines = Annotated[list[_Line], AfterValidator(lambda lines: [line for line in lines if line])]


class _Table(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    what: ClassVar[str]

    @classmethod
    def required(cls) -> list[str]:
        return [field.alias or key for key, field in cls.model_fields.items() if field.is_required()]

    @classmethod
    def allowed(cls) -> list[str]:
        return [field.alias or key for key, field in cls.model_fields.items()]

    @field_validator("*")
    @classmethod
    def _is_filled_in(cls, value: object, info: ValidationInfo) -> object:
        if value == "" and info.field_name in cls.required():
            raise Invalid(f"“{info.field_name}” is missing from {cls.what}.")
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
            raise Invalid(f"A label cannot count as “{self.counts_as}”. Allowed: {allowed}.", self.counts_as)
        if len(self.label) > limits.MAX_LABEL or not self.label.isprintable():
            rule = f"must be one line of at most {limits.MAX_LABEL} characters"
            raise Invalid(f"The label “{self.label}” {rule}.", self.label)
        return self


def _checked_scale(rows: list[_Label]) -> list[_Label]:
    seen = set()
    for text in (row.label for row in rows):
        if text.casefold() in seen:
            raise Invalid(f"The label “{text}” is in the scale twice. Labels must differ in more than case.", text)
        seen.add(text.casefold())
    if not 2 <= len(rows) <= limits.MAX_LABELS:
        raise Invalid(f"A scale needs 2 to {limits.MAX_LABELS} labels; this one has {len(rows)}.", "scale")
    return rows


_Scale = Annotated[list[_Label], AfterValidator(_checked_scale)]


def _as_scale(rows: list[_Label]) -> Scale:
    return tuple(Label(row.label, row.name or row.label, CountsAs(row.counts_as)) for row in rows)


class _Gate(_Table):
    what = "“asked_if”"
    code: _Text
    answers: _Lines = Field(alias="is")


class _Score(_Table):
    what = "a score"
    name: _Line
    criteria: _Lines


class CriterionTable(_Table):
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
    kind: _Text = "verdict"
    options: _Lines = []
    other: bool = False
    adopted: dict[_Line, _Line] = {}
    ordered: bool = False
    unit: _Line = ""
    min: float | None = None
    max: float | None = None
    tolerance: float = 0
    asked_if: _Gate | None = None
    examples: _Lines = []

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        code = self.code
        if not re.fullmatch(rf"\w[\w .-]{{0,{limits.MAX_CODE - 1}}}", code):
            allowed = f"up to {limits.MAX_CODE} letters, digits, spaces, dots, hyphens and underscores"
            raise Invalid(f"“{code}” cannot be a code. Allowed: {allowed}.", "code")
        if code.casefold() in limits.RESERVED_CODES:
            columns = ", ".join(limits.RESERVED_CODES)
            raise Invalid(f"“{code}” cannot be a code: ratings files use {columns} as columns.", "code")
        if len(self.cues) > limits.MAX_CUES or any(len(cue) > limits.MAX_CUE for cue in self.cues):
            most = f"at most {limits.MAX_CUES} cues, each of at most {limits.MAX_CUE} characters"
            raise Invalid(f"{code} can have {most}.", "cues")
        if unknown := [name for name in self.checks if name not in NUMBER_CHECKS]:
            raise Invalid(f"“{unknown[0]}” is not a number check. Allowed: {', '.join(NUMBER_CHECKS)}.", "checks")
        if len(self.examples) > limits.MAX_EXAMPLES:
            raise Invalid(f"{code} can have at most {limits.MAX_EXAMPLES} examples.", "examples")
        if self.asked_if and not self.asked_if.answers:
            raise Invalid(f"“asked_if” of {code} needs at least one answer in “is”.", "asked_if")
        return self

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.kind not in KINDS:
            raise Invalid(f"“{self.kind}” is not a kind of criterion. Allowed: {', '.join(KINDS)}.", "kind")
        for key, value in self:
            owners = [name for name, kind in KINDS.items() if key in kind.keys]
            if owners and self.kind not in owners and value != type(self).model_fields[key].default:
                raise Invalid(f"{self.code} is of the kind {self.kind}. “{key}” is only for: {', '.join(owners)}.", key)
        if "options" in KINDS[self.kind].keys:
            self._check_options()
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Invalid(f"“min” of {self.code} is above its “max”.", "min")
        if self.tolerance < 0:
            raise Invalid(f"“tolerance” of {self.code} cannot be negative.", "tolerance")
        if len(self.unit) > limits.MAX_LABEL:
            raise Invalid(f"The unit of {self.code} can have at most {limits.MAX_LABEL} characters.", "unit")
        return self

    def _check_options(self) -> None:
        self.options = [tidy(option) for option in self.options]
        fewest = 1 if self.other else 2
        if not fewest <= len(self.options) <= limits.MAX_OPTIONS:
            count = f"{fewest} to {limits.MAX_OPTIONS} options; it has {len(self.options)}"
            raise Invalid(f"{self.code} needs {count}.", "options")
        seen = set()
        for option in self.options:
            if not 0 < len(option) <= limits.MAX_OPTION:
                raise Invalid(f"An option of {self.code} needs 1 to {limits.MAX_OPTION} characters.", option)
            if option.casefold() in seen:
                raise Invalid(f"{self.code} has the option “{option}” twice.", option)
            if (
                re.match(rf"{OTHER}\s*:", option, re.IGNORECASE)
                or option == OTHER
                or (self.other and option.casefold() == OTHER)
            ):
                raise Invalid(f"“{option}” cannot be an option: it marks a write-in. Allow write-ins instead.", option)
            if self.kind == "choices" and ";" in option:
                raise Invalid(f"“{option}” cannot be one of several choices: a semicolon separates them.", option)
            seen.add(option.casefold())
        if unknown := [option for option in self.adopted.values() if option not in self.options]:
            raise Invalid(f"“adopted” of {self.code} names “{unknown[0]}”, which is not among its options.", "adopted")

    def spec(self, usual_scale: Scale) -> CriterionSpec:
        values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in self}
        values["scale"] = _as_scale(self.scale) or usual_scale
        values["adopted"] = {tidy(written).casefold(): option for written, option in self.adopted.items()}
        values["asked_if"] = self.asked_if and Gate(self.asked_if.code, tuple(self.asked_if.answers))
        criterion = CriterionSpec(**values)
        return replace(criterion, when=self._when(kind_of(criterion).categories))

    def _when(self, labels: list[str]) -> dict[str, str]:
        for label, text in self.when.items():
            if label not in labels or not isinstance(text, str):
                allowed = f"a text for each of {', '.join(labels)}"
                raise Invalid(f"“when” of {self.code} has “{label}”. Allowed: {allowed}.", label)
        texts = {label: _as_a_browser_sends_it(str(self.when.get(label, ""))) for label in labels}
        return {label: text for label, text in texts.items() if text}


class ChecklistTable(_Table):
    what = "the checklist"
    format_version: int = FORMAT_VERSION
    name: _Text
    description: _Text = ""
    sources: _Lines = []
    scale: _Scale = []
    scores: list[_Score] = []
    criteria: list[object]  # checked one by one, so that every faulty one is named

    @model_validator(mode="before")
    @classmethod
    def _is_of_a_known_version(cls, document: dict[str, Any]) -> dict[str, Any]:
        if isinstance(version := document.get("format_version"), int) and version > FORMAT_VERSION:
            raise Invalid("This checklist comes from a newer release. Upgrade to read it.", "format_version")
        return document

    @model_validator(mode="after")
    def _is_not_too_long(self) -> Self:
        if len(self.criteria) > limits.MAX_CRITERIA:
            raise Invalid(f"A checklist can have at most {limits.MAX_CRITERIA} criteria.")
        if len(self.scores) > limits.MAX_SCORES:
            raise Invalid(f"A checklist can have at most {limits.MAX_SCORES} scores.", "scores")
        return self

    def usual_scale(self) -> Scale:
        return _as_scale(self.scale) or DEFAULT_SCALE

    def score_specs(self) -> tuple[Score, ...]:
        return tuple(Score(score.name, tuple(dict.fromkeys(score.criteria))) for score in self.scores)


_NESTED: dict[int | str, type[_Table]] = {"scale": _Label, "asked_if": _Gate, "scores": _Score}
_SomeTable = TypeVar("_SomeTable", bound=_Table)


def validated(kind: type[_SomeTable], values: object) -> _SomeTable:
    try:
        return kind.model_validate(values)
    except ValidationError as errors:
        # A misspelt key explains the missing one.
        first = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _in_our_words(first, kind) from None


def _in_our_words(error: ErrorDetails, outermost: type[_Table]) -> Invalid:
    path, value = error["loc"], error["input"]
    holders = path if error["type"] == "model_type" else path[:-1]
    table = next((_NESTED[step] for step in holders if step in _NESTED), outermost)
    key = next((step for step in reversed(path) if isinstance(step, str)), "")
    match error["type"]:
        case "value_error":
            ours: Invalid = error["ctx"]["error"]
            return ours
        case "extra_forbidden":
            return Invalid(f"“{key}” is not a key of {table.what}. Allowed: {', '.join(table.allowed())}.", key)
        case "missing":
            return Invalid(f"“{key}” is missing from {table.what}.")
        case "model_type":
            keys = " and ".join(table.required())
            return Invalid(f"{value!r} cannot be {table.what}: it must be a table with {keys}.", str(value))
        case "string_type" if isinstance(path[-1], int):
            return Invalid(f"“{key}” holds {value!r}, but must be a list of texts in quotes.", key)
    return Invalid(f"“{key}” is {value!r}, but must be {_TYPE_NAMES.get(error['type'], 'something else')}.", key)
