import pytest
from playwright.sync_api import expect

from surveyapp import access
from surveyapp.actions import reviews
from surveyapp.formats.checklist_toml import built_in
from tests.cast import add_paper


@pytest.fixture
def checklist():
    return built_in()


def test_a_chair_edits_the_checklist_and_runs_a_round(open_as, violations, chair, first, second, paper):
    first.submit(paper)
    page = open_as(chair, chair.url("checklist"))
    for _ in range(2):
        with page.expect_response(lambda response: response.status == 200):
            page.get_by_label("Move A1 down").click()
        expect(page.locator(".htmx-request, .htmx-settling")).to_have_count(0)
    expect(page.locator(".criteria-list").first.locator(".code")).to_have_text(["A2", "A3", "A1"])
    assert violations(page) == []

    page.get_by_label("Edit B4").click()
    page.get_by_label("Question").fill("Is there a confidence interval?")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("1 answered pair")).to_be_visible()
    assert violations(page) == []
    page.get_by_label("It changes the meaning").check()
    page.get_by_role("button", name="Save the edit").click()
    expect(page.get_by_text("Revision 2")).to_be_visible()

    page.get_by_role("link", name="Preview as a reviewer").click()
    assert violations(page) == []

    add_paper(chair.survey, "Another Made-up Paper")
    page.get_by_role("link", name="Calibration").click()
    page.get_by_role("link", name="Start a round").click()
    page.get_by_label(paper.title).check()
    page.get_by_label("Another Made-up Paper").check()
    assert violations(page) == []
    page.get_by_role("button", name="Start the round").click()
    expect(page.get_by_role("link", name="Review it")).to_have_count(2)
    for person in (first, second):
        for review in access.own_reviews(person.member).exclude(calibration=None):
            for criterion in access.criteria(person.member):
                label = "flawed" if (person, criterion.code) == (first, "A2") else "correct"
                reviews.save_verdict(person.member, review.pk, criterion.pk, label=label, version=0)
            reviews.submit(person.member, review)
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Close and reveal").click()
    expect(page.get_by_text("Split on 2 papers")).to_be_visible()
    assert violations(page) == []
