"""From a pasted list of DOIs, through stand-ins that fail and two screeners, to assigned papers and the diagram."""

import json

from django.test import override_settings
from playwright.sync_api import expect

from surveyapp.models import Review
from surveyapp.services import transport
from tests import offline
from tests.browser.test_screening import screen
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


def test_from_a_list_of_dois_to_assigned_papers_and_the_diagram(
    chair, first, second, survey, open_as, services, monkeypatch, violations
):
    herons = services.know("Herons at Scale", "10.5555/heron")
    services.know("Egrets in Enclaves", arxiv_id="1605.00001")
    services.know("Ibises Behind a Cover", "10.5555/ibis", pdf_title="Institutional Repository")
    services.know("Storks Behind a Paywall", "10.5555/stork", pdf_title=None)
    services.know("Cranes Out of Print", "10.5555/crane", pdf_title=None)
    services.know("Pike Are No Birds", "10.5555/pike", pdf_title=None)
    page = open_as(chair, chair.url("screening-set-up"))
    page.get_by_label("Screeners for each candidate").select_option("2")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    page.goto(chair.url("papers-import"))
    ids = [paper.doi or f"arXiv:{paper.arxiv_id}" for paper in services.known]
    page.get_by_label("Or paste").fill("\n".join([*ids, f"https://doi.org/{herons.doi}"]))
    run(page, "Preview")
    run(page, "Import 6 papers")
    page.get_by_role("link", name="Look them up").click()
    expect(page.get_by_text("What is sent where")).to_be_visible()
    assert services.heard == []
    look_up_through_troubles(page, services, monkeypatch)
    expect(page.get_by_text("6 filled in, 2 PDFs fetched")).to_be_visible()
    assert violations(page) == []
    page.get_by_role("button", name="The same paper: attach it").click()
    expect(page.get_by_role("link", name="3 have no PDF")).to_be_visible()

    votes = {paper.title: "i" for paper in services.known} | {"Pike Are No Birds": "1"}
    firsts = open_as(first, first.url("screening"))
    expect(firsts.get_by_text(herons.abstract).first).to_be_visible()
    screen(firsts, votes | {herons.title: "n"})
    screen(open_as(second, second.url("screening")), votes)
    firsts.goto(first.url("work"))
    firsts.get_by_role("link", name="Settle").click()
    firsts.get_by_role("button", name="Include").click()
    expect(firsts.get_by_text(f"Included “{herons.title}”.")).to_be_visible()

    page.goto(chair.url("pdf-worklist"))
    storks = page.get_by_role("row", name="Storks")
    drop(storks, "paper.pdf", b"<html>Sign in</html>")
    expect(storks).to_contain_text("a web page, not a PDF")
    assert violations(page) == []
    drop(storks, "paper.pdf", pdf_titled("Storks Behind a Paywall"))
    expect(storks).to_have_count(0)
    page.get_by_role("button", name="Could not be retrieved").click()
    expect(page.get_by_role("link", name="1 could not be retrieved")).to_be_visible()

    page.goto(chair.url("assign"))
    with page.expect_navigation():
        page.get_by_role("button", name="Assign").first.click()
    assert Review.objects.seated().count() == Review.objects.seated().filter(paper__document__isnull=False).count() == 8
    firsts.goto(first.url("review", first.review_of(survey.papers.get(title="Egrets in Enclaves"))))
    expect(firsts.get_by_text("Preprint", exact=True)).to_be_visible()

    page.goto(chair.url("flow"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download SVG").click()
    diagram = " ".join(download.value.path().read_text("utf-8").split())
    for box in ("Records screened (n = 6)", "Reports not retrieved (n = 1)", "Studies included in review (n = 4)"):
        assert box in diagram


def look_up_through_troubles(page, services, monkeypatch):
    page.get_by_role("button", name="Look up").click()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Stopped after 0 of 6 papers")).to_be_visible()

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
