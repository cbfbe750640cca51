import pytest
from playwright.sync_api import expect

from surveyapp.models import Paper
from tests.cast import run_jobs

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]

SHEET = "Thema;Jahr;Authors;Date;Ort\nHérons à la mer;2015;Ruiz, Ana;2024-01-01;CCS\n"


def test_a_chair_chooses_the_columns_of_a_sheet_without_a_title(chair, open_as, violations):
    page = open_as(chair, chair.url("papers-import"))

    def press(button):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        run_jobs()

    sheet = {"name": "sheet.csv", "mimeType": "text/csv", "buffer": SHEET.encode("cp1252")}
    page.get_by_label("File").set_input_files(sheet)
    press("Preview")
    page.get_by_label("Title").select_option(label="Thema")
    press("Preview again")
    expect(page.get_by_text("No record has a venue.")).to_be_visible()
    expect(page.get_by_text("year from “Date”")).to_be_visible()
    expect(page.get_by_text("was read as Windows-1252")).to_be_visible()
    assert violations(page) == []
    page.get_by_label("Year").select_option(label="Jahr")
    page.get_by_label("Venue").select_option(label="Ort")
    page.get_by_label("Authors").select_option(label="Leave empty")
    press("Preview again")
    press("Import 1 paper")
    assert list(Paper.objects.values_list("title", "year", "venue", "authors")) == [
        ("Hérons à la mer", 2015, "CCS", [])
    ]
