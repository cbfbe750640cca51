from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp.actions.papers import documents
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper, outcome
from tests.review_page import card


def test_from_dispute_to_arbiter_to_reopening(open_as, violations, chair, first, second, third, paper):
    documents.attach(chair.member, paper, ContentFile(typeset("We ran each benchmark once."), name="a.pdf"))
    quote = {"kind": "quote", "page": 1, "text": "each benchmark once"}
    first.submit(paper, note="One run", evidence=[quote], A1="flawed", B4="flawed")
    second.submit(paper)
    one, two = (open_as(person, person.url("reconcile", paper)) for person in (first, second))
    expect(two.locator(".outcome")).to_have_count(2)
    expect(card(two, "B4")).to_contain_text("each benchmark once")
    expect(two.locator("mark.partner").first).to_be_visible()
    assert violations(two) == []

    card(two, "B4").get_by_role("textbox").fill("Half a thought")
    one.keyboard.press("2")
    expect(card(two, "A1")).to_contain_text("First Reader proposed Flawed")
    expect(card(two, "B4").get_by_role("textbox")).to_have_value("Half a thought")
    card(two, "B4").get_by_role("button", name="Comment").click()
    expect(card(one, "B4")).to_contain_text("Half a thought")
    two.keyboard.press("k")
    two.keyboard.press("a")
    expect(card(one, "A1")).to_contain_text("Reconciled by the reviewers")

    card(one, "B4").get_by_role("button", name="Call for an arbiter").click()
    expect(card(one, "B4")).to_contain_text("Arbiter called")
    chairs = open_as(chair, "/")
    chairs.get_by_role("link", name="See it").click()
    chairs.get_by_role("link", name=paper.title).click()
    expect(chairs.get_by_label("Arbiter", exact=True)).to_have_value("")
    chairs.get_by_label("Arbiter", exact=True).select_option(label="Third Reader")
    chairs.get_by_role("button", name="Ask to arbitrate").click()
    expect(one.locator("#status")).to_contain_text("Third Reader is the arbiter")

    arbiter = open_as(third, "/")
    arbiter.get_by_role("link", name="Arbitrate").click()
    expect(card(arbiter, "B4")).to_contain_text("Reviewer B commented")
    assert "First Reader" not in arbiter.content()
    assert "Other Reader" not in arbiter.content()
    arbiter.keyboard.press("2")
    expect(card(arbiter, "B4")).to_contain_text("Give a reason")
    arbiter.keyboard.type("The paper says once")
    arbiter.keyboard.press("Escape")
    arbiter.keyboard.press("2")
    expect(two.locator("#status")).to_contain_text("No dispute is left")
    expect(card(arbiter, "B4")).not_to_contain_text("Give a reason")
    assert outcome(paper, "B4").how == "arbiter"

    two.get_by_text("3 agreed or settled").click()
    two.get_by_role("link", name="No platform").click()
    card(two, "F1").get_by_role("textbox").fill("We both missed that no machine is named")
    card(two, "F1").get_by_role("button", name="Reopen").click()
    expect(card(one, "F1")).to_contain_text("We both missed")
    one.get_by_role("link", name="History", exact=True).click()
    expect(one.locator(".thread")).to_contain_text("Other Reader reopened F1, which was Correct")
    assert violations(one) == []


def test_a_move_on_an_outdated_dispute_keeps_the_text(open_as, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    page = open_as(second)
    page.route("**/changes/**", lambda route: route.fulfill(status=204))
    page.goto(second.url("reconcile", paper))
    first.propose(paper, "B4", "flawed")
    page.get_by_role("textbox", name="Reason").fill("My long argument")
    page.get_by_role("button", name="Correct").click()
    expect(card(page, "B4")).to_contain_text("changed while you were working")
    page.unroute("**/changes/**")
    expect(page.get_by_role("button", name="Accept Flawed")).to_be_visible()
    expect(page.get_by_role("textbox", name="Reason")).to_have_value("My long argument")


def test_partners_step_through_their_papers(open_as, survey, first, second, third):
    for title, partner in (("Ours one", second), ("Theirs", third), ("Ours two", second)):
        paper = add_paper(survey, title, first, partner)
        first.submit(paper, B4="flawed")
        partner.submit(paper)
    page = open_as(first, first.url("disputes"))
    page.get_by_role("link", name="With Other Reader (2)").click()
    page.get_by_role("link", name="Step through").click()
    expect(page.locator(".outcome.current")).to_be_visible()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ours one")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Ours two")
