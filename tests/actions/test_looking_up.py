"""Look up, against stand-ins on loopback."""

from io import StringIO

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import override_settings

from surveyapp.actions.lookups import running, visiting
from surveyapp.actions.papers import documents, editing, follow_ups
from surveyapp.actions.surveys import lifecycle
from surveyapp.imports.references import importing
from surveyapp.jobs import rows as jobs
from surveyapp.models import Conflict, Document, Doubt, Job, Paper, VenueSpelling
from surveyapp.services import transport
from surveyapp.worker import tasks
from tests import offline
from tests.cast import add_paper, run_jobs, words_of
from tests.stand_ins import pdf_titled

pytestmark = pytest.mark.slow

TITLE, DOI = "Herons at Scale: Guard Pages Revisited", "10.5555/heron.1"
AUTHORS = ["Ana Ruiz", "Ivo McKay"]


def paste(chair, text):
    importing.start(chair.member, ContentFile(text.encode(), name="pasted text"))
    run_jobs()
    return list(chair.survey.papers.order_by("pk"))


def look_up(chair, **options):
    assert chair.post("look-up-start", **options).status_code == 302
    run_jobs()
    return words_of(chair.get("look-up"))


def decide(person, decision):
    return person.post("look-up-decide", doubt=Doubt.objects.get().pk, decision=decision)


def stored(paper):
    return Paper.objects.get(pk=paper.pk)


def described(paper):
    paper = stored(paper)
    return paper.title, paper.authors, paper.year, paper.venue, paper.doi, paper.abstract


def command(*options):
    call_command("look_up", "study", *options, stdout=(out := StringIO()))
    return out.getvalue()


def test_ids_become_papers_with_their_pdfs(chair, services):
    known = services.know(TITLE, DOI)
    services.know("Egrets in Enclaves", arxiv_id="1605.00001", year=2016)
    by_doi, by_arxiv = paste(chair, f"https://doi.org/{DOI}\n1605.00001")
    assert (by_doi.title, by_arxiv.title, services.heard) == (f"doi:{DOI}", "arXiv:1605.00001", [])
    assert "2 filled in, 2 PDFs fetched" in look_up(chair, pdfs="on")
    assert described(by_doi) == (TITLE, AUTHORS, 2015, known.venue, DOI, known.abstract)
    assert described(by_arxiv)[:4] == ("Egrets in Enclaves", AUTHORS, 2016, "arXiv")
    assert (stored(by_doi).document.source, stored(by_doi).document.preprint) == (services.pdf_url(known), False)
    assert stored(by_arxiv).document.preprint is True
    assert chair.get("papers", q="heronsatscale").context["rows"].paginator.count == 1
    asked = len(services.heard)
    assert "Looked up 0 papers" in look_up(chair, pdfs="on")
    assert (len(services.heard), len(paste(chair, DOI))) == (asked, 2)


def test_nothing_is_overwritten(chair, survey, services):
    known = services.know(TITLE, DOI)
    paper = add_paper(survey, "Herons at scale", doi=DOI, year=2014, venue="MUS", authors=["A. Ruiz"])
    mine = documents.attach(chair.member, paper, ContentFile(pdf_titled("Mine"), name="a.pdf"))
    look_up(chair, pdfs="on")
    assert described(paper) == ("Herons at scale", ["A. Ruiz"], 2014, "MUS", DOI, known.abstract)
    assert (Document.objects.get(), services.pdfs.heard) == (mine, [])


def test_a_merged_venue_is_followed(chair, survey, services):
    VenueSpelling.objects.create(survey=survey, spelling=services.know(TITLE, DOI).venue, venue="MUS")
    (paper,) = paste(chair, DOI)
    look_up(chair)
    assert (stored(paper).venue, services.pdfs.heard) == ("MUS", [])


