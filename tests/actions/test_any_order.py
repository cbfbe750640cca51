"""Seeded walks through the real actions in any order. Whatever happened, the rules hold and every paper can finish.

No decision, file or answer disappears unless the step names it. For a long run, set WALKS in the environment.
"""

import os
from contextlib import suppress
from random import Random
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.http import Http404

from surveyapp import access
from surveyapp.actions import assignments, reviews, screening
from surveyapp.actions.checklists import calibrations as calibration_actions
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.surveys import lifecycle
from surveyapp.actions.team import conflicts, members
from surveyapp.errors import Refused
from surveyapp.exports import full
from surveyapp.exports.scope import Scope
from surveyapp.imports.ratings import importing
from surveyapp.models import Conflict, Criterion, Membership, Outcome, Paper, Review, Verdict
from surveyapp.operations import integrity
from surveyapp.pdf import reader
from surveyapp.queries.checklists import calibrations
from surveyapp.queries.outcomes import display
from surveyapp.queries.outcomes.roles import paper_role
from surveyapp.queries.reviews.pending import open_criteria, queue
from surveyapp.queries.reviews.sheets import review_sheet
from surveyapp.queries.surveys.work import work_of
from tests.actions.holdings import holdings, unnamed_losses
from tests.actions.paper_steps import PaperSteps
from tests.cast import add_paper, add_person
from tests.live_results import check_live_results

pytestmark = pytest.mark.slow

WALKS, STEPS = int(os.environ.get("WALKS", "3")), 90
LABELS = ("correct", "correct", "flawed")
WHY = "A made-up reason"


