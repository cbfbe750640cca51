"""All that one chair may see. Verdicts are reached through outcomes only, so none is unrevealed."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial

from django.db.models import Max, Q, TextField
from django.db.models.functions import Cast, Length
from django.db.models.lookups import GreaterThan

from surveyapp import access
from surveyapp.exports import dictionary
from surveyapp.exports.scope import Export, Reading, Scope, format_version, rating_rows
from surveyapp.formats.checklist_toml import write_checklist
from surveyapp.formats.package import Package, Resource, write_workbook, write_zip
from surveyapp.formats.ratings.mapping import FINAL, reviewer_name
from surveyapp.formats.sheets import Cell
from surveyapp.models import Conflict, Outcome, Review, Tag, Wording
from surveyapp.models.reviews import ReviewQuerySet
from surveyapp.queries.checklists.current import checklist_of

Rows = Iterator[list[Cell]]

_PAPER_COLUMNS = (
    *("id", "title", "authors", "year", "venue", "doi", "url", "abstract", "submission_id", "decision", "status"),
    *("exclusion_reason", "state", "arbiter", "follows", "seats"),
)
_OUTCOME_COLUMNS = (
    *("pk", "paper", "criterion", "revision"),
    *("first_verdict__review", "first_label", "first_verdict__note"),
    *("second_verdict__review", "second_label", "second_verdict__note"),
    *("final_label", "how", "proposed_label", "reason"),
)

_ABOUT = """\
**Confidential.** This says which paper has which flaw, and who said so. To publish, use the counts or the anonymized
export.

It holds {papers:,} papers, and all that the exporting chair may see of them. It holds no unrevealed verdict and no PDF,
so it is not a backup. The tables join on `paper`, `outcome` and members' names. Times are in UTC.

`ratings` has the papers that are revealed. {reading}

{notes}
"""


def full(scope: Scope, xlsx: bool) -> Export:
    tables, survey, notes = _Tables(scope), scope.member.survey, scope.left_out()
    ratings = [*dictionary.RATINGS, *scope.criterion_fields()]
    resources = [Resource("ratings", dictionary.ABOUT_RATINGS, ratings, tables.ratings())]
    resources += [Resource(name, *described, getattr(tables, name)()) for name, described in dictionary.TABLES.items()]
    checklist, reading = checklist_of(survey), Reading.of(tables.pairs.values())
    about = _ABOUT.format(papers=len(tables.ids), reading=reading, notes="\n".join(notes))
    files = {"checklist.toml": write_checklist(checklist)}
    version = format_version(checklist, reading)
    package = Package(f"{survey.slug.lower()}-full", survey.name, about, resources, files, version)
    write = partial(write_workbook if xlsx else write_zip, package=package)
    return Export(write, len(tables.ids), {"notes": notes, **reading.report()})


def _time(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC).isoformat()[:19]}Z" if moment else None


def _has_evidence(verdict: str) -> Q:
    """By the length of its JSON, which is quicker than looking into it."""
    return Q(GreaterThan(Length(Cast(f"{verdict}__evidence", TextField())), len("[]")))


class _Reviewers(dict[int | None, str]):
    """Each review's reviewer by name."""

    def __init__(self, name: Callable[[int], str], reviews: ReviewQuerySet) -> None:
        super().__init__({None: ""} | {pk: name(reviewer) for pk, reviewer in reviews.values_list("pk", "reviewer")})
        self.name = name

    def __missing__(self, review_id: int) -> str:  # imported while this was written
        return self.name(Review.objects.get(pk=review_id).reviewer_id)


