"""Counts by criterion and group: all that a baseline or a trend needs of a survey."""

from dataclasses import dataclass

from surveyapp.stats import by_answer
from surveyapp.stats.report import Report


@dataclass(frozen=True)
class CountRow:
    criterion: str
    group: str
    applicable: int
    flawed: int
    underspecified: int


@dataclass(frozen=True)
class Counts:
    by: str  # the name of the group column
    rows: tuple[CountRow, ...]

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(row.group for row in self.rows))

    @property
    def can_pool(self) -> bool:
        """Whether the groups hold different papers, so that their counts can be added up."""
        return self.by not in ("tag", "version")


def counts_of(report: Report) -> Counts:
    rows = (
        CountRow(criterion.code, count.group, count.applicable, count.flawed, count.underspecified)
        for criterion in report.criteria
        for count in criterion.counts
    )
    if by_answer.code_of(report.group_by):  # the format has two free columns, and only groups of tags may overlap
        return Counts("tag" if report.overlapping else "group", tuple(rows))
    return Counts(report.group_by, tuple(rows))