class Walk(PaperSteps):
    def __init__(self, chair, seed):
        self.survey, self.chance, self.names = chair.survey, Random(seed), iter(range(10**6))
        self.named = set()
        people = [add_person(self.survey, f"Reader {name}") for name in "ABCD"]
        add_person(self.survey, "Second Chair", "chair")
        for title in ("Alpha", "Beta", "Gamma"):
            add_paper(self.survey, title, *self.chance.sample(people, 2))

    def name(self, papers, *kinds):
        """What this step says that it changes, and so may take away."""
        self.named |= {(kind, paper.pk) for paper in papers for kind in kinds}

    def any(self, rows):
        if not (rows := list(rows.order_by("pk"))):
            raise Refused("There is none.")
        return self.chance.choice(rows)

    def chair(self):
        return self.any(Membership.objects.team().filter(role="chair").exclude(user=None))

    def person(self):
        return self.any(Membership.objects.team())

    def paper(self):
        return self.any(Paper.objects.all())

    def review(self):
        return self.any(Review.objects.filter(ended_at=None).exclude(reviewer__user=None))

    def answer(self, review, share=1.0):
        member = review.reviewer
        self.name([review.paper], "answer")
        versions = dict(access.own_verdicts(member, review).values_list("criterion", "version"))
        for criterion in open_criteria(member, review):
            if self.chance.random() < share:
                label, version = self.chance.choice(LABELS), versions.get(criterion.pk, 0)
                reviews.save_verdict(member, review.pk, criterion.pk, label=label, version=version)

    def submit(self, review):
        self.answer(review)
        reviews.submit(review.reviewer, review)

    def step_draft(self):
        self.answer(self.review(), 0.6)

    def step_submit(self):
        self.submit(self.review())

    def step_reveal(self):
        for review in self.paper().reviews.filter(ended_at=None, submitted_at=None).exclude(reviewer__user=None):
            self.submit(review)

    def step_leave(self):
        review = self.review()
        self.chance.choice([reviews.take_back, assignments.hand_back])(review.reviewer, review)

    def step_assign(self):
        assignments.assign_automatically(self.chair())
        with suppress(Refused):
            assignments.assign(self.chair(), self.paper(), self.person())

    def step_replace(self):
        assignments.replace(self.chair(), self.any(Review.objects.seated()), self.person())

    def step_replace_everywhere(self):
        assignments.replace_everywhere(self.chair(), self.person(), self.chance.choice([None, self.person()]))

    def step_reconcile(self):
        outcome = self.any(Outcome.objects.current())
        self.name([outcome.paper], "final label")
        for _ in range(4):
            outcome.refresh_from_db()
            move, *words = self.chance.choice(
                [
                    (reconciling.propose, "flawed", WHY),
                    (reconciling.accept,),
                    (reconciling.call_arbiter,),
                    (reconciling.decide, "correct", WHY),
                    (reconciling.reopen, WHY),
                ]
            )
            with suppress(Refused, Http404):
                move(self.any(Membership.objects.team().exclude(user=None)), outcome, *words, version=outcome.version)

    def step_arbitrate(self):
        dispute = self.any(Outcome.objects.current().filter(final_label=""))
        reconciling.call_arbiter(self.chair(), dispute, version=dispute.version)
        reconciling.appoint_arbiter(self.chair(), dispute.paper, self.any(access.possible_arbiters(dispute.paper)))

    def step_fresh_review(self):
        paper = self.paper()
        self.name([paper], "final label")
        assignments.order_fresh_review(self.chair(), paper, WHY)

    def step_conflict(self):
        conflicts.add(self.chair(), self.person(), self.paper())

    def step_lift(self):
        conflict = self.any(Conflict.objects.all())
        conflicts.lift(self.chair(), conflict)
        assert conflict.paper_id not in access.conflicted_ids(conflict.member)

    def step_reword(self):
        criterion, values = self.any(Criterion.objects.active()), {"question": f"Wording {next(self.names)}?"}
        self.name(Paper.objects.filter(outcomes__criterion=criterion), "final label")
        editing.edit_criterion(self.chair(), criterion, values, meaning="change", version=criterion.version)

    def step_add_criterion(self):
        editing.add_criterion(self.chair(), {"code": f"N{next(self.names)}", "name": "New"})

    def step_retire_or_restore(self):
        criterion = self.any(Criterion.objects.all())
        self.name(Paper.objects.filter(outcomes__criterion=criterion), "final label")
        (editing.restore if criterion.retired_at else editing.retire)(self.chair(), criterion)

    def step_import(self):
        paper, codes = self.paper(), [criterion.code for criterion in Criterion.objects.active()]
        codes = self.chance.choice([codes, [c for c in codes if not paper.outcomes.filter(criterion__code=c)] or codes])
        names = self.chance.sample(["Ann", "Bob", "final", self.person().name], self.chance.randint(1, 3))
        rows = [["title", "year", "reviewer", *codes]]
        rows += [[paper.title, "2015", name, *self.chance.choices(LABELS, k=len(codes))] for name in names]
        importing.import_ratings(self.chair(), "\n".join(map(",".join, rows)).encode())

    def step_link(self):
        members.link(self.chair(), self.any(Membership.objects.team().filter(user=None)), self.person())

    def step_role(self):
        person, role = self.person(), self.chance.choice(["chair", "reviewer", "reviewer", "observer"])
        members.change(self.chair(), person, role=role, takes_reviews=True, cap=None, version=person.version)

    def step_remove_or_restore(self):
        person = self.any(Membership.objects.filter(is_operator=False))
        (members.restore if person.removed_at else members.remove)(self.chair(), person)

    def step_calibrate(self):
        if open_round := self.survey.calibrations.filter(closed_at=None).first():
            self.chance.choice([calibration_actions.close, calibration_actions.discard])(self.chair(), open_round)
        else:
            calibration_actions.start(self.chair(), "Round", [self.paper().pk])

    def step_while_closed(self):
        lifecycle.close(self.chair())
        before = judgements()
        self.step()
        assert judgements() == before
        lifecycle.reopen(self.chair())

    def step(self):
        names = [name for name in dir(self) if name.startswith("step_")] + ["step_reveal", "step_assign"] * 3
        names += ["step_merge", "step_attach", "step_import_papers"]
        print(name := self.chance.choice(names))
        with suppress(Refused, Http404), transaction.atomic():
            getattr(self, name)()

    def finish(self):
        """Through the product alone: a new chair, and new reviewers where a seat has nobody who can sign in."""
        chair, *fresh = (add_person(self.survey, f"Late {role}", role.split()[0]).member for role in LATECOMERS)
        for paper in Paper.objects.filter(status="included").exclude(state="final"):
            for review in Review.objects.seated().filter(paper=paper, reviewer__user=None):
                assignments.replace(chair, review, None)
            for member in fresh:
                assignments.assign_many(chair, [paper.pk], member)
            seated = list(Review.objects.seated().filter(paper=paper))
            for review in seated:
                if review in queue(review.reviewer):
                    self.submit(review)
            for dispute in access.outcomes(chair).filter(paper=paper, final_label=""):
                if chair.survey.straight_to_arbiter and paper.seats == 2:
                    reconciling.appoint_arbiter(chair, paper, chair)
                    dispute = reconciling.decide(chair, dispute, "flawed", WHY, version=dispute.version)
                for review in seated:
                    if dispute.is_dispute:
                        dispute = reconciling.propose(review.reviewer, dispute, "flawed", WHY, version=dispute.version)
        assert not Paper.objects.filter(status="included").exclude(state="final", in_results=True)


