"""What the review page asks of the server, and when."""

import pytest
from playwright.sync_api import expect

from surveyapp.actions.team import conflicts
from surveyapp.models import Event, Pointers
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper, run_jobs
from tests.review_page import expect_saved, give_pdf, review_url, stored

SAVES = "**/verdict/"


@pytest.fixture
def following(survey, first, second, paper):
    return add_paper(survey, "The Next Paper", first, second)


def answer_offline(page, keys):
    page.context.set_offline(True)
    page.keyboard.type(keys)
    expect(page.locator("#save-status")).to_have_text(f"Not saved ({len(keys)})")


def expect_next_paper(page):
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")


def refuse_saves_alone(route):
    """Or a retry that happens to be due could take the verdicts first."""
    route.fallback() if "step=submit" in route.request.post_data else route.abort()


def test_waiting_verdicts_go_with_the_submission_and_survive_a_lost_answer(open_as, first, second, paper, following):
    second.submit(paper)
    page = open_as(first, review_url(first, paper))
    page.route(SAVES, lambda route: (route.fetch(), route.abort()))
    page.route(SAVES, refuse_saves_alone)
    page.keyboard.type("214")
    expect(page.locator("#save-status")).to_have_text("Not saved (3)")
    submit_between_retries = """() => {
        document.querySelector("[value=submit]").click();
        return document.querySelector(".criteria").inert;
    }"""
    page.wait_for_function(submit_between_retries, polling=50)
    expect(page.locator("#submit-message")).to_contain_text("unless the last attempt got through")
    assert stored(first, paper) == {"A1": "flawed", "B4": "correct", "F1": "n/a"}
    assert first.review_of(paper).submitted_at
    page.unroute_all(behavior="ignoreErrors")
    expect_next_paper(page)
    assert Event.objects.filter(kind=Event.Kind.REVEALED).count() == 1
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('unsaved'))") == []


def test_a_stale_verdict_among_waiting_ones_stops_the_submission_alone(open_as, first, paper, following):
    page = open_as(first, review_url(first, paper))
    answer_offline(page, "214")
    page.keyboard.press("Control+Enter")
    first.answer(paper, A1="", B4="flawed", F1="")
    page.context.set_offline(False)
    expect(page.locator("#submit-message")).to_contain_text("first settle B4")
    assert stored(first, paper) == {"A1": "flawed", "B4": "flawed", "F1": "n/a"}
    page.get_by_role("button", name="Keep mine").click()
    page.keyboard.press("Control+Enter")
    expect_next_paper(page)
    assert stored(first, paper)["B4"] == "correct"


def test_a_retry_does_not_take_along_what_is_still_being_changed(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    answer_offline(page, "1")
    page.keyboard.type("2")
    for _ in range(2):  # the first may have left before that key
        page.wait_for_event("requestfailed", lambda request: request.url.endswith("/verdict/"))
    page.keyboard.type("k3")
    page.context.set_offline(False)
    expect_saved(page)
    assert (stored(first, paper)["B4"], stored(first, paper, "version")["B4"]) == ("underspecified", 1)


def test_the_next_first_page_is_in_the_browser_and_its_paper_unopened(open_as, first, paper, following):
    give_pdf(first, following, typeset("The hardware is a made-up heron board."))
    run_jobs()
    page = open_as(first)
    with page.expect_request_finished(lambda request: f"/papers/{following.pk}/pdf/pages/1/image/" in request.url):
        page.goto(review_url(first, paper))
    assert Pointers.objects.get().fixed == {}
    page.keyboard.type("111")
    page.keyboard.press("Control+Enter")
    expect_next_paper(page)
    expect(page.locator(".pdf-text")).to_contain_text("heron")
    [timing] = page.evaluate("performance.getEntriesByName(document.querySelector('.pdf-page img').src)")
    assert timing["transferSize"] <= 300  # what browsers count for the headers alone
    assert page.locator(".pdf-page img").evaluate("image => image.naturalWidth") >= 1200


def test_a_reviewer_who_lost_the_paper_meanwhile_is_told_so(open_as, chair, first, paper):
    page = open_as(first, review_url(first, paper))
    answer_offline(page, "214")
    page.keyboard.press("Control+Enter")
    conflicts.add(chair.member, first.member, paper)
    page.context.set_offline(False)
    expect(page.locator("#submit-message")).to_contain_text("no longer yours")
