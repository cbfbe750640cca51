"""From candidates, through two screeners, to assigned papers and the diagram. The papers are made up."""

import pytest
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp.actions.papers import documents
from surveyapp.models import Paper, Review
from surveyapp.pdf.typeset import typeset
from tests.cast import add_paper

pytestmark = pytest.mark.django_db(transaction=True)


def screen(page, keys):
    """Presses for each candidate that comes the key that `keys` has for its title."""
    for _ in keys:
        title = page.locator(".candidate h2").inner_text()
        with page.expect_navigation():
            page.keyboard.press(keys[title])


def test_two_screeners_choose_the_papers(chair, first, second, survey, open_as, violations):
    herons, *_ = (
        add_paper(survey, title, status="candidate", abstract=f"We count {title.lower()} among the wading birds.")
        for title in ("Herons", "Pike", "Storks", "Terns")
    )
    documents.attach(chair.member, herons, ContentFile(typeset("# Herons\n\nThey wade."), name="herons.pdf"))
    chairs = open_as(chair, chair.url("screening-set-up"))
    chairs.get_by_label("Screeners for each candidate").select_option("2")
    chairs.get_by_label("Inclusion criteria").fill("Full papers about birds.")
    chairs.get_by_label("Keywords to highlight").fill("wad*, birds")
    chairs.get_by_role("button", name="Save").click()
    expect(chairs.get_by_text("Saved.")).to_be_visible()

    firsts = open_as(first, first.url("screening"))
    firsts.keyboard.type("fherons\n")
    expect(firsts.get_by_role("document", name="Pages").get_by_text("wade.")).to_be_attached()
    expect(firsts.locator("mark")).to_have_text(["wading", "birds"])
    assert violations(firsts) == []
    screen(firsts, {"Herons": "i"})
    firsts.get_by_role("link", name="Screen all candidates").click()
    screen(firsts, {"Pike": "1", "Storks": "n", "Terns": "i"})
    expect(firsts.get_by_text("4 wait for other screeners")).to_be_visible()

    seconds = open_as(second, second.url("screening"))
    screen(seconds, {"Herons": "i", "Pike": "1", "Storks": "i", "Terns": "i"})
    firsts.goto(first.url("work"))
    firsts.get_by_role("link", name="Settle").click()
    expect(firsts.get_by_text("Other Reader voted “include”")).to_be_visible()
    assert violations(firsts) == []
    firsts.get_by_role("button", name="Include").click()
    expect(firsts.get_by_text("Included “Storks”.")).to_be_visible()

    chairs.goto(chair.url("assign"))
    with chairs.expect_navigation():
        chairs.get_by_role("button", name="Assign").first.click()
    assert Review.objects.seated().count() == 6

    terns = Paper.objects.get(title="Terns")
    firsts.goto(first.url("review", first.review_of(terns)))
    firsts.get_by_text("More", exact=True).click()
    firsts.get_by_text("This paper is ineligible").click()
    firsts.get_by_label("Why does it not belong").fill("A poster")
    firsts.get_by_role("button", name="Ask to exclude it").click()
    expect(firsts.get_by_text("You found this paper ineligible")).to_be_visible()
    seconds.goto(second.url("review", second.review_of(terns)))
    seconds.on("dialog", lambda dialog: dialog.accept())
    seconds.get_by_role("button", name="Confirm and exclude").click()
    expect(seconds.get_by_text("the work on it is kept")).to_be_visible()

    chairs.goto(chair.url("flow"))
    expect(chairs.get_by_text("same vote on 3 of 4 candidates")).to_be_visible()
    expect(chairs.get_by_role("img", name="PRISMA")).not_to_have_js_property("naturalWidth", 0)
    with chairs.expect_download() as download:
        chairs.get_by_role("link", name="Download SVG").click()
    assert "Studies included in review (n = 2)" in " ".join(download.value.path().read_text("utf-8").split())
