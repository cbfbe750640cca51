"""What the pages say was read and finished, after replacements, rechecks and conflicts."""

import pytest

from surveyapp.actions import assignments, reviews
from surveyapp.actions.checklists import calibrations, editing
from surveyapp.actions.team import conflicts
from surveyapp.exports import exporting
from surveyapp.queries.team import progress
from tests.cast import add_paper, run_jobs, words_of


@pytest.fixture
def revealed(first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    return paper


def change_meaning(chair):
    editing.edit_criterion(
        chair.member, chair.survey.criteria.get(code="F1"), {"question": "Another?"}, meaning="change", version=1
    )


def counts(chair, person):
    row = next(row for row in progress(chair.member) if row.person == person.member)
    return row.read, row.papers, row.to_read


def test_a_successor_is_not_credited_with_the_leavers_review(chair, first, third, revealed):
    review = assignments.replace(chair.member, first.review_of(revealed), third.member)
    page = words_of(third.get("paper", revealed))
    assert "first seat · Took the seat after the reveal" in page
    assert 'First seat <div class="muted small">First Reader</div>' in page
    assert "My review" not in page
    assert counts(chair, third) == (0, 0, 0)
    assert third.member in [row.person for row in chair.get("overview").context["view"].busy]
    assert "You have read" not in third.get("overview").text
    assert third.get("review", review).url == third.url("reconcile", revealed)


def test_after_a_successors_recheck_each_verdict_has_its_author(chair, first, second, third, revealed):
    review = assignments.replace(chair.member, first.review_of(revealed), third.member)
    change_meaning(chair)
    assert counts(chair, third) == (0, 1, 1)
    third.submit(revealed)
    second.submit(revealed)
    authors = {row.code: names for row, names in chair.get("paper", revealed).context["summaries"]}
    assert authors == {"A1": ["First Reader", ""], "B4": ["First Reader", ""], "F1": ["Third Reader", ""]}
    sheet = third.get("review", review).context["sheet"]
    assert ([row.criterion.code for row in sheet.rows], sheet.left) == (["F1"], 0)


def test_read_ignores_a_change_of_meaning_and_calibration(chair, survey, first, second, revealed):
    waiting, unread = (add_paper(survey, title, first, second) for title in ("Waiting", "Unread"))
    first.submit(waiting)
    assert counts(chair, first) == (2, 3, 1)
    change_meaning(chair)
    calibrations.start(chair.member, "Warm-up", [unread.pk])
    assert counts(chair, first) == (2, 3, 4)
    assert "read 2 of your 3 papers" in first.get("overview").text
    for paper in (revealed, waiting):
        first.submit(paper)
        reviews.take_back(first.member, first.review_of(paper))
    assert counts(chair, first) == (1, 3, 4)


def test_exports_and_results_agree_on_finished_during_a_recheck(chair, survey, first, second):
    for number in range(2):
        paper = add_paper(survey, f"Paper {number}", first, second)
        first.submit(paper)
        second.submit(paper)
    change_meaning(chair)
    assert "2 finished papers" in words_of(chair.get("results"))
    assert "2 finished papers" in words_of(chair.get("overview"))
    page = words_of(chair.get("exports"))
    assert "2 finished papers." in page
    assert "2 of the finished papers await a recheck" in page
    assert "2 finished papers await a recheck" in chair.post("exports", export="counts csv", k=2).text


def test_an_export_that_a_conflict_closed_is_not_ready(chair, paper):
    exporting.start(chair.member, "full")
    run_jobs()
    assert ">Ready<" in chair.get("exports").text
    conflicts.declare(chair.member, paper)
    page = chair.get("exports").text
    assert (">Ready<" in page, "Closed by a conflict" in page) == (False, True)