LATECOMERS = ("chair", "reviewer 1", "reviewer 2")


def judgements():
    return list(Verdict.objects.order_by("pk").values()), list(Outcome.objects.values_list("pk", "final_label"))


def frozen():
    """What no later step may lose or change."""
    verdicts = ("first_verdict__label", "second_verdict__label", "first_label", "second_label")
    return {*Outcome.objects.values_list("pk", *verdicts), *Verdict.objects.values_list("pk", "review", "criterion")}


def check_seats_and_conflicts():
    barred = set(access.conflict_pairs(Conflict.objects.all()))
    for paper in Paper.objects.all():
        assert not (paper.merged_into_id and paper.status != "excluded")
        for other in filter(None, (paper.follows_id, paper.merged_into_id)):
            assert {m for m, p in barred if p == paper.pk} == {m for m, p in barred if p == other}
        assert (paper.arbiter_id, paper.pk) not in barred
    for review in Review.objects.filter(ended_at=None).select_related("reviewer", "paper"):
        assert not review.reviewer.removed_at
        assert review.reviewer.role != "observer"
        assert (review.reviewer_id, review.paper_id) not in barred
        assert not (review.seat and review.paper.arbiter_id == review.reviewer_id)
    seats = Outcome.objects.standing().exclude(first_verdict=None)
    firsts, seconds = (set(seats.values_list("paper", f"{s}_verdict__review__reviewer")) for s in ("first", "second"))
    assert not firsts & seconds


def read_everything(member):
    work_of(member)
    for review in access.own_reviews(member):
        review_sheet(member, review)
    for paper in access.judged_papers(member):
        me = paper_role(member, paper)
        display.cards(me, [summary.id for summary in display.summaries(me)])
        display.earlier(me)
    for calibration in access.calibrations(member):
        calibrations.results(member, calibration)


@pytest.mark.parametrize("seed", range(WALKS))
def test_any_order_of_actions_keeps_the_rules_and_leaves_no_paper_stuck(chair, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "inspect", lambda path: SimpleNamespace(sizes=[(612, 792)]))  # spares a process
    walk = Walk(chair, seed)
    for _ in range(STEPS):
        before, held, walk.named = frozen(), holdings(), set()
        walk.step()
        assert unnamed_losses(held, walk.named) == []
        assert before <= frozen()
        check_seats_and_conflicts()
        check_live_results()
    assert integrity.faults() == []
    for member in Membership.objects.team().exclude(user=None):
        read_everything(member)
    with (tmp_path / "full.zip").open("wb") as file:
        full.full(Scope(walk.chair()), xlsx=False).write(file)
    walk.finish()


def test_a_loss_is_noticed_unless_it_is_named(chair, survey):
    paper = add_paper(survey, "Herons", status="excluded", exclusion_reason="Off topic")
    held = holdings()
    screening.set_status(chair.member, Paper.objects.all(), "included")
    assert unnamed_losses(held, set()) == [("decision", paper.pk, ("excluded", "Off topic"))]
    assert unnamed_losses(held, {("decision", paper.pk)}) == []
