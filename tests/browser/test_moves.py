"""Each way of losing a move while reconciling, or of putting it in the wrong place, and that none does."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from surveyapp.actions import assignments
from surveyapp.models import Conflict, Event
from tests.cast import add_paper, outcome
from tests.review_page import card, expect_saved, write_note

MOVES = "**/outcomes/*/"
CODES = ("A1", "B4", "F1")


@pytest.fixture
def page(open_as, first, second, paper):
    first.submit(paper, **dict.fromkeys(CODES, "flawed"))
    second.submit(paper)
    page = open_as(first, first.url("reconcile", paper))
    page.on("dialog", lambda dialog: dialog.accept())
    return page


def proposals(paper):
    return [outcome(paper, code).proposed_label for code in CODES]


def thread(paper, code):
    return list(outcome(paper, code).events.values_list("kind", "note"))


@pytest.mark.parametrize("pause", [0, 500])
def test_each_key_lands_on_the_dispute_that_was_current(page, gate, paper, pause):
    gate.latency = 0.6
    page.keyboard.type("212", delay=pause)
    expect_saved(page)
    assert proposals(paper) == ["flawed", "correct", "flawed"]


def test_moves_on_one_dispute_follow_each_other(page, gate, paper):
    gate.latency = 0.6
    page.keyboard.type("2k1k")
    write_note(page, "Let somebody else say")
    card(page, "A1").get_by_role("button", name="Call for an arbiter").dblclick()
    expect_saved(page)
    assert thread(paper, "A1") == [("proposed", ""), ("proposed", ""), ("arbiter-called", "Let somebody else say")]
    assert proposals(paper) == ["correct", "", ""]


def test_a_waiting_move_does_not_pass_over_the_partners(page, second, paper):
    page.route(MOVES, lambda route: (route.fetch(), route.abort()))
    page.keyboard.type("2k2k1")
    expect(page.locator("#save-status")).to_have_text("Not saved (2)")
    second.propose(paper, "A1", "underspecified", "Halfway")
    page.unroute_all(behavior="wait")
    expect(card(page, "A1")).to_contain_text("changed while you were working")
    expect(card(page, "A1").get_by_role("button", name="Accept Underspecified")).to_be_visible()


def test_a_refusal_stays_on_its_card_and_holds_the_next_paper_back(page, gate, violations, paper):
    gate.latency = 0.3
    page.keyboard.type("312")
    page.keyboard.press("Control+Enter")
    expect(card(page, "A1")).to_be_focused()
    expect(card(page, "A1")).to_contain_text("Not saved: Propose Underspecified")
    expect(card(page, "A1")).to_contain_text("Give a reason")
    expect(card(page, "F1")).to_contain_text("You proposed")
    assert proposals(paper) == ["", "correct", "flawed"]
    assert violations(page) == []
    write_note(page, "It does not say")
    page.keyboard.type("3")
    expect_saved(page)
    assert thread(paper, "A1") == [("proposed", "It does not say")]
    expect(page.locator(".unsaved")).to_have_count(0)


def test_the_next_paper_waits_for_the_moves(page, gate, survey, first, second, paper):
    following = add_paper(survey, "The Next Paper", first, second)
    first.submit(following, B4="flawed")
    second.submit(following)
    gate.latency = 0.6
    page.keyboard.type("21")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("2")  # meant for the next paper
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")
    assert proposals(paper) == ["flawed", "correct", ""]


def test_going_offline_is_said_and_the_moves_outlast_the_tab(page, paper):
    context, url = page.context, page.url
    context.set_offline(True)
    expect(page.locator("#offline")).to_contain_text("The server cannot be reached")
    write_note(page, "written on the train")
    page.keyboard.type("21")
    expect(page.locator("#save-status")).to_have_text("Not saved (2)")
    expect(page.locator("#save-banner")).to_contain_text("kept in this browser")
    expect(card(page, "A1")).to_contain_text("written on the train")
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    expect_saved(page)
    assert (proposals(paper), outcome(paper, "A1").reason) == (["flawed", "correct", ""], "written on the train")


def test_a_comment_whose_answer_was_lost_counts_once(page, paper):
    page.route(MOVES, lambda route: (route.fetch(), route.abort()), times=2)
    write_note(page, "See Table 2")
    card(page, "A1").get_by_role("button", name="Comment").click()
    expect_saved(page)
    assert Event.objects.filter(kind="commented").count() == 1


def test_an_expired_sign_in_keeps_the_move(page):
    Session.objects.all().delete()
    page.keyboard.type("2")
    expect(page.get_by_role("link", name="sign in again")).to_be_visible()
    expect(card(page, "A1")).to_contain_text("Not saved: Propose Flawed")


def test_the_open_page_follows_a_partner_who_leaves_and_a_changed_checklist(page, survey, second, paper):
    second.propose(paper, "A1", "correct")
    expect(page.get_by_role("button", name="Accept Correct")).to_be_visible()
    assignments.hand_back(second.member, second.review_of(paper))
    expect(card(page, "A1")).to_contain_text("withdrawn when its author left")
    expect(page.get_by_role("button", name="Accept Correct")).to_have_count(0)
    card(page, "B4").get_by_role("textbox").fill("Half a thought")
    survey.criteria.filter(code="B4").update(retired_at=survey.created_at)
    expect(card(page, "B4")).to_contain_text("no longer asked")
    expect(card(page, "B4").get_by_role("button")).to_have_count(0)
    expect(card(page, "B4").get_by_role("textbox")).to_have_value("Half a thought")


def test_a_reviewer_declares_a_conflict_while_reconciling(page, first, paper):
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Declare a conflict").click()
    expect(page.get_by_text("Your conflict is recorded")).to_be_visible()
    assert Conflict.objects.get(member=first.member, paper=paper).flagged


def test_losing_the_paper_is_said_once_and_the_words_stay(page, chair, first, paper):
    page.context.set_offline(True)
    write_note(page, "written on the train")
    page.keyboard.type("212")
    assignments.replace(chair.member, first.review_of(paper), None)
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_contain_text("no longer yours")
    expect(page.locator(".unsaved", has_text="Not saved")).to_have_count(3)
    expect(page.locator("#save-banner")).not_to_contain_text("resumes")
    expect(card(page, "A1").locator("[name=text]")).to_have_value("written on the train")
    expect(page.get_by_role("button", name="Dismiss")).to_have_count(1, timeout=3000)
    expect(page.get_by_text("no longer yours").filter(visible=True)).to_have_count(1)
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".unsaved")).to_have_count(0)
