"""What the pages of reviews and outcomes make of questions and gates."""

import pytest

from surveyapp.actions import reviews, states
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import follow_ups
from surveyapp.models import Criterion, Paper, Review
from surveyapp.queries.outcomes.offers import offers
from tests.cast import add_paper, outcome, words_of
from tests.questions import QUESTIONS, USUAL, answer, outcomes_of, submit
from tests.review_page import stored


@pytest.fixture
def checklist():
    return QUESTIONS


def post_row(person, paper, code, picked=(), typed=""):
    criterion = person.survey.criteria.get(code=code)
    key, version = f"{criterion.pk}-{criterion.revision}", stored(person, paper, "version").get(code, 0)
    fields = {f"label-{key}": list(picked), f"typed-{key}": typed, f"version-{key}": version}
    return person.post("review", person.review_of(paper), **fields)


def review_page(person, paper):
    return words_of(person.get("review", person.review_of(paper)))


def test_in_a_plain_form_what_was_changed_last_counts(first, paper):
    for picked, typed, expected in [
        (["None"], "", "None"),
        (["None"], "A proof", "other: A proof"),
        (["Simulated"], "A proof", "Simulated"),
    ]:
        post_row(first, paper, "eval", picked, typed)
        assert stored(first, paper) == {"eval": expected}


def test_a_refused_number_comes_back_as_typed_with_the_reason(first, paper):
    answer(first, paper)
    refused = post_row(first, paper, "overhead", typed="-3")
    assert 'value="-3"' in refused.text
    assert "overhead is at least 0, so it cannot be -3." in refused.text
    assert stored(first, paper)["overhead"] == "5"


def test_another_spelling_of_the_stored_answer_is_no_change(first, paper):
    submit(first, paper)
    assert post_row(first, paper, "overhead", typed="5.0 %").status_code == 302


def test_a_cached_row_follows_its_options_and_its_gate(first, paper):
    assert review_page(first, paper).count("is-unasked") == 3
    Criterion.objects.filter(code="suites").update(options=["SPEC", "Octane"])
    assert "Octane" in review_page(first, paper)
    post_row(first, paper, "eval", ["Simulated"])
    assert review_page(first, paper).count("is-unasked") == 2


def test_a_revealed_review_and_the_paper_say_what_was_not_asked(first, second, paper):
    answer(first, paper, overhead="41.5")
    submit(first, paper, eval="None")
    submit(second, paper, eval="None")
    assert review_page(first, paper).count("Not asked") == 3
    assert "41.5" not in review_page(first, paper)
    page = words_of(first.get("paper", paper))
    assert (page.count("Not asked"), page.count("In dispute")) == (3, 0)


def test_answers_given_after_the_gate_was_settled_stay_in_the_revealed_review(first, second, paper):
    submit(first, paper)
    submit(second, paper, eval="None")
    assert review_page(second, paper).count("Waits for its gate") == 3
    first.propose(paper, "eval", "Measured")
    second.accept(paper, "eval")
    assert "Recheck" not in review_page(second, paper)
    submit(second, paper, overhead="41.5")
    assert 'value="41.5"' in review_page(second, paper)


@pytest.mark.parametrize(
    ("code", "theirs", "expected"),
    [
        ("eval", "other: A proof", ["Measured", "Simulated", "None", "other: A proof"]),
        ("suites", "SPEC; Own", ["SPEC", "SPEC; Own", "SPEC; Own", "SPEC"]),
        ("suites", "Own", ["SPEC", "Own", "SPEC; Own"]),
        ("overhead", "9", ["5", "9", "not reported"]),
    ],
)
def test_what_a_dispute_offers_in_one_key(first, second, paper, code, theirs, expected):
    submit(first, paper)
    submit(second, paper, **{code: theirs})
    assert [offer.answer.label for offer in offers(outcome(paper, code))] == expected


def test_two_texts_are_shown_as_kept_and_cannot_be_reopened(first, second, paper):
    submit(first, paper, remark="<b>Mine</b>")
    submit(second, paper, remark="Theirs")
    page = first.get("reconcile", paper, outcome=outcome(paper, "remark").pk).text
    assert all(words in page for words in ("&lt;b&gt;Mine", "Theirs", "Both kept"))
    assert 'value="reopen"' not in page


def test_a_single_reviewer_gives_a_reopened_answer_again(survey, first):
    paper = add_paper(survey, "Read Once", first, seats=1)
    states.refresh_one(paper.pk)
    submit(first, paper)
    reopened = reconciling.reopen(first.member, outcome(paper, "overhead"), "A misreading", version=1)
    page = words_of(first.get("reconcile", paper))
    assert "1 reopened answer to give again" in page
    assert not any(words in page for words in ("Propose", "Call for an arbiter", "In dispute"))
    first.post("outcome-move", reopened, move="propose", version=reopened.version, **{f"typed-{reopened.pk}": "7%"})
    assert outcomes_of(paper)["overhead"] == "7"


def test_the_final_version_shows_which_answers_changed(chair, first, second, paper):
    for person in (first, second):
        submit(person, paper)
    final = follow_ups.start(chair.member, Paper.objects.get(pk=paper.pk))
    for person in (first, second):
        submit(person, final, eval="Simulated", remark="Shorter")
    response = chair.get("follow-up", final)
    changed = [change.criterion.code for change in response.context["changes"] if change.kind == "changed"]
    assert changed == ["eval", "overhead"]
    assert "Not asked" in response.text


def test_a_closed_round_says_who_was_not_asked(chair, survey, first, second):
    paper = add_paper(survey, "For Practice")
    calibration = calibrations.start(chair.member, "Round 1", [paper.pk], [first.member.pk, second.member.pk])
    for person, given in ((first, USUAL), (second, USUAL | {"eval": "None"})):
        review = Review.objects.get(calibration=calibration, reviewer=person.member)
        for criterion in survey.criteria.all():
            reviews.save_verdict(person.member, review.pk, criterion.pk, label=given[criterion.code], version=0)
        reviews.submit(person.member, review)
    calibrations.close(chair.member, calibration)
    results = chair.get("calibration", calibration).context["results"]
    not_asked = [result.criterion.code for result in results if result.pairs[0].not_asked == ["Other Reader"]]
    assert not_asked == ["suites", "subset", "overhead"]


def test_the_preview_has_every_kind_and_each_condition(chair):
    page = words_of(chair.get("checklist-preview"))
    for words in (
        "Other answer to eval",
        "Number for overhead, in %",
        "Answer to remark",
        "Asked only if suites is SPEC",
    ):
        assert words in page
