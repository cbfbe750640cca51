"""From a pasted list of DOIs to papers with their PDFs, through stand-ins that fail along the way."""

import json

from django.test import override_settings
from playwright.sync_api import expect

from surveyapp.services import transport
from tests import offline
from tests.cast import run_jobs
from tests.stand_ins import pdf_titled

DROP = """(zone, [name, bytes]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(zone, name, data):
    zone.page.wait_for_load_state()
    zone.evaluate(DROP, [name, list(data)])


def run(page, button):
    """Presses a button that starts a job, and is the worker."""
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_from_a_list_of_dois_to_papers_with_pdfs(chair, survey, open_as, services, monkeypatch, violations):
    services.know("Herons at Scale", "10.5555/heron")
    services.know("Egrets in Enclaves", arxiv_id="1605.00001")
    services.know("Ibises Behind a Cover", "10.5555/ibis", pdf_title="Institutional Repository")
    services.know("Storks Behind a Paywall", "10.5555/stork", pdf_title=None)
    services.know("Cranes Out of Print", "10.5555/crane", pdf_title=None)
    page = open_as(chair, chair.url("papers-import"))
    ids = "10.5555/heron\narXiv:1605.00001\nhttps://doi.org/10.5555/ibis\n10.5555/stork\n10.5555/crane"
    page.get_by_label("Or paste").fill(ids)
    run(page, "Preview")
    run(page, "Import 5 papers")
    page.get_by_role("link", name="Look them up").click()
    expect(page.get_by_text("What is sent where")).to_be_visible()
    assert services.heard == []

    page.get_by_role("button", name="Look up").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped after 0 of 5 papers")).to_be_visible()

    services.crossref.faults = ["html", "429"]
    services.openalex.fault = "silence"
    with monkeypatch.context() as patch, override_settings(ARXIV_URL=offline.CLOSED):
        patch.setattr(transport, "SILENCE_SECONDS", 1)
        run(page, "Resume")
    for trouble in ("in place of JSON", "a pause of 10 minutes", "took too long", "could not be reached"):
        expect(page.get_by_text(trouble).first).to_be_visible()

    services.openalex.fault = None
    services.clock.sleep(600)
    run(page, "Resume")
    expect(page.get_by_text("5 filled in, 2 PDFs fetched")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="The same paper: attach it").click()
    page.get_by_role("link", name="2 have no PDF").click()

    storks = page.get_by_role("row", name="Storks")
    drop(storks, "paper.pdf", b"<html>Sign in</html>")
    expect(storks).to_contain_text("a web page, not a PDF")
    assert violations(page) == []
    drop(storks, "paper.pdf", pdf_titled("Storks Behind a Paywall"))
    expect(storks).to_have_count(0)
    page.get_by_role("button", name="Could not be retrieved").click()
    expect(page.get_by_role("link", name="1 could not be retrieved")).to_be_visible()
    assert survey.papers.filter(status="included", document__isnull=False).count() == 4

    page.goto(chair.url("paper", survey.papers.get(title="Egrets in Enclaves")))
    expect(page.get_by_text("Preprint", exact=True)).to_be_visible()


def test_a_page_of_dblp_is_dropped_in(chair, open_as):
    page = open_as(chair, chair.url("papers-import"))
    page.get_by_role("link", name="A venue from DBLP").click()
    page.get_by_label("Venue").fill("CCS")
    page.get_by_label("Year").fill("2023")
    page.get_by_role("button", name="Make the link").click()
    page.get_by_role("link", name="go on to page 2").click()
    assert page.get_by_role("link", name="Open page 2").get_attribute("href").endswith("&f=1000")
    hits = {"@total": "1", "hit": [{"info": {"title": "Herons at Scale.", "venue": "CCS", "year": "2023"}}]}
    with page.context.expect_page() as opened:
        drop(page.locator("[data-drop]"), "api.json", json.dumps({"result": {"hits": hits}}).encode())
    expect(opened.value.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(opened.value.get_by_role("button", name="Import 1 paper")).to_be_visible()
