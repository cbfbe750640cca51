import random
from contextlib import suppress

import pytest

from surveyapp import access
from surveyapp.actions import assignments, reviews
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import follow_ups
from surveyapp.checklist import edits
from surveyapp.errors import Refused
from surveyapp.models import Outcome, Paper, Review
from surveyapp.operations import integrity
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.committees import feedback
from surveyapp.queries.reviews.pending import open_criteria, queue
from surveyapp.queries.surveys.work import work_of
from tests.cast import add_paper, outcome
from tests.live_results import check_live_results
from tests.questions import QUESTIONS, answer, outcomes_of, submit

DEPENDANTS = ("suites", "subset", "overhead")


@pytest.fixture
def checklist():
    return QUESTIONS


def settle(first, second, paper, code, label):
    first.propose(paper, code, label, "A made-up reason")
    second.accept(paper, code)


def reopen(person, paper, code):
    reconciling.reopen(person.member, outcome(paper, code), "A made-up reason", version=outcome(paper, code).version)


def dependants(paper):
    return [outcomes_of(paper).get(code) for code in DEPENDANTS]


def state(paper):
    return Paper.objects.get(pk=paper.pk).state


def edit(chair, code, meaning="clarification", **values):
    criterion = chair.survey.criteria.get(code=code)
    return editing.edit_criterion(chair.member, criterion, values, meaning=meaning, version=criterion.version)


def test_every_kind_is_revealed_by_its_own_rule(first, second, paper):
    submit(first, paper, suites="Own; SPEC", overhead="5.2", remark="One")
    assert submit(second, paper, suites="SPEC; Own", overhead="5", remark="Two", platform="flawed")
    assert outcomes_of(paper) == {
        "eval": "Measured",
        "suites": "SPEC; Own",
        "subset": "correct",
        "overhead": "5.2",
        "platform": "dispute",
        "remark": "One\n\nTwo",
    }
    assert integrity.faults() == []


def test_an_answer_that_a_changed_gate_hides_is_never_revealed(chair, first, second, paper):
    answer(first, paper, suites="other: heron-41")
    submit(first, paper, eval="None")
    submit(second, paper, eval="None")
    assert (dependants(paper), state(paper)) == (["not_asked"] * 3, "final")
    assert not Outcome.objects.filter(criterion__code="suites", first_verdict__isnull=False).exists()
    assert access.own_verdicts(first.member, first.review_of(paper)).filter(label="other: heron-41").exists()


def test_differing_on_a_gate_is_one_dispute_and_closing_it_asks_nothing(first, second, paper):
    submit(first, paper)
    submit(second, paper, eval="None")
    assert (outcomes_of(paper)["eval"], dependants(paper)) == ("dispute", ["waiting"] * 3)
    assert not queue(first.member).exists()
    settle(first, second, paper, "eval", "None")
    assert (dependants(paper), state(paper)) == (["not_asked"] * 3, "final")


def test_whoever_was_not_asked_answers_blind_once_the_gate_ends_open(first, second, paper):
    submit(first, paper, suites="SPEC; other: heron-41")
    answer(second, paper, overhead="9")  # a draft that they then hid
    submit(second, paper, eval="None")
    settle(first, second, paper, "eval", "Measured")
    assert (dependants(paper), state(paper)) == ([None] * 3, "rechecking")
    assert (queue(first.member).count(), queue(second.member).count()) == (0, 1)
    assert work_of(second.member).kinds == "1 set of further questions"
    assert [each.code for each in open_criteria(second.member, second.review_of(paper))] == list(DEPENDANTS)
    assert submit(second, paper, suites="SPEC; other: Heron-41")
    assert (dependants(paper), state(paper)) == (["SPEC; other: heron-41", "correct", "5"], "final")
    assert integrity.faults() == []


def test_what_both_answered_is_revealed_as_soon_as_the_gate_is_settled(first, second, paper):
    submit(first, paper, suites="Own")
    submit(second, paper, eval="Simulated", suites="SPEC")
    settle(first, second, paper, "eval", "Simulated")
    assert dependants(paper) == ["dispute", "waiting", "not_asked"]
    assert not Paper.objects.get(pk=paper.pk).in_results


def test_a_gate_that_closes_and_opens_again_loses_no_final_label(first, second, paper):
    submit(first, paper, subset="flawed")
    submit(second, paper)
    settle(first, second, paper, "subset", "flawed")
    for label, expected, flaws in (("None", ["not_asked"] * 3, 0), ("Measured", ["SPEC", "flawed", "5"], 1)):
        reopen(first, paper, "eval")
        settle(first, second, paper, "eval", label)
        assert (dependants(paper), state(paper), Paper.objects.get(pk=paper.pk).flawed) == (expected, "final", flaws)


def test_a_recheck_of_a_gate_that_ends_closed_sets_its_dependants_aside(chair, first, second, paper):
    submit(first, paper)
    submit(second, paper)
    edit(chair, "eval", "change", name="Is anything measured")
    submit(first, paper, eval="None")
    submit(second, paper, eval="None")
    assert (dependants(paper), state(paper)) == (["not_asked"] * 3, "final")


def test_a_new_criterion_behind_a_closed_gate_sends_nobody_back(chair, first, second, paper):
    submit(first, paper, eval="None")
    submit(second, paper, eval="None")
    editing.add_criterion(
        chair.member, {"code": "runs", "name": "Runs", "asked_if": {"code": "eval", "is": ["Measured"]}}
    )
    assert (outcomes_of(paper)["runs"], state(paper)) == ("not_asked", "final")
    edit(chair, "runs", asked_if=None)
    assert (state(paper), queue(first.member).count()) == ("rechecking", 1)
    assert work_of(first.member).kinds == "1 recheck"


