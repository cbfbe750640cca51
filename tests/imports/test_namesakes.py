"""Papers that share a title, a year and their authors. All are made up."""

from dataclasses import replace

from surveyapp.formats.references import read_references
from surveyapp.imports.references.importing import store
from surveyapp.imports.references.undo import undo
from surveyapp.models import PaperImport
from surveyapp.paper.record import Record, References

TWO_DOIS = b"""title,authors,year,venue,doi
Cheap bounds checks,Ana Ruiz; Bo Lind,2020,Workshop A,10.1000/a
Cheap bounds checks,Ana Ruiz; Bo Lind; Cy Okoro,2020,Journal B,10.2000/b
"""
PAPER = Record("Cheap bounds checks", authors=("Ana Ruiz",), year=2020, venue="Journal A")


def bring(chair, record):
    store(chair.member, References("a table", [record]), "papers.csv")
    return list(chair.survey.papers.order_by("pk").values_list("volume", "pages"))


def test_two_dois_are_two_papers_and_a_suggestion(chair):
    for _ in range(2):
        store(chair.member, read_references(TWO_DOIS), "two-dois.csv")
    assert sorted(chair.survey.papers.values_list("doi", flat=True)) == ["10.1000/a", "10.2000/b"]
    assert "The same title and year, with another DOI" in chair.get("duplicates").text


def test_a_later_file_is_compared_with_the_stored_volume_and_pages(chair):
    assert bring(chair, replace(PAPER, volume="7", pages="23-35")) == [("7", "23-35")]
    assert bring(chair, replace(PAPER, title=f"{PAPER.title}: a study", volume="7", pages="23")) == [("7", "23-35")]
    assert bring(chair, replace(PAPER, volume="7", pages="410")) == [("7", "23-35"), ("7", "410")]
    assert '<dd class="differs">410</dd>' in chair.get("duplicates").text


def test_undo_takes_back_a_volume_and_pages(chair):
    bring(chair, PAPER)
    assert bring(chair, replace(PAPER, volume="7", pages="23-35")) == [("7", "23-35")]
    undo(chair.member, PaperImport.objects.latest("pk").pk)
    assert chair.survey.papers.values_list("volume", "pages").get() == ("", "")
