import pytest
from playwright.sync_api import expect

from tests.cast import add_paper, add_person, run_jobs
from tests.hotcrp_site import as_json, submission
from tests.imports.test_submissions import bring

pytestmark = pytest.mark.slow


def test_the_chair_says_which_edition_a_file_is_from(open_as, chair):
    export = as_json(submission(3, pc_conflicts={}), submission(12, pc_conflicts={}), submission(14))
    bring(chair, export)
    page = open_as(chair, chair.url("hotcrp-import"))
    page.get_by_role("link", name="Conf 2026 (2 papers)").click()
    expect(page.get_by_label("Year")).to_have_value("2026")
    page.get_by_label("File").set_input_files({"name": "data.json", "mimeType": "text/plain", "buffer": export})
    page.get_by_label("Venue").fill("Conf26")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("Which edition is this file from?")).to_be_visible()
    page.get_by_role("button", name="Update Conf 2026").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("0 papers added, 2 already here.")).to_be_visible()
    expect(page.get_by_text("HotCRP hid the conflicts of #14")).to_be_visible()
    page.goto(chair.url("exports"))
    expect(page.get_by_label("Only HotCRP’s chairs")).to_be_checked()


def test_the_chair_decides_on_names_and_loses_no_edit(open_as, violations, chair, second):
    alice = add_person(chair.survey, "Alice Page")
    paper = add_paper(chair.survey, "Moats", alice, second)
    alice.submit(paper, B4="flawed")
    second.submit(paper, note="As alice saw, Page 7 has one run.", B4="flawed")
    page = open_as(chair, chair.url("feedback", paper))
    text = page.get_by_label("Edit the text")
    assert "As [a reviewer] saw, Page 7" in text.input_value()
    page.get_by_label("Keep").first.check()
    page.wait_for_url("**=word&**")
    assert "As alice saw, Page 7" in text.input_value()
    assert violations(page) == []
    text.fill("My own words")
    with page.expect_event("dialog"):
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_label("Replace").first.check()
    expect(text).to_have_value("My own words")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Last saved by")).to_be_visible()
    expect(text).to_have_value("My own words\n")
    assert violations(page) == []
