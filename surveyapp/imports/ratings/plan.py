"""Works out what a ratings import would change, or why it cannot. Nothing here writes."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field, replace

from django.db.models import Exists, OuterRef, Q

from surveyapp import access
from surveyapp.actions.accounts.links import is_address
from surveyapp.actions.outcomes.revealing import Gates, PlannedOutcome
from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.formats.ratings.labels import means_not_applicable
from surveyapp.formats.ratings.messages import Place, shown
from surveyapp.imports.ratings import gated
from surveyapp.imports.ratings.joining import Answers, RatedPaper
from surveyapp.imports.ratings.stored import Stored, StoredOutcome
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.queries.assignments import Seating
from surveyapp.queries.reviews.pending import asked_of

_MAX_NAME = 200
_BY_THE_REVIEWS = (Outcome.How.AGREED, Outcome.How.SINGLE, Outcome.How.KEPT)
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
    "gated": "Answers that are left out, because their gate is not open: {}.",
}


@dataclass(eq=False)
class Seat:
    """A review as the import leaves it. Dictionaries here and below are by criterion id."""

    review: Review  # unsaved if it is new
    labels: dict[int, str]
    new: dict[int, tuple[str, str]] = field(default_factory=dict)  # label and note
    filled: dict[int, str] = field(default_factory=dict)  # verdict id -> label, where only a note was stored
    complete: bool = False
    is_asked_more: bool = False  # by a gate that ended open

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
    seat_count: int = len(Review.SEATS)
    gets_second_seat: bool = False
    superseded: list[int] = field(default_factory=list)  # a single reviewer's outcomes, now that there is a pair
    outdated_placeholders: list[int] = field(default_factory=list)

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
        other_finals = sum(outcomes[how] for how in (Outcome.How.IMPORTED, Outcome.How.SINGLE, Outcome.How.KEPT))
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
            "final_labels": other_finals + sum(len(paper.settles) for paper in self.papers),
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
        self.criteria, self.gates = {criterion.pk: criterion for criterion in criteria}, Gates(criteria)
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
        rows = [(self._seat_for(plan, answers), answers) for answers in rated.reviews]
        for at, (seat, answers) in enumerate(rows):
            if seat in [earlier for earlier, _ in rows[:at]]:
                raise _RowRefused(
                    answers.place, f"{shown(answers.reviewer)} has rows for {title} under two names. Use one."
                )
        plan.seats.sort(key=lambda seat: seat.review.seat or 0)
        self._count_seats(plan)
        plan.was_revealed = bool(self._revealed(plan))
        for seat, answers in rows:
            self._add_verdicts(plan, seat, self._without_closed(plan, seat, answers) if self.gates else answers)
        self._reveal(plan)
        return plan

    def _count_seats(self, plan: PaperPlan) -> None:
        """A paper with two rows is read twice, whatever the survey's design."""
        assert plan.rated.place
        had = self.stored.seats[plan.rated.id] if plan.rated.id else self.member.survey.reviewers
        plan.seat_count = max(had, len(plan.seats))
        plan.gets_second_seat = plan.rated.id is not None and plan.seat_count > had
        if plan.gets_second_seat:
            answered = [each for each in self.stored.outcomes[plan.rated.id].values() if not each.is_placeholder]
            if any(each.how != Outcome.How.SINGLE for each in answered):
                title = shown(plan.rated.record.title)
                advice = "Add its second reviewer on the paper’s page, or remove the row."
                raise _RowRefused(
                    plan.rated.place, f"{title} has final labels that are not its one reviewer’s. {advice}"
                )
            plan.superseded = [each.pk for each in answered]

    def _revealed(self, plan: PaperPlan) -> dict[int, StoredOutcome]:
        stored = self.stored.outcomes[plan.rated.id].items()
        return {pk: each for pk, each in stored if not each.is_placeholder and each.pk not in plan.superseded}

    def _without_closed(self, plan: PaperPlan, seat: Seat, answers: Answers) -> Answers:
        stored = self.stored.outcomes[plan.rated.id]
        finals = {self.criteria[pk].code: each.final_label for pk, each in self._revealed(plan).items()}
        finals |= plan.rated.final.labels if plan.rated.final else {}
        own = {self.criteria[pk].code: label for pk, label in seat.labels.items()} | answers.labels
        closed = gated.closed_codes(self.gates.criteria, own, finals)
        for code in closed.intersection(answers.labels):
            self.warnings["gated"] += not means_not_applicable(answers.labels[code])
        # What is stored under a gate that ended closed is secret, so no row may be compared with it.
        for pk, outcome in stored.items():
            if outcome.how == Outcome.How.NOT_ASKED and pk in self.stored.verdicts[seat.review.pk]:
                closed.add(self.criteria[pk].code)
        labels = {code: self._checked(answers, code) for code in answers.labels if code not in closed}
        notes = {code: note for code, note in answers.notes.items() if code not in closed}
        return replace(answers, labels=labels, notes=notes)

    def _checked(self, answers: Answers, code: str) -> str:
        """The reader lets any cell under a gate pass, since only a whole row tells whether it counts."""
        try:
            return self.criteria[self.ids[code]].answers.parse(answers.labels[code])
        except Refused as refusal:
            raise _RowRefused(answers.place_of(code), str(refusal)) from None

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
        stored, revealed = self.stored.verdicts[seat.review.pk], self._revealed(plan)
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
        revealed, final = self._revealed(plan), plan.rated.final
        finals = self._new_finals(plan, final) if final else {}
        known = {pk: PlannedOutcome(each.final_label, each.how) for pk, each in revealed.items()}
        for pk, each in revealed.items():
            if each.pk in plan.settles:
                known[pk] = PlannedOutcome(plan.settles[each.pk][0], Outcome.How.IMPORTED.value)
        has_reviews = any(seat.labels for seat in plan.seats)
        is_full = len(plan.seats) == plan.seat_count and has_reviews
        labels = [seat.labels for seat in plan.seats] if has_reviews else []
        foreseen = gated.foresee(self.gates, known, labels, finals) if is_full or finals else gated.Foreseen(known)

        for seat in plan.seats:
            seat.complete = not self._lacks(seat, revealed, foreseen.outcomes, own_gates=True)
        # A reviewer who has taken an imported submission back holds the reveal, as in the product.
        is_ready = is_full and all(seat.complete and (seat.review.submitted_at or seat.changes) for seat in plan.seats)
        if (
            final
            and has_reviews
            and not is_ready
            and (unused := [pk for pk in finals if pk not in foreseen.unused_finals])
        ):
            code = self.criteria[unused[0]].code
            raise _RowRefused(
                final.place_of(code),
                f"{shown(plan.rated.record.title)} has a final label for {code}, but not "
                f"{'two complete reviews' if plan.seat_count == 2 else 'a complete review'}. "
                "Complete the reviews, or remove either them or the final labels.",
            )
        if is_ready or (finals and not has_reviews):
            self._take(plan, foreseen, finals)

    def _take(self, plan: PaperPlan, foreseen: gated.Foreseen, finals: dict[int, tuple[str, str]]) -> None:
        stored, revealed = self.stored.outcomes[plan.rated.id], self._revealed(plan)
        self.warnings["gated"] += sum(not means_not_applicable(finals[pk][0]) for pk in foreseen.unused_finals)
        for pk in finals.keys() - set(foreseen.unused_finals):
            if self.criteria[pk].asked_if and plan.rated.final:
                self._checked(plan.rated.final, self.criteria[pk].code)
        new = {pk: each for pk, each in foreseen.outcomes.items() if pk not in revealed}
        if revealed and not any(seat.labels for seat in plan.seats):  # a gap there is a recheck, not a dispute
            new = {pk: each for pk, each in new.items() if not each.is_dispute or pk in stored}
        plan.reveals = {
            pk: each
            for pk, each in new.items()
            if pk not in stored or stored[pk].how != each.how or not each.is_placeholder
        }
        placeholders = {pk: each.pk for pk, each in stored.items() if each.is_placeholder}
        plan.outdated_placeholders = [placeholders[pk] for pk in placeholders if pk in plan.reveals or pk not in new]
        for seat in plan.seats:
            seat.is_asked_more = bool(plan.changes and self._lacks(seat, foreseen.outcomes, {}, own_gates=False))

    def _lacks(self, seat: Seat, done: Container[int], outcomes: dict[int, PlannedOutcome], *, own_gates: bool) -> bool:
        """Whether it has no answer to something that it is asked, and that neither is done nor held back."""
        criteria = [each for each in self.gates.criteria if own_gates or each.pk not in done]
        asked = asked_of(criteria, seat.labels) if self.gates else criteria
        held_back = {pk for pk, each in outcomes.items() if each.is_placeholder}
        return any(each.pk not in seat.labels and each.pk not in done and each.pk not in held_back for each in asked)

    def _new_finals(self, plan: PaperPlan, final: Answers) -> dict[int, tuple[str, str]]:
        """The labels and reasons for criteria that have no outcome yet. Those that settle one go into the plan."""
        revealed, title, finals = self._revealed(plan), shown(plan.rated.record.title), {}
        has_reviews = any(seat.labels for seat in plan.seats)
        if not revealed and not has_reviews and plan.rated.id in self.stored.sent_to_fresh_review:
            self.warnings["reopened"] += len(final.labels)
            return {}
        for code, label in final.labels.items():
            criterion, reason = self.ids[code], final.notes.get(code, "")
            outcome = revealed.get(criterion)
            if outcome is None:
                finals[criterion] = label, reason
            elif outcome.final_label == label:
                continue
            elif not outcome.how and outcome.pk in self.stored.reopened:
                self.warnings["reopened"] += 1
            elif self._is_closed_by(final, code):
                self.warnings["gated"] += not means_not_applicable(label)
            elif not outcome.how or (outcome.how in _BY_THE_REVIEWS and self._awaits_finals(plan)):
                plan.settles[outcome.pk] = self._checked(final, code), reason
            else:
                raise _RowRefused(
                    final.place_of(code),
                    f"{code} of {title} has the final label “{outcome.final_label}”, and an import never replaces "
                    f"one. To make it “{label}”, reopen it on the paper’s page.",
                )
        return finals

    def _is_closed_by(self, final: Answers, code: str) -> bool:
        return bool(self.gates) and code in gated.closed_codes(self.gates.criteria, final.labels, {})

    def _awaits_finals(self, plan: PaperPlan) -> bool:
        """A team may bring its two reviews in one file, and its final labels in the next."""
        imported = all(self.stored.only_imported(seat.review) for seat in plan.seats)
        return imported and plan.rated.id not in self.stored.with_imported_finals