def test_nothing_about_a_submission_is_sent(chair, survey, services):
    secret = services.know("Ibis Under Review", "10.5555/ibis", "1605.00002")
    links = ["", services.pdf_url(secret), "https://arxiv.org/abs/1605.00002"]
    for number, url in enumerate(links, 1):
        for doi in ("", secret.doi):
            submission = add_paper(survey, secret.title, submission_id=f"{number}{doi[:1]}", doi=doi, url=url)
    final = follow_ups.start(chair.member, submission)
    editing.edit_paper(chair.member, final.pk, {"submission_id": ""}, version=final.version)
    assert "leaves out 7 papers" in look_up(chair, pdfs="on", again="on")
    assert "Left out 7 submissions" in command("--pdfs", "--again")
    assert services.heard == []
    Paper.objects.filter(submission_id="1").update(submission_id="")
    look_up(chair)
    assert "ibis" in services.heard[0].lower()


def test_excluded_and_conflicted_papers_are_left_alone(chair, survey, services):
    services.know(TITLE, DOI)
    add_paper(survey, "Out", status="excluded", doi="10.5555/out")
    Conflict.objects.create(member=chair.member, paper=add_paper(survey, TITLE))
    look_up(chair)
    assert services.heard == []
    listed = paste(chair, DOI)[-1]
    assert "You have a conflict on a paper with the title" in look_up(chair)
    assert stored(listed).title == f"doi:{DOI}"


def test_each_credential_goes_to_its_own_service(chair, services, settings):
    settings.CROSSREF_MAILTO, settings.OPENALEX_KEY = "operator@example.org", "key-41"
    services.know(TITLE, DOI)
    paste(chair, DOI)
    look_up(chair, pdfs="on")
    told = [[secret in each.heard[0] for secret in ("operator@", "key-41")] for each in services.all if each.heard]
    assert told == [[True, False], [False, True], [False, False]]


def test_a_title_counts_when_year_and_authors_agree(chair, survey, services):
    services.know(TITLE, "10.48550/arxiv.1501.00001", venue="arXiv", version="submittedVersion")
    known = services.know(TITLE, DOI)
    paper = add_paper(survey, TITLE.lower(), authors=["A. Ruiz", "I. McKay"])
    look_up(chair, pdfs="on")
    assert described(paper)[3:] == (known.venue, DOI, known.abstract)
    assert stored(paper).document.source == services.pdf_url(known)


def test_a_preprint_lends_its_abstract_and_pdf_but_not_its_doi(chair, survey, first, services):
    known = services.know(TITLE, "10.48550/arxiv.1501.00001", venue="arXiv", version="submittedVersion")
    paper = add_paper(survey, TITLE, first, authors=AUTHORS)
    look_up(chair, pdfs="on")
    assert described(paper)[3:] == ("", "", known.abstract)
    for hidden in (False, True):
        type(survey).objects.update(hide_authors=hidden)
        page = first.get("review", first.review_of(paper)).text
        assert ("Preprint" in page, services.pdf_url(known) in page) == (True, not hidden)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"year": 2016, "authors": AUTHORS}, "the years differ"),
        ({"year": None, "authors": AUTHORS}, "no year to compare"),
        ({"authors": ["Wen Zhang"]}, "the authors differ"),
        ({}, "no authors to compare"),
    ],
)
def test_any_other_match_waits_for_a_chair(chair, survey, services, fields, reason):
    services.know(TITLE, DOI)
    paper = add_paper(survey, TITLE, **fields)
    before = described(paper)
    page = look_up(chair, pdfs="on")
    assert (reason in page, "No open-access PDF" in page) == (True, False)
    assert (described(paper), services.pdfs.heard) == (before, [])
    assert [decide(chair, "accept").status_code for _ in range(2)] == [302, 409]
    assert (stored(paper).doi, stored(paper).year) == (DOI, fields.get("year") or 2015)
    assert "1 PDF fetched" in look_up(chair, pdfs="on")


