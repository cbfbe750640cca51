import pytest
from playwright.sync_api import expect

from surveyapp.models import Paper, Tag
from tests.cast import add_paper, run_jobs

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_chair_imports_then_tags_papers_on_every_page(chair, open_as, violations):
    page = open_as(chair, chair.url("papers"))
    page.get_by_role("link", name="Import papers").click()
    page.get_by_label("Or paste references").fill("title\n" + "\n".join(f"Paper {n}" for n in range(60)))
    assert violations(page) == []
    for button in ("Preview", "Import 60 papers"):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        run_jobs()
    page.get_by_role("link", name="See the papers").click()
    expect(page.get_by_role("button", name="Apply")).to_be_disabled()
    page.get_by_label("All 60").check()
    page.get_by_label("Tag", exact=True).fill("birds")
    assert violations(page) == []
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Changed 60 papers.")).to_be_visible()
    assert Tag.objects.count() == 60


def test_a_reviewer_screens_by_key(survey, first, open_as, violations):
    herons, *_ = (add_paper(survey, title, status="candidate") for title in ("Herons", "Pike", "Storks"))
    page = open_as(first, f"{first.url('screening')}?from={herons.pk}")
    assert violations(page) == []
    for key, following in (("i", "Pike"), ("s", "Storks"), ("2", "Pike"), ("u", "Storks"), ("1", "Pike")):
        page.keyboard.press(key)
        expect(page.get_by_role("heading", name=following)).to_be_visible()
        page.wait_for_load_state()
    page.keyboard.type("eis a fish\n")
    expect(page.get_by_text("No candidate is waiting")).to_be_visible()
    assert list(Paper.objects.order_by("pk").values_list("status", "exclusion_reason")) == [
        ("included", ""),
        ("excluded", "is a fish"),
        ("excluded", "Off topic"),
    ]


def test_a_chair_is_asked_before_years_are_cleared_and_undoes_it(chair, survey, open_as, violations):
    for title in ("Herons", "Storks"):
        add_paper(survey, title, venue="CCS")
    page = open_as(chair, chair.url("papers"))
    page.get_by_label("Tick all on this page").check()
    page.get_by_label("What to do").select_option("year")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("clears the year of 2 papers")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="Yes, go ahead").click()
    expect(page.get_by_text("Chair Person cleared the year")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undid the change on 2 papers.")).to_be_visible()
    assert Paper.objects.filter(year=2015).count() == 2


def test_a_form_that_was_edited_after_its_preview_is_previewed_again(chair, survey, open_as):
    for number in range(5):
        add_paper(survey, f"Paper {number}")
    page = open_as(chair, chair.url("sample"))
    page.get_by_label("Papers to draw").fill("2")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("button", name="Draw 2 of 5")).to_be_visible()
    page.get_by_label("Papers to draw").fill("3")
    page.get_by_role("button", name="Draw 2 of 5").click()
    expect(page.get_by_text("Nothing was drawn")).to_be_visible()
    page.get_by_role("button", name="Draw 3 of 5").click()
    expect(page.get_by_role("button", name="Put the sample back")).to_be_visible()
    assert Paper.objects.filter(drawn=True).count() == 3
