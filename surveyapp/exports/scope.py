"""What all exports share: which papers they may hold, and their ratings."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any, NamedTuple

from django.db.models import Q, QuerySet

from surveyapp import access
from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.types import Checklist, CountsAs
from surveyapp.errors import Refused
from surveyapp.exports.dictionary import criterion_field
from surveyapp.formats.package import Field
from surveyapp.models import Criterion, Membership, Outcome, Paper
from surveyapp.queries.outcomes.alike import LABELS, grouped_outcomes
from surveyapp.text import plural

_BATCH = 2_500  # PostgreSQL may scan all verdicts for each batch, so there should be few


@dataclass
class Export:
    write: Callable[[IO[bytes]], None]
    papers: int
    report: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)  # the page asks for a confirmation of these


class Pair(NamedTuple):
    """One outcome's answers. A seat's is empty if nobody held it, or its reviewer was not asked."""

    first: str
    second: str
    final: str
    has_gate: bool = False
    not_asked: bool = False  # its gate ended closed

    def of_seat(self, seat: int) -> str:
        return self.second if seat else self.first

    @property
    def is_decided(self) -> bool:
        return bool(self.final) or self.not_asked


class FinishedPaper(NamedTuple):
    year: int | None
    venue: str
    submission_id: str
    pairs: list[Pair]  # in the order of the checklist
    finals: list[CountsAs | None]  # None for a question, and for what was not asked
    id: int = 0


@dataclass(frozen=True)
class Reading:
    """How many of an export's papers had two reviewers, one, or only final answers from a file."""

    twice: int
    once: int
    final_only: int

    @classmethod
    def of(cls, papers: Iterable[Sequence[Pair | None]]) -> "Reading":
        readers = Counter(len(_seats(pairs)) for pairs in papers)
        return cls(readers[2], readers[1], readers[0])

    def __str__(self) -> str:
        papers = plural(self.twice + self.once + self.final_only, "paper")
        once = f" Read by a single reviewer: {self.once:,}." if self.once else ""
        final_only = f" With final answers only: {self.final_only:,}." if self.final_only else ""
        return f"Read twice: {self.twice:,} of {papers}.{once}{final_only}"

    def report(self) -> dict[str, Any]:
        return {"read_twice": self.twice, "read_once": self.once, "reading": str(self)}


@dataclass
class Scope:
    member: Membership
    year: int | None = None
    venue: str = ""
    progress: Callable[[int, str], None] = lambda percent, step: None

    @cached_property
    def criteria(self) -> list[Criterion]:
        return list(Criterion.objects.active().filter(survey_id=self.member.survey_id))

    @property
    def has_verdicts(self) -> bool:
        return any(each.answers.is_verdict for each in self.criteria)

    def require_verdicts(self) -> None:
        if not self.has_verdicts:
            raise Refused(
                "This export counts flaws, and the checklist has only questions. Choose one that holds their answers."
            )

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
        for (criterion, first, second, final, how), ids in grouped_outcomes(self.member, self.criteria, *LABELS, "how"):
            at = places[criterion]
            pair = Pair(first, second, final, bool(self.criteria[at].asked_if), how == Outcome.How.NOT_ASKED)
            for pk in pairs.keys() & map(int, ids.split(",")):
                pairs[pk][at] = pair
        return pairs

    def finished(self) -> list[FinishedPaper]:
        """Papers with a final answer to every criterion that is asked."""
        found, finished = self.pairs(), []
        counts_as = [{label.label: label.counts_as for label in each.scale} for each in self.criteria]
        for pk, *about in self.counted().order_by("pk").values_list("pk", "year", "venue", "submission_id"):
            pairs = [pair for pair in found.get(pk, ()) if pair and pair.is_decided]
            if pairs and len(pairs) == len(self.criteria):
                finals = [scale.get(each.final) for scale, each in zip(counts_as, pairs, strict=True)]
                finished.append(FinishedPaper._make([*about, pairs, finals, pk]))
        return finished

    def criterion_fields(self) -> list[Field]:
        return [criterion_field(each.spec()) for each in self.criteria]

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


def format_version(checklist: Checklist, reading: Reading) -> int:
    """Release 1.0.0 reads version 1, so a survey that it could have run keeps that."""
    has_more = any(each.asked_if or not kind_of(each).is_verdict for each in checklist.criteria)
    return 2 if has_more or reading.once else 1


def rating_rows(names: Sequence[str], pairs: Sequence[Pair | None]) -> Iterator[list[str]]:
    """A paper's rows of the ratings format, from `reviewer` on. An import of them gives the same outcomes."""
    final = [pair.final if pair else "" for pair in pairs]
    given = {seat: [pair.of_seat(seat) if pair else "" for pair in pairs] for seat in _seats(pairs)}
    for seat, answers in given.items():
        yield [names[seat], *answers]
    is_single_and_final = list(given.values()) == [final]
    # Reviews with a gap are drafts, and drafts have no final labels.
    if not given or (all(pairs) and not is_single_and_final):
        yield ["final", *final]


def _seats(pairs: Sequence[Pair | None]) -> list[int]:
    """The seats, from 0, that have a whole review. Only a gate excuses a missing answer."""
    revealed = {pair for pair in pairs if pair}  # most are alike
    return [
        seat
        for seat in (0, 1)
        if any(pair.of_seat(seat) for pair in revealed)
        and all(pair.of_seat(seat) or pair.has_gate for pair in revealed)
    ]
