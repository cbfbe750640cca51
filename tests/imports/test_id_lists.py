import pytest
from django.core.files.base import ContentFile

from surveyapp.imports.references import importing, undo
from surveyapp.models import PaperImport
from surveyapp.queries.papers.likely_pairs import likely_pairs
from tests.cast import run_jobs

LIST, TABLE = b"10.5555/heron.1\nhttps://doi.org/10.5555/HERON.1", b"title,doi\nHerons,10.5555/heron.1"


def titles_after(chair, *files):
    for data in files:
        importing.start(chair.member, ContentFile(data, name="papers.txt"))
        run_jobs()
    return list(chair.survey.papers.values_list("title", "title_key"))


@pytest.mark.parametrize("files", [(LIST, TABLE), (TABLE, LIST)])
def test_an_id_and_a_record_with_it_are_one_paper_until_that_is_undone(chair, files):
    assert titles_after(chair, *files) == [("Herons", "herons")]
    undo.undo(chair.member, PaperImport.objects.order_by("pk")[files.index(TABLE)].pk)
    assert titles_after(chair) == [("doi:10.5555/heron.1", "doi105555heron1")]


def test_similar_ids_are_not_likely_duplicates(chair):
    assert len(titles_after(chair, b"10.5555/2810103.2813600a\n10.5555/2810103.2813600b")) == 2
    assert likely_pairs(chair.member) == []
