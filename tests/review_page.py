"""What the tests of the review and reconciling pages share."""

from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.demo.papers import demo_papers

ENDLESS_PAUSES = "const later = setTimeout; setTimeout = (work, wait) => wait >= 1000 || later(work, wait)"
FENCEPOST = demo_papers()[0]


def give_pdf(person, paper, content=None):
    return documents.attach(person.member, paper, ContentFile(content or FENCEPOST.pdf(), "by-the-authors.pdf"))


def stored(person, paper, field="label"):
    """Criterion code -> what the database holds."""
    return dict(access.own_verdicts(person.member, person.review_of(paper)).values_list("criterion__code", field))


def review_url(person, paper):
    return person.url("review", person.review_of(paper))


def row(page, code):
    return page.locator(f'[data-criterion="{code}"]')


def card(page, code):
    return page.locator(f'.outcome[data-code="{code}"]')


def radio(page, code, name):
    return row(page, code).get_by_role("radio", name=name, exact=True)


def expect_current(page, code):
    expect(page.locator(".criterion.is-current")).to_have_attribute("data-criterion", code)


def expect_saved(page):
    expect(page.locator("#save-status")).to_have_text("Saved")


def write_note(page, text):
    page.keyboard.type(f"n{text}")
    page.keyboard.press("Escape")


def word(page, text, number=1):
    """The middle of a word on the PDF's page `number`, scrolled into view."""
    span = page.locator(f'.pdf-page[data-number="{number}"] .pdf-text').get_by_text(text, exact=True).first
    span.scroll_into_view_if_needed()
    box = span.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()
