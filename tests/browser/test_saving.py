"""Each way of losing work, and that none does."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from surveyapp.actions import assignments
from tests.cast import PASSWORD, add_paper
from tests.review_page import expect_saved, radio, review_url, row, stored, write_note

SAVES = "**/verdict/"


@pytest.fixture
def page(open_as, survey, first, second, paper):
    add_paper(survey, "The Next Paper", first, second)
    page = open_as(first, review_url(first, paper))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def another_tab(page):
    tab = page.context.new_page()
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(page.url)
    return tab


def expect_unsaved(page, count):
    expect(page.locator("#save-status")).to_have_text(f"Not saved ({count})")


def test_typing_ahead_of_a_slow_server_and_submit_waits(page, first, paper):
    held = []
    page.route(SAVES, lambda route: held.append(route))
    page.keyboard.type("1")
    while not held:
        page.wait_for_timeout(50)
    page.keyboard.type("k234")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("1")  # meant for the next paper
    expect(page.locator("#save-status")).to_have_text("Saving…")
    page.wait_for_timeout(300)
    assert (len(held), stored(first, paper), first.review_of(paper).submitted_at) == (1, {}, None)
    held[0].continue_()
    page.unroute(SAVES)
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")
    assert stored(first, paper) == {"A1": "flawed", "B4": "underspecified", "F1": "n/a"}


def test_answering_while_the_scripts_still_load(page, first, paper):
    held = []
    page.route("**/save-queue.js", lambda route: held.append(route))
    page.reload(wait_until="commit")
    radio(page, "B4", "Flawed").check()
    while not held:
        page.wait_for_timeout(50)
    held[0].continue_()
    expect_saved(page)
    assert stored(first, paper) == {"B4": "flawed"}


def test_going_offline(page, first, paper):
    page.context.set_offline(True)
    write_note(page, "written on the train")
    page.keyboard.type("213")
    expect_unsaved(page, 3)
    expect(page.locator("#save-banner")).to_contain_text("kept in this browser")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit-message")).to_contain_text("as soon as it is saved")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")
    assert stored(first, paper, "note")["A1"] == "written on the train"


def test_an_answer_lost_on_the_way_back_is_not_taken_for_another_tab(page, first, paper):
    page.route(SAVES, lambda route: (route.fetch(), route.abort()))
    page.keyboard.type("1")
    expect_unsaved(page, 1)
    assert stored(first, paper) == {"A1": "correct"}
    page.keyboard.type("k2")
    page.unroute_all(behavior="wait")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "flawed"}


@pytest.mark.parametrize("status", [200, 502])
def test_a_proxys_page_is_not_taken_for_a_save(page, first, paper, status):
    page.route(SAVES, lambda route: route.fulfill(status=status, body="<h1>Welcome to the hotel</h1>"))
    page.keyboard.type("2")
    expect_unsaved(page, 1)
    page.unroute(SAVES)
    expect_saved(page)
    assert stored(first, paper) == {"A1": "flawed"}


def test_a_server_restart(open_as, start_server, first, paper):
    server = start_server()
    page = open_as(first, server.url + review_url(first, paper))
    page.keyboard.type("1")
    expect_saved(page)
    server.kill()
    server.wait()
    page.keyboard.type("23")
    expect_unsaved(page, 2)
    start_server()
    expect_saved(page)
    assert stored(first, paper) == {"A1": "correct", "B4": "flawed", "F1": "underspecified"}


@pytest.mark.parametrize("ending", ["session", "cookies"])
def test_an_expired_sign_in(page, first, paper, ending):
    Session.objects.all().delete() if ending == "session" else page.context.clear_cookies()
    page.keyboard.type("21")
    expect_unsaved(page, 2)
    with page.context.expect_page() as opened:
        page.get_by_role("link", name="sign in again").click()
    expect(opened.value.locator("[name=login]")).to_be_visible()
    expect(opened.value.get_by_text("was not done")).to_have_count(0)  # the page's own requests are no lost forms
    opened.value.locator("[name=login]").fill(first.user.email)
    opened.value.locator("[name=password]").fill(PASSWORD)
    opened.value.locator("[name=password]").press("Enter")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "flawed", "B4": "correct"}
    page.keyboard.type("1")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")


def test_a_reload_in_the_middle_of_a_note(page, first, paper):
    # Not `route`: Chromium lets a request that it holds for one through when the page goes.
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send("Network.setBlockedURLs", {"urls": ["*/verdict/"]})
    page.keyboard.type("2nhalf a thou")
    page.reload()
    expect(radio(page, "A1", "Flawed")).to_be_checked()
    expect(page.get_by_label("Note on B4")).to_have_value("half a thou")
    assert stored(first, paper) == {}
    network.send("Network.setBlockedURLs", {"urls": []})
    expect_saved(page)
    assert stored(first, paper, "note") == {"A1": "", "B4": "half a thou"}
    assert page.evaluate("Object.keys(localStorage).filter(key => key.startsWith('unsaved'))") == []


def test_two_tabs_closed_while_offline_both_keep_their_work(page, first, paper):
    tab, context, url = another_tab(page), page.context, page.url
    context.set_offline(True)
    page.keyboard.type("12")
    tab.keyboard.type("3j4")
    expect_unsaved(tab, 2)
    page.close()
    tab.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    expect_unsaved(page, 1)
    earlier = stored(first, paper)  # either tab's: a tab that closes is no longer held offline, and may get through
    assert (earlier["B4"], earlier["F1"]) == ("flawed", "n/a")
    page.get_by_role("button", name="Keep mine").click()
    expect_saved(page)
    assert {earlier["A1"], stored(first, paper)["A1"]} == {"correct", "underspecified"}


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "from the old tab"), ("Use the saved one", "from the new")])
def test_a_stale_tab_shows_both_versions(page, first, paper, violations, choice, kept):
    tab = another_tab(page)
    write_note(tab, "from the new")
    expect_saved(tab)
    write_note(page, "from the old tab")
    expect(row(page, "A1").locator(".version")).to_contain_text(["from the old tab", "from the new"])
    page.keyboard.type("111")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit-message")).to_contain_text("first settle A1")
    assert stored(first, paper, "note")["A1"] == "from the new"
    assert choice != "Keep mine" or violations(page) == []
    page.get_by_role("button", name=choice).click()
    expect(page.get_by_label("Note on A1")).to_have_value(kept)
    page.keyboard.type("2")
    expect_saved(page)
    assert (stored(first, paper)["A1"], stored(first, paper, "note")["A1"]) == ("flawed", kept)


def test_a_stale_tab_cannot_submit_what_it_does_not_show(page, first, paper):
    page.keyboard.type("11")
    expect_saved(page)
    first.answer(paper, B4="flawed", F1="n/a")
    page.keyboard.press("Control+Enter")
    expect(row(page, "B4").locator(".version")).to_contain_text(["Correct", "Flawed"])
    expect(radio(page, "F1", "N/A")).to_be_checked()
    assert first.review_of(paper).submitted_at is None


def test_a_refused_change_stays_until_it_can_be_saved(page, first, paper):
    review = first.answer(paper)
    page.reload()
    first.submit(paper)
    write_note(page, "an afterthought")
    expect(page.locator("#save-banner")).to_contain_text("You have submitted this review")
    page.reload()
    expect(page.get_by_label("Note on A1")).to_have_value("an afterthought")
    expect_unsaved(page, 1)
    page.get_by_role("button", name="Take it back").click()
    expect_saved(page)
    review.refresh_from_db()
    assert (review.submitted_at, stored(first, paper, "note")["A1"]) == (None, "an afterthought")


def test_a_note_on_a_criterion_that_changed_its_meaning_is_shown_and_not_applied(page, survey, first, paper):
    survey.criteria.filter(code="A1").update(revision=2)
    write_note(page, "about the old question")
    expect_unsaved(page, 1)
    page.reload()
    expect(page.locator("#save-banner")).to_contain_text("about the old question")
    expect(page.get_by_label("Note on A1")).to_have_value("")
    page.get_by_role("button", name="Discard").click()
    expect_saved(page)
    assert stored(first, paper) == {}


def test_losing_the_paper_is_said_once_and_the_text_stays(page, chair, first, paper):
    page.context.set_offline(True)
    write_note(page, "written on the train")
    page.keyboard.type("213")
    expect_unsaved(page, 3)
    assignments.replace(chair.member, first.review_of(paper), None)
    page.context.set_offline(False)
    expect(page.get_by_text("no longer yours").first).to_be_visible()
    expect(page.locator("#save-banner")).not_to_contain_text("resumes")
    expect(page.get_by_role("button", name="Try again")).to_have_count(1, timeout=3000)
    expect(page.get_by_text("no longer yours")).to_have_count(1)
    expect(page.get_by_label("Note on A1")).to_have_value("written on the train")
    expect_unsaved(page, 3)
    assignments.assign(chair.member, paper, first.member)
    page.get_by_role("button", name="Try again").click()
    expect_saved(page)
    assert stored(first, paper) == {"A1": "flawed", "B4": "correct", "F1": "underspecified"}
