import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.models import Document, Job, Paper, PaperImport, Review, Survey, Tag
from tests.cast import add_paper, run_jobs, words_of
from tests.review_page import FENCEPOST


def titles(person, **query):
    return [row["paper"].title for row in person.get("papers", **query).context["shown"]]


def bulk(person, change, *papers, value="", query="", **data):
    url = f"{person.url('papers-bulk')}?{query}"
    return person.client.post(
        url, {"change": change, "value": value, "paper": [p.pk for p in papers], **data}, follow=True
    )


@pytest.fixture
def birds(survey):
    return [
        add_paper(survey, "Égrets in Kernels", year=2010, venue="CCS", authors=["Ana Martínez"], submission_id="7"),
        add_paper(survey, "Herons", year=2015, venue="NDSS", abstract="About kernels.", doi="10.1000/h"),
        add_paper(survey, "Storks", year=None),
    ]


def test_a_chair_adds_a_paper_once(chair, survey):
    values = {
        "title": " Herons\n",
        "authors": "Ruiz, Ana; Ivo Kay",
        "year": "2015",
        "doi": "doi:10.1000/H",
        "tags": "a; b",
    }
    assert chair.post("paper-add", **values).status_code == 302
    paper = survey.papers.get()
    assert (paper.title, paper.authors, paper.doi, paper.tags.count()) == (
        "Herons",
        ["Ana Ruiz", "Ivo Kay"],
        "10.1000/h",
        2,
    )
    assert "already has “Herons”" in chair.post("paper-add", **values).text


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("year", "soon", "not a year"),
        ("doi", "12", "not a DOI"),
        ("url", "javascript:x", "must start with"),
        ("venue", "v" * 301, "Shorten"),
    ],
)
def test_a_bad_value_is_named_and_the_form_is_kept(chair, field, value, cause):
    response = chair.post("paper-add", title="Herons", **{field: value})
    assert (response.status_code, cause in response.text, "Herons" in response.text) == (400, True, True)
    assert not Paper.objects.exists()


def test_a_paper_is_added_with_its_pdf_and_kept_if_the_file_is_none(chair):
    chair.post("paper-add", title="Herons", pdf=SimpleUploadedFile("a.pdf", FENCEPOST.pdf()))
    chair.post("paper-add", title="Egrets", pdf=SimpleUploadedFile("b.pdf", b"a letter"))
    assert "It has no PDF yet. This file is not a PDF." in chair.get("papers").text
    assert sorted(titles(chair)) == ["Egrets", "Herons"]
    assert [document.paper.title for document in Document.objects.all()] == ["Herons"]


def test_a_stale_edit_keeps_the_text_and_changes_nothing(chair, survey):
    paper = add_paper(survey, "Herons", authors=["Bits, Inc."])
    assert chair.post("paper-edit", paper, title="Grey Herons", authors="Bits, Inc.", version=1).status_code == 302
    response = chair.post("paper-edit", paper, title="Blue Herons", version=1)
    assert (response.status_code, "Blue Herons" in response.text) == (409, True)
    paper.refresh_from_db()
    assert (paper.title, paper.title_key, paper.authors) == ("Grey Herons", "greyherons", ["Bits, Inc."])
    assert 'name="version" value="2"' in response.text  # so that saving again replaces the other edit


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, "ÉHS"),
        ({"sort": "-year"}, "HÉS"),
        ({"sort": "nonsense", "page": "x"}, "ÉHS"),
        ({"year": "2015"}, "H"),
        ({"year": "-"}, "S"),
        ({"year": "9" * 30}, ""),
        ({"venue": "CCS"}, "É"),
        ({"q": "kernels"}, "ÉH"),
        ({"q": "egrets MARTINEZ"}, "É"),
        ({"q": "#7"}, "É"),
        ({"q": "https://doi.org/10.1000/h"}, "H"),
        ({"q": "%"}, ""),
        ({"state": "final"}, ""),
        ({"state": "unassigned", "pdf": "no"}, "ÉHS"),
    ],
)
def test_the_list_filters_searches_and_sorts(chair, birds, query, found):
    assert "".join(title[0] for title in titles(chair, **query)) == found


def test_a_reviewer_sees_their_own_papers_and_cannot_search_hidden_authors(survey, birds, first, second):
    add_paper(survey, "Mine", first, second, authors=["Ivo Kay"], decision="rejected")
    assert titles(first) == titles(first, q="kay") == ["Mine"]
    assert "Ivo Kay" in first.get("papers").text
    Survey.objects.update(hide_authors=True)
    assert titles(first, q="kay") == []
    assert not any(secret in first.get("papers").text for secret in ("Ivo Kay", "rejected"))
    assert bulk(first, "delete", *birds).status_code == 404


def test_a_calibration_review_does_not_show_a_papers_state(survey, paper, first, second, third):
    Review.objects.create(paper=paper, reviewer=third.member, calibration=survey.calibrations.create(name="Round"))
    first.submit(paper, A1="flawed")
    second.submit(paper)
    for person, knows in ((first, True), (third, False)):
        assert titles(person) == [paper.title]
        assert bool(titles(person, state="reconciling")) == knows
        assert ("pill reconciling" in person.get("papers").text) == knows


