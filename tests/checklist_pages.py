"""Writing a checklist in the browser."""

from playwright.sync_api import expect

from surveyapp.checklist.kinds import KINDS
from tests.questions import QUESTIONS


def write_criterion(page, spec):
    form = page.locator("#criterion")
    form.get_by_label("Code", exact=True).fill(spec.code)
    form.get_by_role("textbox", name="Name", exact=True).fill(spec.name)
    form.get_by_label(KINDS[spec.kind].title).check()
    expect(form.get_by_label("Options", exact=True)).to_be_visible(visible=bool(spec.options))
    if spec.options:
        form.get_by_label("Options", exact=True).fill("\n".join(spec.options))
        form.get_by_label("Allow a write-in").set_checked(spec.other)
    if spec.unit:
        for label, value in {"Unit": spec.unit, "Lowest": spec.min, "Agree within": spec.tolerance}.items():
            form.get_by_label(label, exact=True).fill(str(value))
    if spec.asked_if:
        form.get_by_label("Asked", exact=True).select_option(spec.asked_if.code)
        for answer in spec.asked_if.answers:
            form.get_by_role("checkbox", name=answer).check()
    if spec.high_impact:
        form.get_by_text("In results and feedback").click()
        form.get_by_label("High impact").check()
    for text in (spec.name, *spec.options):
        expect(page.locator("#row-preview")).to_contain_text(text)
    form.get_by_role("button", name="Add, and write the next").click()
    expect(page.get_by_role("navigation", name="Criteria")).to_contain_text(spec.name)
    page.wait_for_load_state()


def write_the_checklist(page, violations):
    page.get_by_role("link", name="Write the first criterion").click()
    page.wait_for_load_state()
    for spec in QUESTIONS.criteria:
        write_criterion(page, spec)
    assert violations(page) == []
    page.get_by_role("textbox", name="Name", exact=True).fill("A mistake")
    page.get_by_role("button", name="Add the criterion").click()
    page.wait_for_url("**/checklist/")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Delete Q1").click()
    expect(page.get_by_text("Q1 is deleted")).to_be_visible()

    page.get_by_role("link", name="Scores").click()
    page.get_by_label("Name of the score").fill("Care")
    page.get_by_label("Only a part of SPEC").check()
    page.get_by_label("No platform").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Only if eval is Measured or Simulated")).to_be_visible()
    assert violations(page) == []