def test_edits_that_would_break_a_gate_are_refused_and_a_new_code_is_followed(chair, survey):
    gate = survey.criteria.get(code="eval")
    with pytest.raises(Refused, match="suites is asked depending on eval, which would not be in the checklist"):
        editing.retire(chair.member, gate)
    with pytest.raises(Refused, match="being “Simulated”"):
        edit(chair, "eval", options=["Measured", "None"])
    moved = edits.with_criterion_moved(checklist_of(survey), "eval", 1)
    with pytest.raises(Refused, match="eval must come before it"):
        editing.replace_checklist(chair.member, moved, version=survey.checklist_version)
    editing.edit_criterion(chair.member, gate, {"code": "E"}, version=gate.version)
    subset = survey.criteria.get(code="subset")
    editing.edit_criterion(chair.member, subset, {"code": "S"}, version=subset.version)
    now = checklist_of(chair.member.survey)
    assert (now.criteria[1].asked_if.code, now.scores[0].criteria) == ("E", ("S", "platform"))


def test_a_single_reviewers_submission_is_the_reveal(survey, first):
    paper = survey.papers.create(title="Alone", seats=1)
    paper.reviews.create(reviewer=first.member, seat=1)
    assert submit(first, paper, eval="Simulated")
    assert (dependants(paper), state(paper)) == (["SPEC", "correct", "not_asked"], "final")
    assert outcome(paper, "eval").how == "single"
    reopen(first, paper, "eval")
    first.propose(paper, "eval", "Measured", "A made-up reason")
    assert submit(first, paper, overhead="7")
    assert (dependants(paper), state(paper)) == (["SPEC", "correct", "7"], "final")


ANSWERS = {
    "eval": ["Measured", "Simulated", "None", "other: proof"],
    "suites": ["SPEC", "SPEC; Own", "Own"],
    "subset": ["correct", "flawed"],
    "overhead": ["5", "not reported"],
    "platform": ["correct", "flawed"],
    "remark": ["One", "Two"],
}


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))])
def test_no_order_of_actions_leaves_a_gated_paper_stuck(chair, first, second, third, paper, seed):
    chance, people = random.Random(seed), {each.member.pk: each for each in (first, second, third)}

    def seated():
        return [people[review.reviewer_id] for review in Review.objects.seated().filter(paper=paper)]

    def any_answers():
        return {code: chance.choice(answers) for code, answers in ANSWERS.items()}

    def review(person=None):
        submit(person or chance.choice(seated()), paper, **any_answers())

    def settle_one():
        if codes := [code for code, found in sorted(outcomes_of(paper).items()) if found == "dispute"]:
            settle(*seated(), paper, code := chance.choice(codes), chance.choice(ANSWERS[code]))

    def reopen_one():
        if codes := sorted(outcomes_of(paper)):
            reopen(chair, paper, chance.choice(codes))

    def replace():
        (free,) = set(people.values()) - set(seated())
        assignments.replace(chair.member, chance.choice(seated()).review_of(paper), free.member)

    def afresh():
        assignments.order_fresh_review(chair.member, paper, "A made-up reason")
        for person in (first, second):
            assignments.assign(chair.member, paper, person.member)

    def retire_or_restore():
        criterion = chair.survey.criteria.get(code=chance.choice(["overhead", "suites"]))
        (editing.restore if criterion.retired_at else editing.retire)(chair.member, criterion)

    moves = [
        *[review, settle_one] * 5,
        *[reopen_one] * 2,
        replace,
        afresh,
        retire_or_restore,
        lambda: answer(chance.choice(seated()), paper, **any_answers()),
        lambda: reviews.take_back((person := chance.choice(seated())).member, person.review_of(paper)),
        lambda: edit(chair, chance.choice(list(ANSWERS)), "change", name=f"Wording {chance.random()}"),
        lambda: edit(chair, "overhead", asked_if=chance.choice([None, {"code": "suites", "is": ["Own"]}])),
        lambda: edit(chair, "eval", adopted=chance.choice([{}, {"proof": "Measured"}])),
    ]
    bystander = add_paper(chair.survey, "Left Alone", first, second)
    for person in (first, second):
        submit(person, bystander, overhead="6", remark="Three")
    for _ in range(50):
        with suppress(Refused):
            chance.choice(moves)()
        check_live_results()
    for _ in range(20):
        for person in seated():
            if queue(person.member).filter(paper=paper).exists():
                review(person)
        settle_one()
    assert state(paper) == "final"
    finals = outcomes_of(paper)
    for spec in checklist_of(chair.survey).criteria:
        gate = chair.survey.criteria.get(code=spec.asked_if.code) if spec.asked_if else None
        is_open = gate is None or set(gate.answers.categories_of(finals[gate.code])) & set(spec.asked_if.answers)
        assert (finals[spec.code] != "not_asked") == bool(is_open), spec.code
    assert integrity.faults() == []


def test_feedback_has_only_verdicts_and_a_final_version_shows_what_was_not_asked(chair, first, second, paper):
    final = follow_ups.start(chair.member, paper)
    for person in (first, second):
        submit(person, paper, subset="flawed", remark="heron-41")
        submit(person, final, suites="Own")
    written = feedback.feedback(chair.member, paper)
    assert ("subset" in written.text, "heron-41" in written.text) == (True, False)
    assert feedback.feedback(chair.member, final).unsettled == []
    changed = {
        each.criterion.code: (each.final.name, each.kind) for each in feedback.changes(chair.member, paper, final)
    }
    assert (changed["suites"], changed["subset"]) == (("Own", "changed"), ("Not asked", "fixed"))
