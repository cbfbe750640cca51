"""What all exports share: which papers they may hold, and their ratings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, NamedTuple

from django.db.models import Q, QuerySet

from surveyapp import access
from surveyapp.checklist.types import CountsAs
from surveyapp.formats.package import Field
from surveyapp.models import Criterion, Membership, Paper
from surveyapp.queries.outcomes.alike import LABELS, grouped_outcomes

_BATCH = 2_500  # PostgreSQL may scan all verdicts for each batch, so there should be few


@dataclass
class Export:
    write: Callable[[IO[bytes]], None]
    papers: int
    report: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # the page asks for a confirmation of these


class Pair(NamedTuple):
    first: str
    second: str
    final: str


class FinishedPaper(NamedTuple):
    year: int | None
    venue: str
    submission_id: str
    pairs: list[Pair]  # in the order of the checklist
    finals: list[CountsAs]


@dataclass
class Scope:
    member: Membership
    year: int | None = None
    venue: str = ""
    progress: Callable[[int, str], None] = lambda percent, step: None

    @cached_property
    def criteria(self) -> list[Criterion]:
        return list(Criterion.objects.active().filter(survey_id=self.member.survey_id))

    def narrowed(self, papers: QuerySet[Paper]) -> QuerySet[Paper]:
        year = Q() if self.year is None else Q(year=self.year)
        return papers.filter(year, Q(venue__iexact=self.venue) if self.venue else Q())

    def counted(self) -> QuerySet[Paper]:
        """As in the results, a paper counts in its submitted version."""
        return self.narrowed(access.result_papers(self.member).filter(follows=None))

    def awaiting_recheck(self) -> QuerySet[Paper]:
        """Finished papers, which the results count in part. An export of whole papers must wait for them."""
        return self.counted().filter(in_results=True).exclude(state=Paper.State.FINAL)

    def batches(self, ids: Sequence[int], step: str, start: int, end: int) -> Iterator[Sequence[int]]:
        """Between two batches no query is open, so progress can be written."""
        for at in range(0, len(ids), _BATCH):
            self.progress(start + (end - start) * at // len(ids), step)
            yield ids[at : at + _BATCH]

    def pairs(self) -> dict[int, list[Pair | None]]:
        """Each counted paper's outcomes, in the order of the checklist. Papers share their few distinct pairs."""
        self.progress(5, "Reading the outcomes")
        places = {each.pk: at for at, each in enumerate(self.criteria)}
        papers = self.counted().order_by("pk").values_list("pk", flat=True)
        pairs: dict[int, list[Pair | None]] = {pk: [None] * len(places) for pk in papers}
        for (criterion, *labels), ids in grouped_outcomes(self.member, self.criteria, *LABELS):
            at, pair = places[criterion], Pair(*labels)
            for pk in pairs.keys() & map(int, ids.split(",")):
                pairs[pk][at] = pair
        return pairs

    def finished(self) -> list[FinishedPaper]:
        """Papers with a final label for every criterion."""
        found, finished = self.pairs(), []
        counts_as = [{label.label: label.counts_as for label in each.scale} for each in self.criteria]
        for pk, *about in self.counted().order_by("pk").values_list("pk", "year", "venue", "submission_id"):
            pairs = [pair for pair in found.get(pk, ()) if pair and pair.final]
            if pairs and len(pairs) == len(self.criteria):
                finals = [scale[each.final] for scale, each in zip(counts_as, pairs, strict=True)]
                finished.append(FinishedPaper._make([*about, pairs, finals]))
        return finished

    def criterion_fields(self) -> list[Field]:
        return [
            Field(each.code, each.name, allowed=tuple(label.label for label in each.scale)) for each in self.criteria
        ]

    def left_out(self, pending: int = 0) -> list[str]:
        """What a reader must know to read an export rightly."""
        conflicts = access.left_out_count(self.member)
        rechecks = min(self.awaiting_recheck().count(), pending) if pending else 0
        notes = [
            (self.member.survey.synthetic, "This is synthetic data: the papers and verdicts are made up."),
            (pending - rechecks, f"Papers left out because they are not finished: {pending - rechecks:,}."),
            (rechecks, f"Papers left out because they await a recheck: {rechecks:,}."),
            (conflicts, f"Papers left out because of the exporting chair’s conflicts: {conflicts:,}."),
            (self.year is not None or self.venue, "Only papers of a chosen year or venue are included."),
        ]
        return [text for applies, text in notes if applies]


def rating_rows(names: Sequence[str], pairs: Sequence[Pair | None]) -> Iterator[list[str]]:
    """A paper's rows of the ratings format, from `reviewer` on. An import of them gives the same outcomes."""
    first, second, final = zip(*(pair or ("", "", "") for pair in pairs), strict=True)
    reviewed = all(pair.first for pair in pairs if pair)
    if reviewed:
        yield [names[0], *first]
        yield [names[1], *second]
    if not reviewed or all(pairs):  # reviews with a gap are drafts, and drafts have no final labels
        yield ["final", *final]
