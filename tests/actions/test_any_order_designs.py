"""The walks of `test_any_order`, with single papers, second readings and changes of design among the steps."""

from types import SimpleNamespace

import pytest

from surveyapp import access
from surveyapp.actions import reviews, second_readings
from surveyapp.actions.papers import editing
from surveyapp.actions.surveys.design import change_design
from surveyapp.models import Membership, Outcome, Paper, Review, Survey, Verdict
from surveyapp.operations import integrity
from surveyapp.pdf import reader
from surveyapp.queries.reviews.pending import open_criteria
from tests.actions import test_any_order as any_order
from tests.designs import redesign
from tests.live_results import check_live_results


class Walk(any_order.Walk):
    def __init__(self, chair, seed):
        super().__init__(chair, seed)
        redesign(chair, reviewers=1, second_share=0.3, share_seed=str(seed))

    def answer(self, review, share=1.0):
        """A review that was revealed alone answers only what is new."""
        if not review.revealed_alone:
            super().answer(review, share)
            return
        given = access.own_verdicts(review.reviewer, review).values("criterion")
        for criterion in open_criteria(review.reviewer, review).exclude(pk__in=given):
            reviews.save_verdict(review.reviewer, review.pk, criterion.pk, label="correct", version=0)

    def step_redesign(self):
        reviewers = self.chance.choice([1, 1, 2])
        begun = dict(Paper.objects.filter(revealed=True).values_list("pk", "seats"))
        change_design(
            self.chair(),
            version=Survey.objects.get().version,
            reviewers=reviewers,
            second_share=self.chance.choice([0, 0.5, 1]) if reviewers == 1 else 0,
            straight_to_arbiter=self.chance.random() < 0.5,
        )
        assert begun.items() <= set(Paper.objects.values_list("pk", "seats"))

    def step_add_paper(self):
        editing.add_paper(self.chair(), {"title": f"Later {next(self.names)}", "year": 2015})

    def step_second_reviewer(self):
        paper = self.any(Paper.objects.filter(seats=1))
        for review in paper.reviews.seated().filter(submitted_at=None).exclude(reviewer__user=None):
            self.submit(review)
        second_readings.add(self.chair(), paper, self.person())

    step_another_second_reviewer = step_second_reviewer

    def step_call_off(self):
        second_readings.call_off(self.chair(), self.any(Paper.objects.filter(events__kind="second-seat-added")))


def revealed_verdicts():
    return set(Verdict.objects.filter(pk__in=Outcome.objects.values("first_verdict")).values_list("pk", "label"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(any_order.WALKS))
def test_any_order_with_any_design_leaves_no_paper_stuck(chair, seed, monkeypatch):
    monkeypatch.setattr(reader, "inspect", lambda path: SimpleNamespace(sizes=[(612, 792)]))  # spares a process
    walk = Walk(chair, seed)
    for _ in range(any_order.STEPS):
        before = revealed_verdicts()
        walk.step()
        assert before <= set(Verdict.objects.values_list("pk", "label"))
        assert not Review.objects.seated().filter(seat=2, paper__seats=1)
        any_order.check_seats_and_conflicts()
        check_live_results()
    assert integrity.faults() == []
    for member in Membership.objects.team().exclude(user=None):
        any_order.read_everything(member)
    walk.finish()
