"""Plans the outcomes that follow from a paper’s imported reviews and final labels."""

from collections import Counter
from collections.abc import Container, Sequence

from surveyapp.actions.outcomes.revealing import Gates, PlannedOutcome
from surveyapp.errors import Refused
from surveyapp.formats.ratings.labels import means_not_applicable
from surveyapp.formats.ratings.messages import shown
from surveyapp.imports.ratings import gated
from surveyapp.imports.ratings.changes import PaperPlan, RowRefused, Seat
from surveyapp.imports.ratings.joining import Answers
from surveyapp.imports.ratings.stored import Stored, StoredOutcome
from surveyapp.models import Criterion, Outcome
from surveyapp.queries.reviews.pending import asked_of

_BY_THE_REVIEWS = (Outcome.How.AGREED, Outcome.How.SINGLE, Outcome.How.KEPT)


class OutcomePlanner:
    def __init__(self, stored: Stored, criteria: Sequence[Criterion], warnings: Counter[str]) -> None:
        self.stored, self.gates, self.warnings = stored, Gates(criteria), warnings
        self.criteria = {criterion.pk: criterion for criterion in criteria}
        self.ids = {criterion.code: criterion.pk for criterion in criteria}

    def plan(self, plan: PaperPlan) -> None:
        revealed, final = self.revealed(plan), plan.rated.final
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
            raise RowRefused(
                final.place_of(code),
                f"{shown(plan.rated.record.title)} has a final label for {code}, but not "
                f"{'two complete reviews' if plan.seat_count == 2 else 'a complete review'}. "
                "Complete the reviews, or remove either them or the final labels.",
            )
        if is_ready or (finals and not has_reviews):
            self._take(plan, foreseen, finals)

    def _take(self, plan: PaperPlan, foreseen: gated.Foreseen, finals: dict[int, tuple[str, str]]) -> None:
        stored, revealed = self.stored.outcomes[plan.rated.id], self.revealed(plan)
        self.warnings["gated"] += sum(not means_not_applicable(finals[pk][0]) for pk in foreseen.unused_finals)
        for pk in finals.keys() - set(foreseen.unused_finals):
            if self.criteria[pk].asked_if and plan.rated.final:
                self.checked(plan.rated.final, self.criteria[pk].code)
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
        revealed, title, finals = self.revealed(plan), shown(plan.rated.record.title), {}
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
                plan.settles[outcome.pk] = self.checked(final, code), reason
            else:
                raise RowRefused(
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

    def revealed(self, plan: PaperPlan) -> dict[int, StoredOutcome]:
        stored = self.stored.outcomes[plan.rated.id].items()
        return {pk: each for pk, each in stored if not each.is_placeholder and each.pk not in plan.superseded}

    def checked(self, answers: Answers, code: str) -> str:
        """The reader lets any cell under a gate pass, since only a whole row tells whether it counts."""
        try:
            return self.criteria[self.ids[code]].answers.parse(answers.labels[code])
        except Refused as refusal:
            raise RowRefused(answers.place_of(code), str(refusal)) from None
