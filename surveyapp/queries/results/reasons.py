"""All that was written about one criterion of the finished papers: final reasons, notes and quotes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from surveyapp import access
from surveyapp.checklist.kinds import Kind
from surveyapp.checklist.types import Answer
from surveyapp.evidence.items import Evidence
from surveyapp.models import Criterion, Outcome
from surveyapp.paper.matching import fold
from surveyapp.queries.papers.listing import MOST_WORDS
from surveyapp.queries.results.live import Results
from surveyapp.reports import grid
from surveyapp.reports.grid import Cell, Grid
from surveyapp.stats import selection
from surveyapp.stats.data import PaperFacts
from surveyapp.stats.selection import View

_SEATS = ("first", "second")
_OF_A_VERDICT = ("review__reviewer__name", "label", "note", "evidence")


@dataclass(frozen=True)
class Remark:
    """One reviewer's revealed verdict."""

    reviewer: str
    answer: Answer
    note: str
    evidence: Evidence


@dataclass(frozen=True)
class PaperReasons:
    paper: PaperFacts
    final: Answer
    categories: list[str]
    how: str
    reason: str
    seats: list[Remark | None]

    @property
    def remarks(self) -> list[Remark]:
        return [remark for remark in self.seats if remark]

    @property
    def written(self) -> list[str]:
        texts = [self.reason]
        for remark in self.remarks:
            texts += [remark.note, *(item.get("text", "") for item in remark.evidence)]
        return [text for text in texts if text]


def reasons_of(results: Results, view: View, criterion: Criterion) -> list[PaperReasons]:
    """For the papers that the view counts, by title. Those on which nobody wrote anything come last."""
    papers = {paper.id: paper for paper in selection.counted(results.data, view).papers}
    outcomes = access.result_outcomes(results.member, [criterion]).settled()
    fields = [f"{seat}_verdict__{field}" for seat in _SEATS for field in _OF_A_VERDICT]
    kind = criterion.answers

    def remark(reviewer: str, label: str | None, note: str, evidence: Evidence) -> Remark | None:
        return Remark(reviewer, kind.show(label), note, evidence) if label else None

    found = []
    for paper_id, final, how, reason, *sides in outcomes.values_list("paper", "final_label", "how", "reason", *fields):
        if paper := papers.get(paper_id):
            seats = [remark(*sides[: len(_OF_A_VERDICT)]), remark(*sides[len(_OF_A_VERDICT) :])]
            reached = Outcome.How(how).label
            found.append(PaperReasons(paper, kind.show(final), kind.categories_of(final), reached, reason, seats))
    return sorted(found, key=lambda each: (not each.written, each.paper.title.casefold(), each.paper.id))


def matching(found: Sequence[PaperReasons], search: str = "", label: str = "") -> list[PaperReasons]:
    """Those with this final label that have every word somewhere, whatever its case and accents."""
    words = fold(search).split()[:MOST_WORDS]

    def has_words(each: PaperReasons) -> bool:
        text = fold("\n".join([each.paper.title, each.final.name, *each.written]))
        return all(word in text for word in words)

    return [each for each in found if (not label or label in each.categories) and (not words or has_words(each))]


def labels_of(kind: Kind) -> list[Answer]:
    """What final answers are counted under: the labels, or the options and all write-ins."""
    offered = {answer.label: answer for answer in kind.offered}
    return [offered.get(label, Answer(label, label, None)) for label in kind.categories]


def label_counts(criterion: Criterion, found: Sequence[PaperReasons]) -> list[tuple[Answer, int]]:
    counts = Counter(category for each in found for category in each.categories)
    return [(answer, counts[answer.label]) for answer in labels_of(criterion.answers)]


def as_table(criterion: Criterion, found: Sequence[PaperReasons]) -> Grid:
    def cells(each: PaperReasons) -> Iterator[Cell]:
        paper = each.paper
        texts = [paper.title, str(paper.year or ""), paper.venue, each.final.name, each.how, each.reason]
        for remark in each.seats:
            if remark:
                texts += [remark.reviewer, remark.answer.name, remark.note, _evidence_text(remark.evidence)]
            else:
                texts += [""] * len(_OF_A_VERDICT)
        return map(grid.words, texts)

    titles = ["Paper", "Year", "Venue", "Final", "How it was reached", "Final reason"]
    titles += [f"{seat.capitalize()} {part}" for seat in _SEATS for part in ("reviewer", "answer", "note", "evidence")]
    title = f"Reasons, notes and quotes on {criterion.code}: {criterion.name}"
    rows = [list(cells(each)) for each in found]
    return Grid("reasons", title, list(map(grid.label, titles)), rows, notes=["Not anonymous."])


def _evidence_text(evidence: Evidence) -> str:
    return "\n".join(
        f"p. {item['page']}: {item['text']}" if item["kind"] == "quote" else item["text"] for item in evidence
    )