def test_a_conflicted_chair_sees_the_title_only_and_changes_nothing(chair, birds):
    Tag.objects.create(paper=birds[0], name="secret-tag")
    secrets = ("CCS", "Martínez", "secret-tag")
    assert all(secret in chair.get("papers").text for secret in secrets)
    chair.post("conflict-declare", birds[0])
    assert "Égrets in Kernels" in chair.get("papers").text
    for route in ("papers", "venues", "duplicates", "paper-add"):
        assert not any(secret in chair.get(route).text for secret in secrets)
    assert "Changed 2 papers" in bulk(chair, "year", *birds, value="2020").text
    assert Paper.objects.get(pk=birds[0].pk).year == 2010


def test_changes_in_bulk_reach_the_ticked_or_all_that_the_filter_finds(chair, birds):
    bulk(chair, "tag", birds[2], value="wading")
    assert "Changed 2 papers" in bulk(chair, "tag", value="wading", query="q=kernels", all="on").text
    bulk(chair, "untag", value="wading", query="tag=wading&year=2010", all="on")
    assert titles(chair, tag="wading") == ["Herons", "Storks"]
    bulk(chair, "exclude", value="Off topic", query="tag=wading", all="on")
    assert (titles(chair), titles(chair, status="excluded")) == (["Égrets in Kernels"], ["Herons", "Storks"])
    assert "Give a reason" in bulk(chair, "exclude", birds[0]).text
    assert "Tick some papers" in bulk(chair, "include").text


def test_ticked_papers_go_on_to_be_compared_or_assigned(chair, birds):
    assert "The two papers that you chose" in bulk(chair, "compare", *birds[:2]).text
    assert "exactly two" in bulk(chair, "compare", *birds).text
    assert chair.url("assign-selected") in chair.get("papers").text
    assert chair.post("assign-selected", paper=[birds[0].pk], change="tag", value="").status_code == 200


def test_a_paper_with_verdicts_is_never_deleted(chair, birds, paper, first):
    first.answer(paper)
    assert "nothing was deleted" in bulk(chair, "delete", paper, *birds).text
    assert "Deleted 3 papers" in bulk(chair, "delete", *birds).text
    assert titles(chair) == [paper.title]


def test_venues_merge_and_later_imports_follow(chair, survey):
    spellings = ["CCS", "ccs '15", "Proceedings of the 17th CCS"]
    for number, venue in enumerate([*spellings, "NDSS"]):
        add_paper(survey, f"Paper {number}", venue=venue)
    assert chair.get("venues").context["groups"] == [("CCS", [(venue, 1) for venue in spellings])]
    chair.post("venues", spelling=spellings, venue="CCS")
    chair.post("venues", spelling=["CCS"], venue="ACM CCS")
    chair.post("paper-add", title="Later", venue="ccs '15")
    assert chair.get("venues").context["venues"] == [("ACM CCS", 4), ("NDSS", 1)]


def test_an_import_is_previewed_confirmed_and_undone(chair, survey):
    file = SimpleUploadedFile(
        "list.csv", b"title,year\nFast Fuzzing of Herons,2015\nFast Fuzzing of Herons,2014\n,2015\n"
    )
    preview = chair.post("papers-import", file=file).url
    assert "Waiting to start" in chair.client.get(preview).text
    run_jobs()
    assert all(text in chair.client.get(preview).text for text in ("Import 2 papers", "1 pair of papers looks alike"))
    assert "This entry has no title" in chair.client.get(preview, {"show": "skipped"}).text
    chair.post("papers-import-confirm", Job.objects.get())
    run_jobs()
    assert "Imported list.csv" in words_of(chair.client.get(preview, follow=True))
    assert survey.papers.count() == 2
    chair.post("papers-import-undo", PaperImport.objects.get())
    assert not survey.papers.exists()


def test_previewing_a_hotcrp_file_stores_nothing_and_leads_to_its_page(chair):
    file = SimpleUploadedFile("data.json", b'[{"pid": 1, "title": "Herons", "status": "submitted"}]')
    assert chair.post("papers-import", file=file, year=2026, venue="Conf").url == chair.url("hotcrp-import")
    assert "Nothing is stored yet" in chair.get("hotcrp-import").text
    assert not Job.objects.exists()


def test_a_useless_file_shows_its_cause(chair):
    preview = chair.post("papers-import", text="name\nHerons").url
    run_jobs()
    assert "no column named “title”" in chair.client.get(preview).text
    assert chair.post("papers-import").status_code == 400


@pytest.mark.parametrize("route", ["papers", "papers-import", "duplicates", "venues", "screening", "sample", "pdfs"])
def test_queries_do_not_grow_with_papers(chair, survey, first, second, route):
    def queries(numbers):
        for number in numbers:
            for year in (2014, 2015):
                paper = add_paper(survey, f"Paper {number}", first, second, year=year, venue=f"Venue {number}")
                Tag.objects.create(paper=paper, name=f"tag {number}")
        with CaptureQueriesContext(connection) as captured:
            assert chair.get(route).status_code == 200
        return len(captured)

    chair.get(route)
    assert queries(range(1)) == queries(range(1, 6))
