"""Works out what a ratings import would change, or why it cannot. Nothing here writes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db.models import Exists, OuterRef, Q

from surveyapp import access
from surveyapp.actions.accounts.links import is_address
from surveyapp.errors import BadFile, Problem
from surveyapp.formats.ratings.labels import means_not_applicable
from surveyapp.formats.ratings.messages import shown
from surveyapp.imports.ratings import gated
from surveyapp.imports.ratings.changes import PaperPlan, Plan, RowRefused, Seat
from surveyapp.imports.ratings.joining import Answers, RatedPaper
from surveyapp.imports.ratings.outcomes import OutcomePlanner
from surveyapp.imports.ratings.stored import Stored
from surveyapp.models import Criterion, Membership, Outcome, Review
from surveyapp.models.reviews import MAX_NOTE
from surveyapp.models.team import as_rater, trace
from surveyapp.queries.assignments import Seating

_MAX_NAME = 200


_WARNINGS = {
    "not included": "Papers that are excluded or still candidates, and count only once they are included: {}.",
    "notes": "Notes that are left out, because their verdict is already stored with another note or none: {}.",
    "reopened": "Final labels that are left out, because they were reopened or await a fresh review: {}.",
    "gated": "Answers that are left out, because their gate is not open: {}.",
}


def plan(member: Membership, rated: Iterable[RatedPaper], criteria: Sequence[Criterion]) -> Plan:
    planner = _Planner(member, criteria)
    papers: list[PaperPlan] = []
    problems: list[Problem] = []
    for paper in rated:
        try:
            papers.append(planner.paper(paper))
        except RowRefused as refusal:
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
        self.outcomes = OutcomePlanner(self.stored, criteria, self.warnings)
        # An imported reviewer who was linked to an account is still found by the name in the file.
        self.by_name: dict[str, set[Membership]] = {}
        for each in self.stored.members:
            self.by_name.setdefault(" ".join(each.name.split()).casefold(), set()).add(each.merged_into or each)
        self.by_name |= {each.email: {each.merged_into or each} for each in self.stored.members if each.email}
        # And so is one who has since changed their name, or deleted their account.
        self.by_trace: dict[str, set[Membership]] = {}
        for each in self.stored.members:
            for known in each.traces:
                self.by_trace.setdefault(known, set()).add(each.merged_into or each)

    def paper(self, rated: RatedPaper) -> PaperPlan:
        assert rated.place
        title = shown(rated.record.title)
        # These two come before any comparison, whose answer would tell something about verdicts that are secret.
        if (self.member.pk, rated.id) in self.stored.conflicts:
            raise RowRefused(rated.place, f"You have a conflict on {title}. Remove its rows, or ask another chair.")
        if self.stored.has_blind_work(rated.id):
            message = f"{title} has unrevealed work that was entered here. Remove its rows, or wait for its reveal."
            raise RowRefused(rated.place, message)
        self.warnings["not included"] += rated.id in self.stored.not_included

        plan = PaperPlan(rated, [self._seat(review) for review in self.stored.seated(rated.id)])
        rows = [(self._seat_for(plan, answers), answers) for answers in rated.reviews]
        for at, (seat, answers) in enumerate(rows):
            if seat in [earlier for earlier, _ in rows[:at]]:
                raise RowRefused(
                    answers.place, f"{shown(answers.reviewer)} has rows for {title} under two names. Use one."
                )
        plan.seats.sort(key=lambda seat: seat.review.seat or 0)
        self._count_seats(plan)
        plan.was_revealed = bool(self.outcomes.revealed(plan))
        for seat, answers in rows:
            self._add_verdicts(
                plan, seat, self._without_closed(plan, seat, answers) if self.outcomes.gates else answers
            )
        self.outcomes.plan(plan)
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
                raise RowRefused(
                    plan.rated.place, f"{title} has final labels that are not its one reviewer’s. {advice}"
                )
            plan.superseded = [each.pk for each in answered]

    def _without_closed(self, plan: PaperPlan, seat: Seat, answers: Answers) -> Answers:
        stored = self.stored.outcomes[plan.rated.id]
        finals = {
            self.outcomes.criteria[pk].code: each.final_label for pk, each in self.outcomes.revealed(plan).items()
        }
        finals |= plan.rated.final.labels if plan.rated.final else {}
        own = {self.outcomes.criteria[pk].code: label for pk, label in seat.labels.items()} | answers.labels
        closed = gated.closed_codes(self.outcomes.gates.criteria, own, finals)
        for code in closed.intersection(answers.labels):
            self.warnings["gated"] += not means_not_applicable(answers.labels[code])
        # What is stored under a gate that ended closed is secret, so no row may be compared with it.
        for pk, outcome in stored.items():
            if outcome.how == Outcome.How.NOT_ASKED and pk in self.stored.verdicts[seat.review.pk]:
                closed.add(self.outcomes.criteria[pk].code)
        labels = {code: self.outcomes.checked(answers, code) for code in answers.labels if code not in closed}
        notes = {code: note for code, note in answers.notes.items() if code not in closed}
        return replace(answers, labels=labels, notes=notes)

    def _seat(self, review: Review) -> Seat:
        verdicts = self.stored.verdicts[review.pk]
        return Seat(review, {criterion: verdict.label for criterion, verdict in verdicts.items() if verdict.label})

    def _reviewer(self, answers: Answers) -> Membership:
        name = answers.reviewer
        if len(name) > _MAX_NAME:
            raise RowRefused(answers.place, f"{shown(name)} is too long for a name: at most {_MAX_NAME} characters.")
        named = self.by_name.get(name.casefold(), set()) | self.by_trace.get(trace(as_rater(name)), set())
        found = sorted(named, key=lambda each: each.pk)
        found = [each for each in found if not each.removed_at] or found[-1:]
        if len(found) > 1:
            raise RowRefused(answers.place, f"{len(found)} members are called {shown(name)}. Use an e-mail address.")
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
        raise RowRefused(answers.place, f"{who} {reason}.")

    def _add_verdicts(self, plan: PaperPlan, seat: Seat, answers: Answers) -> None:
        stored, revealed = self.stored.verdicts[seat.review.pk], self.outcomes.revealed(plan)
        notes = self._notes(answers)
        for code in answers.labels | notes:
            criterion, label, note = self.ids[code], answers.labels.get(code, ""), notes.get(code, "")
            verdict = stored.get(criterion)
            self.warnings["notes"] += bool(verdict and note and note != verdict.note)
            if verdict and label in ("", verdict.label):
                continue
            if reason := self._why_fixed(seat, criterion, criterion in revealed):
                raise RowRefused(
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
            raise RowRefused(answers.place, f"A note can have at most {MAX_NOTE:,} characters. Shorten it.")
        return notes