class _Tables:
    """Each method gives the rows of the table that `dictionary` describes under its name."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.member, self.survey = scope, scope.member, scope.member.survey
        self.visible = scope.narrowed(access.judged_papers(self.member)).order_by("pk")
        self.ids = list(self.visible.values_list("pk", flat=True))
        self.pairs = {pk: pairs for pk, pairs in scope.pairs().items() if any(pairs)}
        self.codes = dict(self.survey.criteria.values_list("pk", "code"))
        self.names: dict[int | None, str] = {None: ""}
        names = {pk: " ".join(name.split()) for pk, name in self.survey.members.values_list("pk", "name")}
        taken = Counter(name.casefold() for name in names.values())
        for pk, name in names.items():  # a name must tell one member, here and in an import
            self.names[pk] = f"{name} ({pk})" if taken[name.casefold()] > 1 or reviewer_name(name) == FINAL else name

    def name(self, member_id: int | None) -> str:
        return self.names.get(member_id, f"Member {member_id}")  # one who joined while this was written

    def ratings(self) -> Rows:
        for batch in self.scope.batches(list(self.pairs), "Writing the ratings", 10, 25):
            seats = self._reviewers(batch)
            for about in self.visible.filter(pk__in=batch).values_list("title", "year", "venue", "doi", "pk"):
                names = [self.name(reviewers.get(about[-1])) for reviewers in seats]
                for row in rating_rows(names, self.pairs[about[-1]]):
                    yield [*about, *row]

    def _reviewers(self, paper_ids: Sequence[int]) -> list[dict[int, int]]:
        """For each seat, by paper, who gave its latest revealed answer. If nobody has left, that is who holds it."""
        reviews = Review.objects.ever_seated().filter(paper__in=paper_ids)
        holders = list(reviews.values_list("paper", "seat", "reviewer"))
        left = set(reviews.ended().values_list("paper", flat=True))
        seats = self._last_to_answer(list(left))
        for paper_id, seat, reviewer in holders:
            if paper_id not in left:
                seats[Review.SEATS.index(seat)][paper_id] = reviewer
        return seats

    def _last_to_answer(self, paper_ids: Sequence[int]) -> list[dict[int, int]]:
        verdicts = ("first_verdict", "second_verdict")
        latest = {f"last_{each}": Max("pk", filter=Q((f"{each}__isnull", False))) for each in verdicts}
        rows = list(Outcome.objects.current().filter(paper__in=paper_ids).values("paper").annotate(**latest))
        answered = {each: Outcome.objects.filter(pk__in=[row[f"last_{each}"] for row in rows]) for each in verdicts}
        return [dict(answered[each].values_list("paper", f"{each}__review__reviewer")) for each in verdicts]

    def papers(self) -> Rows:
        for batch in self.scope.batches(self.ids, "Writing the papers", 25, 30):
            tags = defaultdict(list)
            for paper_id, name in Tag.objects.filter(paper__in=batch).values_list("paper", "name"):
                tags[paper_id].append(name)
            for paper in self.visible.filter(pk__in=batch).values_list(*_PAPER_COLUMNS, named=True).iterator():
                yield [
                    *(paper.title, "; ".join(paper.authors), paper.year, paper.venue, paper.doi, paper.url),
                    *(paper.abstract, paper.submission_id, paper.decision, "; ".join(tags[paper.id]), paper.status),
                    *(paper.exclusion_reason, paper.state, self.name(paper.arbiter), paper.follows, paper.id),
                    paper.seats,
                ]

    def reviews(self) -> Rows:
        for batch in self.scope.batches(self.ids, "Writing the reviews", 30, 35):
            rows = Review.objects.ever_seated().filter(paper__in=batch).order_by("paper", "seat", "pk")
            for paper, seat, reviewer, imported, saw_pointers, *times in rows.values_list(
                "paper", "seat", "reviewer", "imported", "saw_pointers", "submitted_at", "ended_at"
            ):
                yield [paper, seat, self.name(reviewer), imported, saw_pointers, *map(_time, times)]

    def outcomes(self) -> Rows:
        current = {each.pk for each in self.scope.criteria}
        for batch in self.scope.batches(self.ids, "Writing verdicts and notes", 35, 85):
            # Read apart, since two more joins and a time for each row would double the cost.
            replaced = Outcome.objects.filter(paper__in=batch, superseded_at__isnull=False)
            superseded = set(replaced.values_list("pk", flat=True))
            names = _Reviewers(self.name, Review.objects.filter(paper__in=batch))
            outcomes = access.outcomes_ever(self.member).filter(paper__in=batch).order_by("paper", "pk")
            rows = outcomes.values_list(*_OUTCOME_COLUMNS).iterator()
            for pk, paper, criterion, revision, first, label, note, second, *rest in rows:
                stands = criterion in current and pk not in superseded
                code = self.codes.get(criterion)
                yield [pk, paper, code, revision, stands, names[first], label, note, names[second], *rest]

    def evidence(self) -> Rows:
        quoted = _has_evidence("first_verdict") | _has_evidence("second_verdict")
        papers = set(access.outcomes_ever(self.member).filter(quoted).values_list("paper", flat=True))
        for batch in self.scope.batches([pk for pk in self.ids if pk in papers], "Writing the evidence", 85, 90):
            rows = access.outcomes_ever(self.member).filter(quoted, paper__in=batch).order_by("paper", "pk")
            for pk, paper, criterion, *by_seat in rows.values_list(
                "pk", "paper", "criterion", "first_verdict__evidence", "second_verdict__evidence"
            ).iterator():
                for seat, items in enumerate(by_seat, 1):
                    for item in items or ():
                        box = " ".join(map(str, item.get("box", ())))
                        described = [item["kind"], item.get("page"), item["text"], box, item.get("pdf", "")]
                        yield [pk, paper, self.codes.get(criterion), seat, *described]

    def calibration(self) -> Rows:
        for each in self.survey.calibrations.order_by("pk"):
            rows = access.calibration_verdicts(self.member, each).filter(review__paper__in=self.visible).order_by("pk")
            for paper, reviewer, criterion, revision, label, note, evidence in rows.values_list(
                "review__paper", "review__reviewer", "criterion", "revision", "label", "note", "evidence"
            ):
                quotes = "\n".join(item["text"] for item in evidence)
                yield [each.name, paper, self.name(reviewer), self.codes.get(criterion), revision, label, note, quotes]

    def history(self) -> Rows:
        self.scope.progress(90, "Writing the history")
        events = access.events(self.member).filter(Q(paper=None) | Q(paper__in=self.visible)).order_by("pk")
        columns = events.values_list("pk", "created_at", "actor", "subject", "text", "kind", "note", "paper", "outcome")
        last = 0
        while rows := list(columns.filter(pk__gt=last)[:5_000]):
            last = rows[-1][0]
            for _, time, actor, subject, text, kind, note, paper, outcome in rows:
                said = text.replace("{subject}", self.name(subject))
                yield [_time(time), self.name(actor), said, kind, note, paper, outcome]

    def members(self) -> Rows:
        for each in self.survey.members.order_by("pk"):
            yield [self.name(each.pk), each.email, each.role, _time(each.removed_at)]

    def conflicts(self) -> Rows:
        rows = Conflict.objects.filter(paper__in=self.visible).order_by("paper", "member")
        for paper, member in rows.values_list("paper", "member"):
            yield [paper, self.name(member)]

    def wordings(self) -> Rows:
        for each in Wording.objects.filter(criterion__survey=self.survey).order_by("criterion", "revision"):
            text = json.dumps(each.spec, ensure_ascii=False)
            yield [self.codes.get(each.criterion_id), each.revision, _time(each.replaced_at), text]
        for criterion in self.survey.criteria.exclude(retired_at=None):
            text = json.dumps(asdict(criterion.spec()), ensure_ascii=False)
            yield [criterion.code, criterion.revision, _time(criterion.retired_at), text]
