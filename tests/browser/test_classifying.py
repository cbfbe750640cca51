import pytest
from playwright.sync_api import expect

from surveyapp.formats import checklist_toml
from surveyapp.models import Conflict
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper
from tests.review_page import (
    FENCEPOST,
    expect_current,
    expect_saved,
    give_pdf,
    radio,
    review_url,
    row,
    stored,
    write_note,
)


@pytest.fixture
def checklist():
    return checklist_toml.built_in("benchmarking-flaws")


def test_22_criteria_take_23_keystrokes(open_as, survey, first, second, paper, checklist):
    add_paper(survey, "The Next Paper", first, second)
    page = open_as(first, first.url("next-review"))
    keys = "1234123412341234123412"
    page.keyboard.type(keys)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")
    labels = {"1": "correct", "2": "flawed", "3": "underspecified", "4": "n/a"}
    assert stored(first, paper) == {c.code: labels[key] for c, key in zip(checklist.criteria, keys, strict=True)}
    assert first.review_of(paper).submitted_at

    page.get_by_role("link", name="take it back").click()
    expect(radio(page, "A2", "Flawed")).to_be_disabled()
    page.get_by_role("button", name="Take it back").click()
    expect(radio(page, "A2", "Flawed")).to_be_enabled()
    expect(radio(page, "A2", "Flawed")).to_be_checked()


def test_keys_move_and_never_fire_in_a_note(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("1jjk")
    expect_current(page, "A3")
    expect(page.get_by_text("Are the settings that drive performance varied")).to_be_visible()
    expect(page.get_by_text("Is each suite run in full")).to_be_hidden()
    page.keyboard.type("n12 jk?/e")
    page.keyboard.press("Control+Enter")
    page.keyboard.type("29")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "correct", "A3": "flawed"}
    assert stored(first, paper, "note")["A3"] == "12 jk?/e"
    expect(page.locator("#submit-message")).to_be_empty()
    expect(page.locator("[data-left]")).to_have_text("20 left")

    page.reload()
    expect_current(page, "A2")
    page.keyboard.type("4")
    expect_current(page, "B1")
    page.keyboard.type("k0")
    expect_saved(page)
    assert stored(first, paper) == {"A1": "correct", "A2": "n/a", "A3": ""}


def test_the_guidance_can_be_shortened_for_good(open_as, first, paper, checklist):
    page = open_as(first, review_url(first, paper))
    guidance = page.get_by_text(checklist.criteria[0].guidance)
    expect(guidance).to_be_visible()
    page.keyboard.type("h")
    page.reload()
    expect(guidance).to_be_hidden()
    expect(page.get_by_text(checklist.criteria[0].question)).to_be_visible()


