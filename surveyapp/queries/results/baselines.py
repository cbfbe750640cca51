"""The counts that a survey can be compared with."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from surveyapp import paths
from surveyapp.checklist.types import CriterionSpec
from surveyapp.formats import checklist_toml
from surveyapp.formats.counts import read_counts
from surveyapp.models import Survey
from surveyapp.paper.matching import title_key
from surveyapp.stats.counts import Counts


@dataclass(frozen=True)
class NamedCounts:
    id: int | None  # None for the built-in baseline
    name: str
    counts: Counts


@dataclass(frozen=True)
class BaselineChoice:
    """One group of a baseline, or with `group` None all of them added up."""

    key: str
    name: str
    source: NamedCounts
    group: str | None


@cache
def published() -> NamedCounts:
    """Table III of van der Kouwe et al., "SoK: Benchmarking Flaws in Systems Security"."""
    counts = read_counts((paths.FIXTURES / "baselines" / "published-counts.csv").read_bytes())
    return NamedCounts(None, "Security papers (van der Kouwe et al.)", counts)


@cache
def _its_criteria() -> Sequence[CriterionSpec]:
    return checklist_toml.built_in("benchmarking-flaws").criteria


def published_for(criteria: Sequence[CriterionSpec]) -> list[NamedCounts]:
    """The built-in baseline, if these are its criteria. Other checklists have a C1 too, which means something else."""
    theirs = {each.code: title_key(each.name) for each in _its_criteria()}
    same_name = [theirs[each.code] == title_key(each.name) for each in criteria if each.code in theirs]
    return [published()] if len(same_name) == len(theirs) or 2 * sum(same_name) > len(same_name) else []


def uploaded(survey: Survey) -> list[NamedCounts]:
    return [NamedCounts(row.pk, row.name, read_counts(row.counts.encode())) for row in survey.baselines.all()]


def baseline_choices(survey: Survey, criteria: Sequence[CriterionSpec]) -> list[BaselineChoice]:
    """A baseline's first choice has its id as the key."""
    choices = []
    for source in published_for(criteria) + uploaded(survey):
        groups: list[str | None] = [*source.counts.groups] if len(source.counts.groups) > 1 else []
        for at, group in enumerate([None, *groups] if source.counts.can_pool or not groups else groups):
            key = f"{source.id or 'published'}{f'.{at}' if at else ''}"
            part = group or (f"all {source.counts.by}s" if groups else "")
            choices.append(BaselineChoice(key, f"{source.name}, {part}" if part else source.name, source, group))
    return choices
