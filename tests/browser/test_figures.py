from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.figures import FIGURES, REGION
from tests.review_page import card, drag, expect_saved, give_pdf, review_url, row, stored, word


@pytest.fixture
def page(open_as, first, paper):
    give_pdf(first, paper, FIGURES)
    return open_as(first, review_url(first, paper))


def point(page, number, x, y):
    box = page.locator(f'.pdf-page[data-number="{number}"]').bounding_box()
    return box["x"] + x * box["width"] / 612, box["y"] + y * box["width"] / 612


def expect_picture(within):
    expect(within.locator("img.region")).to_have_js_property("complete", True)
    expect(within.locator("img.region")).not_to_have_js_property("naturalWidth", 0)


def test_a_region_reaches_the_partner_after_the_reveal(page, open_as, chair, first, second, paper):
    page.keyboard.type("]b")
    page.wait_for_selector("[data-outline] li", state="attached")
    drag(page, point(page, 2, 300, 300), point(page, 2, 100, 200))
    page.keyboard.press("e")
    expect_picture(row(page, "A1"))
    expect_saved(page)
    assert stored(first, paper, "evidence") == {"A1": [REGION]}
    page.reload()
    expect(page.locator("mark.quoted.boxed")).to_be_in_viewport()

    first.submit(paper, evidence=[REGION], A1="flawed")
    assert REGION["text"] not in second.client.get(review_url(second, paper)).text
    second.submit(paper)
    theirs = open_as(second, second.url("reconcile", paper))
    expect_picture(card(theirs, "A1"))
    card(theirs, "A1").get_by_role("button", name=REGION["text"]).click()
    expect(theirs.locator("mark.partner.boxed").first).to_be_in_viewport()

    give_pdf(chair, paper)
    theirs.reload()
    card(theirs, "A1").get_by_role("button", name=REGION["text"]).click()
    expect(theirs.locator("[data-notice]")).to_contain_text("an earlier PDF")
    expect(card(theirs, "A1").locator("img.region")).to_be_hidden()


def test_the_page_of_reasons_waits_for_a_busy_server(open_as, chair, first, second, paper):
    give_pdf(first, paper, FIGURES)
    for reader in (first, second):
        reader.submit(paper, evidence=[REGION], A1="flawed")
    page = open_as(chair, "/")
    page.route("**/*box=*", lambda route: route.fulfill(status=429, json={}), times=2)
    page.goto(urljoin(page.url, chair.url("results-reasons") + "?criterion=A1"))
    expect(page.locator("img.region[data-retried]").first).not_to_have_js_property("naturalWidth", 0)


def test_a_figure_and_a_found_sentence_are_attached_from_the_keyboard(page, violations, first, paper):
    page.keyboard.type("lf5\n")
    expect(page.locator("[data-attach]")).to_be_visible()
    expect(page.locator("[data-page-input]")).to_have_value("2")
    page.keyboard.type("e")
    page.keyboard.press("Backspace")
    expect(page.locator("[data-page-input]")).to_have_value("1")
    page.keyboard.type("/geometric mean")
    expect(page.locator("[data-find] output")).to_have_text("1 of 1")
    page.keyboard.press("Escape")
    page.keyboard.type("e")
    expect_saved(page)
    texts = [item["text"] for item in stored(first, paper, "evidence")["A1"]]
    assert texts == ["Figure 5, page 2", "We report the geometric mean, as in Fig. 5 below."]
    assert stored(first, paper) == {"A1": ""}
    page.keyboard.type("l")
    assert violations(page) == []
    page.keyboard.press("Escape")
    expect(page.locator("[data-outline]")).to_be_hidden()


def test_a_mention_shows_its_figure_and_a_link_has_a_way_back(page):
    page.mouse.move(*word(page, "Figure"))
    expect(page.locator('[data-number="1"] .pdf-link')).to_have_count(4)
    page.mouse.move(*word(page, "Fig."))
    expect_picture(page.locator(".pdf-peek"))
    expect(page.locator("[data-page-input]")).to_have_value("1")
    expect(page.locator(".pdf-link[href]")).to_have_attribute("href", "https://example.org/data")
    page.locator('[data-number="1"] [title="Go to page 3"]').click()
    expect(page.locator(".pdf-peek")).to_be_hidden()
    expect(page.locator("[data-page-input]")).to_have_value("3")
    page.locator("[data-way-back]").click()
    expect(page.locator('[data-number="1"] [title="Go to page 3"]')).to_be_in_viewport()
    expect(page.locator("[data-way-back]")).to_be_hidden()


def test_a_box_is_drawn_with_alt_before_the_outline_has_come(page, first, paper):
    page.route("**/pdf-figures.js*", lambda route: route.abort())
    start = word(page, "Figure")
    page.keyboard.down("Alt")
    drag(page, start, (start[0] + 120, start[1] + 60))
    page.keyboard.up("Alt")
    page.keyboard.press("e")
    expect_picture(row(page, "A1"))
    expect_saved(page)
    assert [item["kind"] for item in stored(first, paper, "evidence")["A1"]] == ["region"]
