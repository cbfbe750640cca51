import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.checklist.types import Checklist
from surveyapp.formats.checklist_toml import built_in
from surveyapp.pdf.typeset import typeset
from tests.cast import run_jobs
from tests.hotcrp_site import as_json, submission
from tests.review_page import ENDLESS_PAUSES

SENTENCE = "Over these made-up programs, the geometric mean of the overhead is 150%."


@pytest.fixture
def checklist():
    return Checklist("Two flaws", tuple(each for each in built_in().criteria if each.code in ("B5", "F1")))


def test_from_a_pointer_and_a_number_check_to_attached_evidence(open_as, violations, chair, first, paper):
    documents.attach(chair.member, paper, ContentFile(typeset(SENTENCE), name="paper.pdf"))
    review = first.review_of(paper)
    page = open_as(first, first.url("review", review))
    row = page.locator("[data-criterion=B5]")
    expect(row).to_contain_text("Looking for passages")
    run_jobs()

    row.get_by_role("button", name=SENTENCE).click()
    expect(page.locator(".held").first).to_be_visible()
    page.keyboard.press("e")

    page.keyboard.press("c")
    row.get_by_label("Result of each benchmark").fill("bzip2 0,0%\nmcf 300,0%")
    row.get_by_label("The paper's figure").fill("150%")
    page.keyboard.press("Enter")
    row.get_by_role("button", name="It is a decimal mark").click()
    expect(row).to_contain_text("150% matches the arithmetic mean")
    assert violations(page) == []
    page.keyboard.press("Enter")
    expect(row.locator("[data-evidence-list] li")).to_have_count(2)
    expect(page.locator("#save-status")).to_have_attribute("data-state", "saved")

    verdict = access.own_verdicts(first.member, review).get()
    quote, check = verdict.evidence
    assert quote == {"kind": "quote", "page": 1, "text": SENTENCE}
    assert "0.0%, 300.0%" in check["text"]
    assert "Geometric mean: 100%" in check["text"]
    assert verdict.label == ""

    page.keyboard.press("j")
    expect(page.locator("[data-criterion=F1]")).to_contain_text("No passage found")
    page.keyboard.press("k")
    page.keyboard.press("p")
    expect(page.locator(".held").first).to_be_visible()


def test_from_hotcrp_to_feedback(open_as, violations, chair, first, second, paper):
    page = open_as(chair, chair.url("quality"), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Import from HotCRP").click()
    export = as_json(submission(3), submission(4, status="draft"))
    page.get_by_label("File").set_input_files({"name": "data.json", "mimeType": "text/plain", "buffer": export})
    page.get_by_label("Venue").fill("Conf")
    page.get_by_label("Year").fill("2026")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("1 paper added, 0 already here. Skipped: 1 draft.")).to_be_visible()

    for person in (first, second):
        person.submit(paper, B5="flawed")
    page.locator(".stage summary", has_text="Review").click()
    page.get_by_role("link", name="Quality").click()
    assert violations(page) == []
    page.get_by_role("link", name="Feedback", exact=True).click()
    text = page.get_by_label("Edit the text")
    text.fill(f"Dear authors,\n{text.input_value()}")
    page.get_by_role("button", name="Copy").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.startswith("Dear authors,")
    assert "B5 Incorrect averaging" in copied


@pytest.mark.parametrize(("key", "shown"), [("p", ".held"), ("c", ".calculator")])
def test_a_key_that_comes_before_the_tools_fetches_them_and_is_not_lost(open_as, chair, first, paper, key, shown):
    documents.attach(chair.member, paper, ContentFile(typeset(SENTENCE), name="paper.pdf"))
    run_jobs()
    page = open_as(first)
    page.add_init_script(ENDLESS_PAUSES)
    page.goto(first.url("review", first.review_of(paper)), wait_until="networkidle")
    expect(page.locator(".pointers")).to_have_count(0)
    page.keyboard.press(key)
    expect(page.locator(shown).first).to_be_visible()