def test_the_keys_are_listed_and_can_be_turned_off(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("?1")
    expect(page.get_by_role("dialog")).to_contain_text("Pick a label and move on")
    page.get_by_label("Turn single keys off").check()
    page.keyboard.press("Escape")
    page.keyboard.type("1")
    expect_current(page, "A1")
    expect(page.locator("[data-left]")).to_have_text("22 left")


def test_the_list_of_keys_opens_at_its_top(open_as, first, paper):
    page = open_as(first, review_url(first, paper), viewport={"width": 1440, "height": 400})
    page.keyboard.type("?")
    expect(page.get_by_role("heading", name="Keys", exact=True)).to_be_in_viewport(timeout=2000)
    assert page.get_by_role("dialog").evaluate("box => box.scrollHeight > box.clientHeight && box.scrollTop === 0")


def test_tab_passes_through_every_row_and_out(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    visited = set()
    for _ in range(200):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.value") == "submit":
            break
        visited.add(page.locator(".is-current").get_attribute("data-criterion"))
    expect(page.get_by_role("button", name="Submit")).to_be_focused()
    assert len(visited) == 22
    assert stored(first, paper) == {}


def test_the_mouse_moves_on_except_after_a_flaw(open_as, first, paper):
    page = open_as(first, review_url(first, paper))
    radio(page, "A1", "Correct").click()
    expect_current(page, "A2")
    row(page, "A2").locator(".when").get_by_text("Flawed").click()
    expect_current(page, "A2")
    box = radio(page, "B1", "Correct").bounding_box()
    page.mouse.dblclick(box["x"] + 5, box["y"] + 5)
    expect_saved(page)
    assert stored(first, paper) == {"A1": "correct", "A2": "flawed", "B1": "correct"}


def test_submit_leads_to_what_is_missing(open_as, survey, first, second, paper):
    survey.require_reason = True
    survey.save()
    add_paper(survey, "The Next Paper", first, second)
    page = open_as(first, review_url(first, paper))
    page.keyboard.type("12" + "1" * 19)
    expect(row(page, "A2")).to_contain_text("Needs a reason")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit-message")).to_have_text("Answer F4 before you submit.")
    expect_current(page, "F4")
    page.keyboard.type("1")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#submit-message")).to_contain_text("a note or a quote on A2")
    expect_current(page, "A2")
    expect(page.locator("[data-left]")).to_have_text("1 left: A2")
    write_note(page, "Half of the suite is missing")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")


def test_the_page_is_a_plain_form_without_javascript(open_as, survey, first, second, paper, checklist):
    add_paper(survey, "The Next Paper", first, second)
    give_pdf(first, paper)
    page = open_as(first, review_url(first, paper), java_script_enabled=False)
    radio(page, "A1", "Flawed").check()
    page.get_by_label("Note on A1").fill("two\nlines")
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#submit-message")).to_contain_text("Answer A2, A3")
    for criterion in checklist.criteria[1:]:
        radio(page, criterion.code, "N/A").check()
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The Next Paper")
    assert stored(first, paper, "note")["A1"] == "two\nlines"


def test_my_work_fetches_all_the_scripts_and_styles_of_a_review(open_as, start_server, first, paper):
    give_pdf(first, paper, typeset(FENCEPOST.body))
    page, url = open_as(first), start_server().url
    page.goto(url + first.url("work"), wait_until="networkidle")
    page.get_by_role("link", name="Review next paper").click()
    page.wait_for_selector(".pdf-text span")
    entries = page.evaluate("performance.getEntriesByType('resource').map((each) => [each.name, each.transferSize])")
    sizes = {name.rpartition("/")[2]: size for name, size in entries if name.endswith((".css", ".js"))}
    assert {"review.css", "save-queue.js"} <= sizes.keys()
    assert [name for name, size in sizes.items() if size] == []


def test_most_rows_are_in_view_and_the_page_is_light(open_as, start_server, first, paper):
    give_pdf(first, paper, typeset(FENCEPOST.body * 6))
    page, requests = open_as(first), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto(start_server().url + review_url(first, paper))
    page.wait_for_selector('[data-number="2"] .pdf-text span')
    page.wait_for_load_state("networkidle")
    assert 30_000 < sum(r.sizes()["responseBodySize"] for r in requests if "/image/" not in r.url) <= 150_000
    bottom = page.locator("#review > footer").bounding_box()["y"]
    assert sum(line.bounding_box()["y"] < bottom for line in page.locator(".criterion > .line").all()) >= 14


@pytest.mark.parametrize("width", [1440, 375])
def test_the_page_is_accessible(open_as, violations, first, paper, width):
    first.answer(paper, "A note", FENCEPOST.flaws[0].evidence, A2="flawed", A3="underspecified", B1="n/a")
    if width == 1440:
        give_pdf(first, paper)
    page = open_as(first, review_url(first, paper), viewport={"width": width, "height": 900})
    page.wait_for_load_state("networkidle")
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("choice", ["Hand this paper back", "Declare a conflict"])
def test_a_reviewer_gives_a_paper_up(open_as, first, paper, choice):
    url = review_url(first, paper)
    page = open_as(first, url)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_text("More", exact=True).click()
    with page.expect_navigation():
        page.get_by_role("button", name=choice).click()
    assert first.client.get(url).status_code == 404
    assert Conflict.objects.exists() == ("conflict" in choice)
