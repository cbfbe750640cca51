"""Pages whose Monte Carlo p-values come after them. Here every family is slow."""

from concurrent.futures import Future

import pytest

from surveyapp.actions.team import conflicts
from surveyapp.models import Paper
from surveyapp.queries.results.live import Results
from surveyapp.reports.numbers import p_equals
from surveyapp.stats.selection import View
from tests.cast import words_of
from tests.web.test_results import rate

DRAWING = "Drawing the Monte Carlo p-values"


@pytest.fixture(autouse=True)
def _close_years(chair, monkeypatch):
    monkeypatch.setattr("surveyapp.stats.families.MOST_QUICK_DF", 0)
    rate(chair, {2010: 2, 2011: 1, 2012: 2})
    rate(chair, {2010: 3, 2011: 4, 2012: 2}, "correct,flawed,correct", "Egret")


@pytest.fixture
def waiting(monkeypatch):
    """Each draw that was asked for. It ends when it is called."""
    asked = []

    def submit(work):
        future = Future()
        asked.append(lambda error=None: future.set_exception(error) if error else future.set_result(work()))
        return future

    monkeypatch.setattr("surveyapp.queries.results.draws._drawer.submit", submit)
    return asked


def poll(chair, route):
    return chair.client.get(chair.url(route), headers={"HX-Request": "true"})


def sentence(chair):
    p = Results(chair.member).report(View()).criteria[0].test.p_monte_carlo
    return f"which needs no large counts, gives {p_equals(p)}"


@pytest.mark.parametrize("route", ["results-tests", "results-criterion"])
def test_the_page_comes_first_and_its_draws_follow_once(chair, waiting, route):
    for _ in range(2):
        page = words_of(chair.get(route))
        assert DRAWING in page
        assert "Monte Carlo test, which" not in page
        assert poll(chair, route).status_code == 204
    (finish,) = waiting
    finish()
    for answer in (poll(chair, route), chair.get(route)):
        assert sentence(chair) in words_of(answer)
        assert DRAWING not in answer.text
        assert ">…</td>" not in answer.text


def test_after_a_change_the_next_poll_has_the_new_p_values(chair, waiting):
    chair.get("results-tests")
    before = sentence(chair)
    conflicts.declare(chair.member, Paper.objects.get(title="Heron 2011 0"))
    (finish,) = waiting
    finish()
    page = words_of(poll(chair, "results-tests"))
    assert before != sentence(chair)
    assert sentence(chair) in page
    assert len(waiting) == 1


def test_draws_that_failed_are_made_again(chair, waiting):
    chair.get("results-tests")
    waiting[0](MemoryError())
    assert DRAWING in chair.get("results-tests").text
    page = words_of(poll(chair, "results-tests"))
    assert sentence(chair) in page


def test_downloads_and_the_write_up_do_not_put_anything_off(chair, waiting):
    assert ">…</td>" in chair.get("results-tests").text
    p = Results(chair.member).report(View()).criteria[0].test.p_monte_carlo
    assert str(p) in chair.get("results-table", name="tests", format="csv").text
    assert Results(chair.member).methods(View()) == Results(chair.member).write_up(View()).methods
    assert "adding a Monte Carlo p-value" in words_of(chair.get("results-write-up"))
