"""Rendered rows are kept, so each change to what they show must still appear."""

import pytest

from surveyapp.models import Paper, Tag
from tests.cast import add_paper


def renew_stamp(survey):
    add_paper(survey, "Left out", status=Paper.Status.EXCLUDED)


@pytest.mark.parametrize("route", ["papers", "quality"])
def test_a_row_follows_its_paper(chair, first, second, paper, route):
    first.submit(paper)
    second.submit(paper)
    for field in ("title", "venue", "decision", "submission_id"):
        chair.get(route)
        Paper.objects.filter(pk=paper.pk).update(**{field: f"heron-{field}"})
        renew_stamp(chair.survey)
        assert f"heron-{field}" in chair.get(route).text.partition("<tbody>")[2]


def test_a_chairs_rows_are_not_shown_to_a_reviewer(chair, first, paper):
    Paper.objects.filter(pk=paper.pk).update(decision="heron-41")
    Tag.objects.create(paper=paper, name="heron-42")
    assert chair.get("papers").text.partition("<tbody>")[2].count("heron-4") == 2
    assert "heron-4" not in first.get("papers").text


def test_the_board_follows_the_name_of_a_flaw(chair, first, second, paper):
    first.submit(paper, A1="flawed")
    second.submit(paper, A1="flawed")
    assert 'title="Slowdown not measured"' in chair.get("quality").text
    chair.survey.criteria.filter(code="A1").update(name="heron-41")
    renew_stamp(chair.survey)
    assert 'title="heron-41"' in chair.get("quality").text
