"""The link to DBLP, and the worklist of papers without a PDF."""

from html import escape

import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.models import Conflict, Lookup, Paper
from tests.cast import add_paper
from tests.stand_ins import pdf_titled


@pytest.mark.parametrize(
    ("query", "key", "first_hit"),
    [
        ({"venue": "CCS", "year": 2023}, "conf/ccs/ccs2023", 0),
        ({"venue": "USENIX Security", "year": 2015, "page": 2}, "conf/uss/uss2015", 1000),
        ({"venue": "S&P", "year": 2010}, "conf/sp/sp2010", 0),
        ({"venue": "https://dblp.org/db/conf/sosp/index.html", "year": 2015}, "conf/sosp/sosp2015", 0),
        ({"venue": "https://dblp.org/db/journals/cscw/cscw34.html"}, "journals/cscw/cscw34", 0),
    ],
)
def test_the_link_to_dblp(chair, query, key, first_hit):
    link = f"https://dblp.org/search/publ/api?q=toc:db/{key}.bht:&format=json&h=1000&f={first_hit}"
    assert escape(link) in chair.get("papers-dblp", **query).text


@pytest.mark.parametrize(("venue", "year", "advice"), [("CCS", "", "Give the year"), ("a b&c", 2015, "short name")])
def test_a_venue_that_makes_no_link(chair, venue, year, advice):
    page = chair.get("papers-dblp", venue=venue, year=year)
    assert (page.status_code, advice in page.context["form"].non_field_errors()[0]) == (400, True)


def listed(chair, **query):
    return [paper.title for paper in chair.get("pdf-worklist", **query).context["rows"]]


def test_the_worklist_has_each_papers_links(chair, survey, first):
    add_paper(survey, "A candidate", status="candidate")
    add_paper(survey, "Herons", doi="10.5555/a#b", url="https://papers.test/herons")
    add_paper(survey, "Excluded", status="excluded")
    Conflict.objects.create(member=chair.member, paper=add_paper(survey, "Conflicted"))
    assert listed(chair) == ["Herons", "A candidate"]
    page = chair.get("pdf-worklist").text
    assert 'href="https://doi.org/10.5555/a%23b"' in page
    assert 'href="https://papers.test/herons"' in page
    assert first.get("pdf-worklist").status_code == 404


@pytest.mark.parametrize("way_back", ["button", "pdf"])
def test_could_not_be_retrieved_is_a_state_of_its_own(chair, paper, way_back):
    for _ in range(2):
        assert chair.post("paper-not-retrieved", paper).status_code == 302
    assert (listed(chair), listed(chair, show="not-retrieved")) == ([], [paper.title])
    if way_back == "button":
        chair.post("paper-not-retrieved-take-back", paper)
    else:
        chair.post("document-attach", paper, file=ContentFile(pdf_titled("Found"), name="a.pdf"))
        assert chair.post("paper-not-retrieved", paper).status_code == 409
    assert Paper.objects.values_list("status", "not_retrieved").get() == ("included", False)


@pytest.mark.parametrize("route", ["pdf-worklist", "look-up"])
def test_more_papers_take_no_more_queries(chair, survey, route):
    counts = []
    for size in (1, 1, 5):
        for _ in range(size):
            Lookup.objects.create(paper=add_paper(survey, "Herons"), version=1, note="None.", pdf_note="None.")
        with CaptureQueriesContext(connection) as queries:
            assert "None." in chair.get(route).text
        counts.append(len(queries))
    assert counts[1] == counts[2]