def test_a_doi_with_another_title_is_doubtful_and_stays_dismissed(chair, survey, first, services):
    services.know("Something Else Entirely", DOI)
    paper = add_paper(survey, TITLE, doi=DOI)
    assert "another title under this paper’s DOI" in look_up(chair)
    assert decide(first, "dismiss").status_code == 404
    decide(chair, "dismiss")
    page = look_up(chair, again="on")
    assert ("doubtful" in page, "the record found is another paper’s" in page) == (False, True)
    assert stored(paper).abstract == ""


@pytest.mark.parametrize("decision", ["accept", "dismiss"])
def test_a_pdf_with_another_first_page_waits_for_a_chair(chair, services, decision):
    known = services.know(TITLE, DOI, pdf_title="Front Matter")
    paste(chair, DOI)
    assert "Front Matter A made-up paper" in look_up(chair, pdfs="on")
    assert not Document.objects.exists()
    assert "A chair has 7 days to decide" in words_of(chair.get("look-up"))
    decide(chair, decision)
    assert "The PDF begins" not in look_up(chair, pdfs="on", again="on")
    assert [pdf.source for pdf in Document.objects.all()] == ([services.pdf_url(known)] if decision == "accept" else [])


def test_a_purge_takes_what_is_in_doubt(chair, survey, services):
    services.know(TITLE, DOI, pdf_title="Front Matter")
    services.know("Egrets in Enclaves")
    add_paper(survey, "Egrets in Enclaves")
    paste(chair, DOI)
    look_up(chair, pdfs="on")
    assert Doubt.objects.count() == 2
    lifecycle.purge(chair.member, "study")
    assert not Doubt.objects.exists()


def test_a_papers_own_link_is_fetched_if_it_is_allowed(chair, survey, services, settings):
    url = services.pdf_url(services.know(TITLE, year=1999))
    paper = add_paper(survey, TITLE, url=url)
    settings.FETCH_ALLOW = set()
    assert "127.0.0.1 is not a public address" in look_up(chair, pdfs="on")
    assert services.pdfs.heard == []
    settings.FETCH_ALLOW, services.pdfs.faults = {"127.0.0.1"}, ["html"]
    assert "is a web page, not a PDF" in look_up(chair, pdfs="on", again="on")
    look_up(chair, pdfs="on", again="on")
    assert (stored(paper).document.source, stored(paper).document.preprint) == (url, None)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("no network", "could not be reached"),
        ("429", "asks for a pause of 10 minutes"),
        ("silence", "took too long to answer"),
        ("html", "sent a web page in place of"),
        ("500", "answered with the error 500"),
        ("other json", "sent something else in place of"),
    ],
)
def test_a_failure_is_named_and_loses_nothing(chair, services, monkeypatch, fault, message):
    known = [services.know(f"Herons {number}", f"10.5555/heron.{number}") for number in range(4)]
    services.know("Egrets in Enclaves", arxiv_id="1605.00001")
    papers = paste(chair, "\n".join([*(paper.doi for paper in known), "1605.00001"]))
    before = list(map(described, papers))
    urls = dict.fromkeys(services.settings, offline.CLOSED) if fault == "no network" else {}
    with monkeypatch.context() as patch, override_settings(**urls):
        patch.setattr(transport, "SILENCE_SECONDS", 0.1 if fault == "silence" else 20)
        for stand_in in services.all:
            patch.setattr(stand_in, "fault", fault)
        page = look_up(chair)
    for name in ("Crossref", "OpenAlex", "arXiv"):
        assert message in page.partition(f"{name}: 127.0.0.1")[2][:100]
    assert "Gave up on Crossref" in page
    assert "5 papers are left" in page
    assert len(services.crossref.heard) <= 3
    assert list(map(described, papers)) == before
    services.clock.sleep(600)
    assert "5 filled in" in look_up(chair)


