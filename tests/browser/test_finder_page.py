from django.core.files.base import ContentFile
from playwright.sync_api import expect

from surveyapp.actions.papers import documents
from surveyapp.models import Criterion
from surveyapp.pdf.typeset import typeset
from tests.cast import run_jobs

SENTENCE = "The variance over thirty runs of these made-up programs stays below <b>1%</b> of the mean."


def test_a_chair_copies_a_quote_that_was_a_pointer(open_as, violations, chair, first, second, paper):
    documents.attach(chair.member, paper, ContentFile(typeset(SENTENCE), name="paper.pdf"))
    run_jobs()
    first.get("review-tools", first.review_of(paper))
    first.submit(paper, evidence=[{"kind": "quote", "page": 1, "text": SENTENCE}])
    second.submit(paper)

    page = open_as(chair, chair.url("criterion", Criterion.objects.get(code="B4")))
    page.get_by_role("link", name="Evidence finder").click()
    expect(page.get_by_text("B4: 1 of 1 quote")).to_be_visible()
    page.get_by_label(SENTENCE).check()
    page.get_by_role("button", name="Copy into the examples").click()
    expect(page.get_by_text("already an example")).to_be_visible()
    assert violations(page) == []
    assert Criterion.objects.get(code="B4").examples == [SENTENCE]
