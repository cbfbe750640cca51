"""What a checklist is. `formats.checklist_toml` reads and writes one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

FORMAT_VERSION = 2
# What `checks` may name. `evidence.checks.catalogue` has the calculators.
NUMBER_CHECKS = ("overhead", "points", "cost", "means", "paired-runs", "paired-summary", "detection", "outcomes")


class CountsAs(StrEnum):
    CORRECT = "correct"
    FLAWED = "flawed"
    UNDERSPECIFIED = "underspecified"
    NOT_APPLICABLE = "not_applicable"

    @property
    def affected(self) -> bool:
        return self in (CountsAs.FLAWED, CountsAs.UNDERSPECIFIED)

    @property
    def symbol(self) -> str:
        """The one symbol of this class, on pages and in figures."""
        return {"correct": "✓", "flawed": "✕", "underspecified": "?", "not_applicable": "–"}[self]


@dataclass(frozen=True)
class Answer:
    """An answer to a criterion of any kind: as it is stored, and as pages show it."""

    label: str
    name: str
    counts_as: CountsAs | None  # None for the answer to a question

    @property
    def affected(self) -> bool:
        return self.counts_as is not None and self.counts_as.affected


@dataclass(frozen=True)
class Label(Answer):
    counts_as: CountsAs


Scale = tuple[Label, ...]

DEFAULT_SCALE: Scale = (
    Label("correct", "Correct", CountsAs.CORRECT),
    Label("flawed", "Flawed", CountsAs.FLAWED),
    Label("underspecified", "Underspecified", CountsAs.UNDERSPECIFIED),
    Label("n/a", "N/A", CountsAs.NOT_APPLICABLE),
)


@dataclass(frozen=True)
class Gate:
    """A criterion is asked only if the earlier one with this code has one of these answers."""

    code: str
    answers: tuple[str, ...]


@dataclass(frozen=True)
class CriterionSpec:
    code: str
    name: str
    group: str = ""
    question: str = ""
    guidance: str = ""
    when: Mapping[str, str] = field(default_factory=dict)  # label -> when to choose it
    advice: str = ""
    high_impact: bool = False
    fix_first: bool = False
    requirements: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # the number checks that serve this criterion
    scale: Scale = DEFAULT_SCALE  # a verdict's, also where the file leaves it to the checklist; a question has none
    # From here on, the keys of format 2.
    kind: str = "verdict"  # `kinds.kind_of` gives what handles its answers
    options: tuple[str, ...] = ()
    other: bool = False
    adopted: Mapping[str, str] = field(default_factory=dict)  # write-in, in lower case -> the option it counts as
    ordered: bool = False
    unit: str = ""
    min: float | None = None
    max: float | None = None
    tolerance: float = 0
    asked_if: Gate | None = None
    examples: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.kind != "verdict":
            object.__setattr__(self, "scale", ())


FORMAT_2_KEYS = (
    *("kind", "options", "other", "adopted", "ordered", "unit", "min", "max", "tolerance", "asked_if", "examples"),
)


@dataclass(frozen=True)
class Score:
    """The share of these criteria that count as correct, among those that are asked and applicable."""

    name: str
    criteria: tuple[str, ...]


@dataclass(frozen=True)
class Checklist:
    name: str
    criteria: tuple[CriterionSpec, ...]
    description: str = ""
    sources: tuple[str, ...] = ()
    scores: tuple[Score, ...] = ()

    @property
    def usual_scale(self) -> Scale:
        """The scale that most verdicts have."""
        scales = Counter(criterion.scale for criterion in self.criteria if criterion.scale)
        return scales.most_common(1)[0][0] if scales else DEFAULT_SCALE
