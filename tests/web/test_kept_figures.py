"""A figure is drawn once, and kept until something that it shows changes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts
from surveyapp.queries import kept_files
from surveyapp.queries.results import live
from surveyapp.reports import drawing
from tests.cast import add_paper, add_person, outcome


@pytest.fixture(autouse=True)
def _nothing_kept(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def drawings(monkeypatch):
    """The kinds of the files that were drawn. Each file holds its number."""
    kinds = []

    def render(draw, kind, remark=""):
        kinds.append(kind)
        return b"drawing %d" % len(kinds)

    monkeypatch.setattr(drawing, "render", render)
    return kinds


@pytest.fixture
def finished(paper, first, second):
    for person in (first, second):
        person.submit(paper, A1="flawed")
    return paper


@pytest.mark.parametrize("route", ["results-figure", "quality-trend-image", "flow-diagram"])
def test_a_figure_is_kept_until_its_numbers_change(survey, chair, first, second, finished, drawings, route):
    assert chair.get(route).text == "drawing 1"
    reconciling.comment(chair.member, outcome(finished, "A1"), "Well spotted.")
    assert chair.get(route).text == "drawing 1"
    live._kept.clear()  # as in another process
    assert chair.get(route).text == "drawing 1"

    another = add_paper(survey, "Another Paper", first, second)
    for person in (first, second):
        person.submit(another)
    assert chair.get(route).text == "drawing 2"


def test_a_draft_and_a_dispute_change_no_figure(survey, chair, first, second, finished, drawings):
    chair.get("results-figure")
    another = add_paper(survey, "Another Paper", first, second)
    first.submit(another, A1="flawed")
    assert chair.get("results-figure").text == "drawing 1"
    second.submit(another)
    assert chair.get("results-figure").text == "drawing 1"


@pytest.mark.parametrize("route", ["results-figure", "quality-trend-image", "flow-diagram"])
def test_a_kept_figure_reaches_nobody_who_may_not_see_its_papers(
    survey, chair, first, second, finished, drawings, route
):
    other, theirs = add_person(survey, "Other Chair", "chair"), add_paper(survey, "Their Paper", first, second)
    for person in (first, second):
        person.submit(theirs)
    assert chair.get(route).text == other.get(route).text == "drawing 1"
    conflicts.declare(other.member, theirs)
    assert other.get(route).text == "drawing 2"
    assert chair.get(route).text == "drawing 1"
    assert first.get(route).status_code == 404


def asked_three_times_at_once(ask):
    """What each got, and how often it was made. Making it lasts until all three have begun to ask."""
    asking, made = threading.Semaphore(0), []

    def make():
        made.append(1)
        if len(made) == 1:
            assert all(asking.acquire(timeout=60) for _ in range(3))
        return b"made"

    def one(_):
        asking.release()
        return ask(make)

    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(one, range(3))), len(made)


def test_a_file_asked_for_three_times_at_once_is_made_once(tmp_path):
    """Threads share nothing here but the folder, as processes do."""
    assert asked_three_times_at_once(lambda make: kept_files.made_once(1, "figure", make)) == ([b"made"] * 3, 1)
    assert [path.suffix for path in tmp_path.glob("results-cache/*")] == [""]


def test_numbers_asked_for_three_times_at_once_are_computed_once(chair, monkeypatch):
    results = live.Results(chair.member)
    monkeypatch.setattr(live.access, "conflicted_ids", lambda member: frozenset())  # threads cannot see the database
    assert asked_three_times_at_once(lambda make: results.remember("numbers", make)) == ([b"made"] * 3, 1)


def test_a_failure_is_not_kept_and_blocks_nobody():
    with pytest.raises(ZeroDivisionError):
        kept_files.made_once(1, "figure", lambda: 1 / 0)
    assert kept_files.made_once(1, "figure", lambda: b"made") == b"made"


def test_a_file_is_made_where_none_can_be_kept(tmp_path):
    (tmp_path / "results-cache").touch()
    assert kept_files.made_once(1, "figure", lambda: b"made") == b"made"
