import zipfile

from playwright.sync_api import expect

from surveyapp.models import Outcome
from tests.cast import run_jobs

HEADER = "name;year;Ann A1;Bo A1;Ann B4;Bo B4;Ann F1;Bo F1"


def test_a_chair_maps_a_spreadsheet_and_exports_it(chair, open_as, violations):
    rows = [f"Paper {n};2015;ok;ok;flawed;Flawed;NA;n/a" for n in range(5)]
    file = {"name": "ours.csv", "mimeType": "text/csv", "buffer": "\n".join([HEADER, *rows]).encode()}
    page = open_as(chair, chair.url("ratings-import"))
    page.get_by_label("Ratings file").set_input_files(file)
    page.get_by_role("button", name="Read the file").click()
    expect(page.locator("#preview")).to_contain_text("No column says which paper")
    page.get_by_label("Read name as").select_option(label="Title")
    expect(page.locator("#preview")).to_contain_text("“ok” is not a label")
    assert violations(page) == []
    page.get_by_label("Read the value ok as").select_option(label="Correct")
    page.get_by_role("button", name="Import ratings").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="Ratings imported")).to_be_visible()
    assert Outcome.objects.filter(first_label="correct", second_label="correct", criterion__code="A1").count() == 5

    page.locator(".stage summary", has_text="Share").click()
    page.get_by_role("link", name="Exports").click()
    assert violations(page) == []
    page.get_by_role("button", name="Export anonymized").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    page.get_by_label("I understand").check()
    assert violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert zipfile.ZipFile(download.value.path()).read("ratings.csv").count(b",final,correct,flawed,n/a") == 5
