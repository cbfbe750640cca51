"""The board, the trend and the feedback."""

import pytest

from surveyapp.actions.results import baselines
from surveyapp.actions.team import conflicts
from tests.cast import add_paper


@pytest.fixture
def papers(survey, chair, first, second):
    found = {}
    for title, labels in {"Small": {"B4": "flawed"}, "Serious": {"A1": "underspecified"}, "Own": {}}.items():
        found[title] = add_paper(survey, title, first, second)
        for person in (first, second):
            person.submit(found[title], **labels)
    conflicts.declare(chair.member, found["Own"])
    return found


def test_the_board_ranks_filters_and_counts_what_it_leaves_out(api, chair, papers, paper):
    board = api(chair).get("quality/")
    assert [(row["title"], row["high_impact"]) for row in board["results"]] == [("Serious", ["A1"]), ("Small", [])]
    assert board["totals"] == {"finished": 2, "pending": 1, "with_flaw": 2, "with_high_impact": 1, "left_out": 1}
    assert [row["flaws"] for row in api(chair).rows("quality/", count="flawed")] == [1, 0]
    assert [row["title"] for row in api(chair).rows("quality/", q="small")] == ["Small"]


def test_the_trend_joins_earlier_editions(api, chair, papers):
    old = baselines.add(chair.member, "Earlier", b"criterion,year,applicable,flawed,underspecified\nA1,2010,10,4,1")
    points = [(each["label"], each["all"]) for each in api(chair).get("quality/trend/")["venue"]]
    assert points == [("2010", {"hits": 5, "total": 10}), ("2015", {"hits": 2, "total": 6})]
    (point,) = api(chair).get("quality/trend/", criterion="B4", without=old.pk)["venue"]
    assert point["all"] == {"hits": 1, "total": 2}
    assert "Choose from: A1, B4, F1" in api(chair).get("quality/trend/", 400, criterion="Z9")["message"]


def test_a_stale_edit_is_answered_with_what_is_stored(api, chair, papers):
    url = f"papers/{papers['Small'].pk}/feedback/"
    read = api(chair).get(url)
    assert (read["edited_at"], read["text"]) == (None, read["generated"])
    assert api(chair).put(url, text="First", version=0, labels_stamp=read["labels_stamp"])["edited_at"]
    assert api(chair).put(url, 409, text="Second", version=0)["current"]["text"] == "First\n"
    api(chair).put(url, 409, text="Second", version=1, labels_stamp="other")
    assert "at most" in api(chair).put(url, 400, text="x" * 200_001, version=1)["message"]


def test_conflicts_and_roles_bind(api, chair, first, papers):
    own = f"papers/{papers['Own'].pk}/feedback/"
    api(chair).get(own, 404)
    api(chair).put(own, 404, text="Fine work", version=0)
    api(chair).delete(f"{own}?version=0", 404)
    assert [row["title"] for row in api(chair).rows("feedback/")] == ["Small", "Serious"]
    for url in ("quality/", "quality/trend/", "feedback/", "feedback/download/", own):
        api(first).get(url, 404)
