"""What a checklist is. `formats.checklist_toml` reads and writes one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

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
class Label:
    label: str
    name: str
    counts_as: CountsAs


Scale = tuple[Label, ...]

DEFAULT_SCALE: Scale = (
    Label("correct", "Correct", CountsAs.CORRECT),
    Label("flawed", "Flawed", CountsAs.FLAWED),
    Label("underspecified", "Underspecified", CountsAs.UNDERSPECIFIED),
    Label("n/a", "N/A", CountsAs.NOT_APPLICABLE),
)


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
    scale: Scale = DEFAULT_SCALE  # always filled in, also where the file leaves it to the checklist


@dataclass(frozen=True)
class Checklist:
    name: str
    criteria: tuple[CriterionSpec, ...]
    description: str = ""
    sources: tuple[str, ...] = ()

    @property
    def usual_scale(self) -> Scale:
        """The scale that most criteria have."""
        scales = Counter(criterion.scale for criterion in self.criteria)
        return scales.most_common(1)[0][0] if scales else DEFAULT_SCALE