def test_one_service_stands_in_for_another_and_a_brief_pause_is_waited_out(chair, services):
    known = services.know(TITLE, DOI)
    (paper,) = paste(chair, DOI)
    services.crossref.fault, services.openalex.faults, services.pdfs.faults = "html", ["brief 429"], ["500"]
    assert "1 paper is left" in look_up(chair, pdfs="on")
    assert described(paper) == (TITLE, AUTHORS, 2015, known.venue, DOI, known.abstract)
    assert "1 PDF fetched" in look_up(chair, pdfs="on")


def test_it_gives_way_stops_and_resumes(chair, services, monkeypatch):
    monkeypatch.setattr(running, "TURN_SECONDS", 0)
    paste(chair, "\n".join(services.know(f"Herons {number}", f"10.5555/heron.{number}").doi for number in range(6)))
    job = running.start(chair.member)
    assert running.start(chair.member) == job
    other = importing.start(chair.member, ContentFile(b"title\nA", name="a.csv"), preview=True)
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        tasks.run_job(job.pk)
    assert jobs.next_up(9) == [other.pk]
    assert "Looking up paper 4 of 6" in chair.get("look-up").text
    chair.post("look-up-stop")
    run_jobs()
    assert "Stopped after 4 of 6 papers" in words_of(chair.get("look-up"))
    assert "Looked up 2 papers" in look_up(chair)
    assert len(services.crossref.heard) == 6


@pytest.mark.parametrize("meanwhile", ["edit", "delete", "stop"])
def test_what_a_chair_does_during_a_request_holds(chair, survey, services, monkeypatch, meanwhile):
    services.know(TITLE, DOI)
    (paper,) = paste(chair, DOI)
    find, outer_blocks = visiting.Services.find, len(connection.atomic_blocks)
    change = {
        "edit": lambda: editing.edit_paper(chair.member, paper.pk, {"doi": "10.5555/other"}, version=1),
        "delete": lambda: editing.delete_papers(chair.member, survey.papers.all()),
        "stop": lambda: running.stop(chair.member),
    }[meanwhile]

    def find_while_changing(*args):
        assert len(connection.atomic_blocks) == outer_blocks
        change()
        return find(*args)

    monkeypatch.setattr(visiting.Services, "find", find_while_changing)
    look_up(chair, pdfs="on")
    assert running.latest(chair.member).state == Job.State.DONE
    assert not survey.papers.filter(title=TITLE).exists()


def test_the_operator_can_turn_it_off(chair, services, settings):
    paste(chair, DOI)
    running.start(chair.member)
    settings.LOOK_UP = False
    run_jobs()
    assert "turned off on this server" in chair.get("look-up").text
    assert chair.post("look-up-start").status_code == 400
    with pytest.raises(CommandError, match="turned Look up off"):
        command()
    assert services.heard == []


def test_the_command_lists_what_it_could_not_get(chair, services, monkeypatch):
    monkeypatch.setattr(running, "TURN_SECONDS", 0)
    services.know(TITLE, DOI, pdf_title=None)
    paste(chair, f"{DOI}\n10.5555/unknown")
    assert command("--pdfs").splitlines() == [
        f"Missing. “{TITLE}”: PDF. No open-access PDF is known.",
        "Missing. “doi:10.5555/unknown”: title, authors, year, venue, abstract and PDF. "
        "No service knows this paper. No open-access PDF is known.",
        "Looked up 2 papers: 1 filled in, 0 PDFs fetched.",
    ]


def test_a_second_run_says_how_to_ask_again(chair, services):
    paste(chair, "10.5555/unknown")
    assert ["To repeat what was not found" in look_up(chair) for _ in range(2)] == [False, True]
    assert ["--again repeats" in command(*options) for options in ([], ["--again"])] == [True, False]


def test_other_tests_reach_no_service(chair, survey, settings):
    assert {settings.CROSSREF_URL, settings.OPENALEX_URL, settings.ARXIV_URL} == {offline.CLOSED}
    assert settings.RESOLVER == "tests.offline.loopback_only"
    add_paper(survey, TITLE, url="https://papers.test/a.pdf")
    assert "papers.test was not found" in look_up(chair, pdfs="on")
