"""Works out what a ratings import would change, or why it cannot. Nothing here writes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from django.db.models import Exists, OuterRef, Q

from surveyapp import access
from surveyapp.actions.accounts.links import is_address
from surveyapp.actions.outcomes import revealing
from surveyapp.actions.outcomes.revealing import PlannedOutcome
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.ratings.messages import Place, shown
from surveyapp.imports.ratings.joining import Answers, RatedPaper
from surveyapp.imports.ratings.stored import Stored
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.queries.assignments import Seating

_MAX_NAME = 200
TOTALS = {
    "papers": "Papers in the file",
    "papers_added": "Papers added",
    "papers_unchanged": "Papers unchanged",
    "reviewers_added": "Reviewers added",
    "reviews_submitted": "Submitted reviews",
    "reviews_drafted": "Drafts",
    "verdicts": "Verdicts",
    "agreed": "Pairs agreed",
    "final_labels": "Other final labels",
    "disputes": "Disputes",
}
_WARNINGS = {
    "not included": "Papers that are excluded or still candidates, and count only once they are included: {}.",
    "notes": "Notes that are left out, because their verdict is already stored with another note or none: {}.",
    "reopened": "Final labels that are left out, because they were reopened or await a fresh review: {}.",
}


@dataclass(eq=False)
class Seat:
    """A review as the import leaves it. Dictionaries here and below are by criterion id."""

    review: Review  # unsaved if it is new
    labels: dict[int, str]
    new: dict[int, tuple[str, str]] = field(default_factory=dict)  # label and note
    filled: dict[int, str] = field(default_factory=dict)  # verdict id -> label, where only a note was stored
    complete: bool = False

    @property
    def changes(self) -> bool:
        return bool(self.new or self.filled or self.review.pk is None)


@dataclass
class PaperPlan:
    rated: RatedPaper
    seats: list[Seat] = field(default_factory=list)
    was_revealed: bool = False
    reveals: dict[int, PlannedOutcome] = field(default_factory=dict)
    settles: dict[int, tuple[str, str]] = field(default_factory=dict)  # outcome id -> final label and reason

    @property
    def changed_seats(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.changes]

    @property
    def changes(self) -> bool:
        return bool(self.rated.id is None or self.changed_seats or self.reveals or self.settles)


@dataclass
class Plan:
    criteria: Sequence[Criterion]
    papers: list[PaperPlan]
    new_members: list[Membership]
    warnings: list[str]
    reviewers: dict[str, Membership] = field(default_factory=dict)  # by casefolded name in the file

    def summary(self) -> dict[str, int]:
        seats = [seat for paper in self.papers for seat in paper.changed_seats]
        outcomes = Counter(planned.how for paper in self.papers for planned in paper.reveals.values())
        submitted = sum(seat.complete for seat in seats)
        return {
            "papers": len(self.papers),
            "papers_added": sum(paper.rated.id is None for paper in self.papers),
            "papers_unchanged": sum(not paper.changes for paper in self.papers),
            "reviewers_added": len(self.new_members),
            "reviews_submitted": submitted,
            "reviews_drafted": len(seats) - submitted,
            "verdicts": sum(len(seat.filled) + sum(bool(label) for label, _ in seat.new.values()) for seat in seats),
            "agreed": outcomes[Outcome.How.AGREED],
            "final_labels": outcomes[Outcome.How.IMPORTED] + sum(len(paper.settles) for paper in self.papers),
            "disputes": outcomes[PlannedOutcome.dispute().how],
        }

    def foreseen(self) -> dict[str, int]:
        """The summary for a preview. How a row compares with a stored review is secret until the reveal."""
        blind = any(
            criterion not in seat.new
            for paper in self.papers
            for seat in paper.seats
            for criterion in paper.reveals.keys() & seat.labels.keys()
        )
        hidden = ("agreed", "final_labels", "disputes") if blind else ()
        return {key: count for key, count in self.summary().items() if key not in hidden}


class _RowRefused(Exception):
    def __init__(self, place: Place, message: str) -> None:
        self.problem = place.problem(message)


def plan(member: Membership, rated: Iterable[RatedPaper], criteria: Sequence[Criterion]) -> Plan:
    planner = _Planner(member, criteria)
    papers: list[PaperPlan] = []
    problems: list[Problem] = []
    for paper in rated:
        try:
            papers.append(planner.paper(paper))
        except _RowRefused as refusal:
            problems.append(refusal.problem)
    if problems:
        raise BadFile(problems)
    warnings = [_WARNINGS[kind].format(count) for kind, count in planner.warnings.items() if count]
    return Plan(criteria, papers, list(planner.new_members.values()), warnings, planner.reviewers)


class _Planner:
    def __init__(self, member: Membership, criteria: Sequence[Criterion]) -> None:
        self.member, self.stored = member, Stored(member)
        left = Review.objects.filter(paper=OuterRef("pk"), ended_at__isnull=False)
        self.history = Seating(member, access.papers(member).filter(Q(arbiter__isnull=False) | Exists(left)))
        self.ids = {criterion.code: criterion.pk for criterion in criteria}
        self.new_members: dict[str, Membership] = {}
        self.reviewers: dict[str, Membership] = {}
        self.warnings: Counter[str] = Counter()
        # An imported reviewer who was linked to an account is still found by the name in the file.
        self.by_name: dict[str, set[Membership]] = {}
        for each in self.stored.members:
            self.by_name.setdefault(" ".join(each.name.split()).casefold(), set()).add(each.merged_into or each)
        self.by_name |= {each.email: {each.merged_into or each} for each in self.stored.members if each.email}

    def paper(self, rated: RatedPaper) -> PaperPlan:
        assert rated.place
        title = shown(rated.record.title)
        # These two come before any comparison, whose answer would tell something about verdicts that are secret.
        if (self.member.pk, rated.id) in self.stored.conflicts:
            raise _RowRefused(rated.place, f"You have a conflict on {title}. Remove its rows, or ask another chair.")
        if self.stored.has_blind_work(rated.id):
            message = f"{title} has unrevealed work that was entered here. Remove its rows, or wait for its reveal."
            raise _RowRefused(rated.place, message)
        self.warnings["not included"] += rated.id in self.stored.not_included

        plan = PaperPlan(rated, [self._seat(review) for review in self.stored.seated(rated.id)])
        plan.was_revealed = bool(self.stored.outcomes[rated.id])
        for answers in rated.reviews:
            self._add_verdicts(plan, self._seat_for(plan, answers), answers)
        plan.seats.sort(key=lambda seat: seat.review.seat or 0)
        self._reveal(plan)
        if rated.final:
            self._add_finals(plan, rated.final)
        return plan

    def _seat(self, review: Review) -> Seat:
        verdicts = self.stored.verdicts[review.pk]
        return Seat(review, {criterion: verdict.label for criterion, verdict in verdicts.items() if verdict.label})

    def _reviewer(self, answers: Answers) -> Membership:
        name = answers.reviewer
        if len(name) > _MAX_NAME:
            raise _RowRefused(answers.place, f"{shown(name)} is too long for a name: at most {_MAX_NAME} characters.")
        found = sorted(self.by_name.get(name.casefold(), ()), key=lambda each: each.pk)
        found = [each for each in found if not each.removed_at] or found[-1:]
        if len(found) > 1:
            raise _RowRefused(answers.place, f"{len(found)} members are called {shown(name)}. Use an e-mail address.")
        if not found and name.casefold() not in self.new_members:
            self.new_members[name.casefold()] = Membership(
                survey_id=self.member.survey_id,
                name=name,
                email=name.lower() if is_address(name) else "",
                role=Membership.Role.REVIEWER,
                takes_reviews=False,
            )
        return found[0] if found else self.new_members[name.casefold()]

    def _seat_for(self, plan: PaperPlan, answers: Answers) -> Seat:
        reviewer, paper_id = self._reviewer(answers), plan.rated.id
        self.reviewers[answers.reviewer.casefold()] = reviewer
        who, title = shown(answers.reviewer), shown(plan.rated.record.title)
        for seat in plan.seats:
            if reviewer.pk and seat.review.reviewer_id == reviewer.pk:
                if seat.changes:
                    raise _RowRefused(answers.place, f"{who} has rows for {title} under two names. Use one.")
                return seat
        for ended in self.stored.reviews[paper_id]:
            if ended.reviewer_id == reviewer.pk and self.stored.only_imported(ended):
                return self._seat(ended)
        free = [number for number in Review.SEATS if all(seat.review.seat != number for seat in plan.seats)]
        known = paper_id or 0  # a new paper has no history
        if not free:
            reason = f"would be a third reviewer of {title}. A paper has two; use “final” for final labels"
        elif (reviewer.pk, paper_id) in self.stored.conflicts:
            reason = f"has a conflict on {title}. Remove the row"
        elif reviewer.removed_at or reviewer.role == Membership.Role.OBSERVER:
            reason = "is an observer or has left the survey. Make them a reviewer first, or remove the row"
        elif reviewer.pk and self.history.arbiters.get(known) == reviewer.pk:
            reason = f"cannot review {title}, because they are its arbiter. Remove the row"
        elif (number := self.history.bound.get((known, reviewer.pk), free[0]) or 0) not in free:
            reason = f"gave the other seat’s verdicts on {title}. Remove the row"
        else:
            plan.seats.append(Seat(Review(reviewer=reviewer, seat=number, imported=True), {}))
            return plan.seats[-1]
        raise _RowRefused(answers.place, f"{who} {reason}.")

    def _add_verdicts(self, plan: PaperPlan, seat: Seat, answers: Answers) -> None:
        stored, revealed = self.stored.verdicts[seat.review.pk], self.stored.outcomes[plan.rated.id]
        notes = self._notes(answers)
        for code in answers.labels | notes:
            criterion, label, note = self.ids[code], answers.labels.get(code, ""), notes.get(code, "")
            verdict = stored.get(criterion)
            self.warnings["notes"] += bool(verdict and note and note != verdict.note)
            if verdict and label in ("", verdict.label):
                continue
            if reason := self._why_fixed(seat, criterion, criterion in revealed):
                raise _RowRefused(
                    answers.place_of(code),
                    f"{shown(answers.reviewer)} cannot give {shown(label or note)} for {code} of "
                    f"{shown(plan.rated.record.title)}: {reason}.",
                )
            if verdict:
                seat.filled[verdict.pk] = label
            else:
                seat.new[criterion] = label, note
            if label:
                seat.labels[criterion] = label

    @staticmethod
    def _why_fixed(seat: Seat, criterion: int, revealed: bool) -> str:
        if criterion in seat.labels:
            return "a different verdict is stored, and an import never replaces one"
        if revealed:
            return "that pair already has its outcome"
        return "they no longer review that paper" if seat.review.ended_at else ""

    def _notes(self, answers: Answers) -> dict[str, str]:
        """A note must be as blind as a verdict, so one about the whole paper is kept with the first verdict."""
        notes = dict(answers.notes)
        if general := notes.pop("", ""):
            first = next((code for code in self.ids if code in answers.labels), next(iter(self.ids)))
            notes[first] = f"{notes.get(first, '')}\n\nOn the whole paper: {general}".strip()
        if any(len(note) > MAX_NOTE for note in notes.values()):
            raise _RowRefused(answers.place, f"A note can have at most {MAX_NOTE:,} characters. Shorten it.")
        return notes

    def _reveal(self, plan: PaperPlan) -> None:
        revealed = self.stored.outcomes[plan.rated.id]
        waiting = [criterion for criterion in self.ids.values() if criterion not in revealed]
        for seat in plan.seats:
            seat.complete = all(criterion in seat.labels for criterion in waiting)
        # A reviewer who has taken an imported submission back holds the reveal, as in the product.
        ready = [seat for seat in plan.seats if seat.complete and (seat.review.submitted_at or seat.changes)]
        if len(ready) == len(Review.SEATS):
            first, second = (seat.labels for seat in plan.seats)
            plan.reveals = revealing.plan(first, second, waiting)

    def _add_finals(self, plan: PaperPlan, final: Answers) -> None:
        stored, title = self.stored.outcomes[plan.rated.id], shown(plan.rated.record.title)
        if not stored and not plan.reveals and plan.rated.id in self.stored.sent_to_fresh_review:
            self.warnings["reopened"] += len(final.labels)
            return
        if not stored and not any(seat.labels for seat in plan.seats):
            # With no reviews, a gap among the final labels is a dispute: the paper waits, and a chair can fill it.
            plan.reveals = dict.fromkeys(self.ids.values(), PlannedOutcome.dispute())
        for code, label in final.labels.items():
            criterion, reason = self.ids[code], final.notes.get(code, "")
            outcome = stored.get(criterion)
            if outcome is None:
                if criterion not in plan.reveals and any(seat.labels for seat in plan.seats):
                    raise _RowRefused(
                        final.place_of(code),
                        f"{title} has a final label for {code}, but not two complete reviews. "
                        "Complete both, or remove either the final labels or the reviews.",
                    )
                by_reviews = plan.reveals.get(criterion, PlannedOutcome.dispute())
                how = by_reviews.how if label == by_reviews.final_label else Outcome.How.IMPORTED.value
                plan.reveals[criterion] = PlannedOutcome(label, how, reason)
            elif outcome.final_label == label:
                continue
            elif not outcome.final_label and outcome.pk in self.stored.reopened:
                self.warnings["reopened"] += 1
            elif not outcome.final_label or (outcome.how == Outcome.How.AGREED and self._awaits_finals(plan)):
                plan.settles[outcome.pk] = label, reason
            else:
                raise _RowRefused(
                    final.place_of(code),
                    f"{code} of {title} has the final label “{outcome.final_label}”, and an import never replaces "
                    f"one. To make it “{label}”, reopen it on the paper’s page.",
                )

    def _awaits_finals(self, plan: PaperPlan) -> bool:
        """A team may bring its two reviews in one file, and its final labels in the next."""
        imported = all(self.stored.only_imported(seat.review) for seat in plan.seats)
        return imported and plan.rated.id not in self.stored.with_imported_finals
