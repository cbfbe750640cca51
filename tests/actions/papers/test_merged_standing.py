"""A merge cancels no decision, and what comes after it takes nothing that the other paper brought."""

import pytest
from django.core.files.base import ContentFile

from surveyapp import access
from surveyapp.actions import screening
from surveyapp.actions.papers import documents, duplicates, editing, follow_ups
from surveyapp.imports.references.importing import store
from surveyapp.imports.references.report import past_imports
from surveyapp.imports.references.undo import undo
from surveyapp.models import Document, Paper, PaperImport, Review
from surveyapp.paper.record import Record, References
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.screening import NOT_DRAWN, Design
from tests.cast import add_paper, words_of

STANDINGS = {
    "new": {},
    "candidate": {"status": "candidate"},
    "drawn": {"drawn": True},
    "not drawn": {"status": "excluded", "exclusion_reason": NOT_DRAWN, "drawn": False},
    "off topic": {"status": "excluded", "exclusion_reason": "Off topic"},
    "retracted": {"status": "excluded", "exclusion_reason": "Retracted"},
    "called a duplicate": {"status": "excluded", "exclusion_reason": "Duplicate"},
}


def only(paper):
    return Paper.objects.filter(pk=paper.pk)


def imported(chair, title):
    store(chair.member, References("table", [Record(title, year=2015)]), f"{title}.csv")
    return Paper.objects.get(title=title)


@pytest.mark.parametrize("other_is_staffed", [False, True])
@pytest.mark.parametrize(
    ("kept", "other", "result"),
    [
        ("off topic", "new", "off topic"),
        ("off topic", "candidate", "off topic"),
        ("off topic", "retracted", "off topic"),
        ("not drawn", "new", "not drawn"),
        ("not drawn", "drawn", "drawn"),
        ("not drawn", "off topic", "off topic"),
        ("new", "off topic", "off topic"),
        ("new", "not drawn", "not drawn"),
        ("new", "candidate", "new"),
        ("candidate", "new", "new"),
        ("candidate", "off topic", "off topic"),
        ("drawn", "not drawn", "drawn"),
        ("called a duplicate", "new", "new"),
        ("new", "called a duplicate", "new"),
    ],
)
def test_the_merged_paper_has_the_decision_that_was_made(chair, survey, first, kept, other, result, other_is_staffed):
    keep = add_paper(survey, "Kept", **STANDINGS[kept])
    twin = add_paper(survey, "Other", *[first][:other_is_staffed], **STANDINGS[other])
    merged = duplicates.merge(chair.member, keep.pk, twin.pk)
    expected = {"title": "Kept", "status": "included", "exclusion_reason": ""} | STANDINGS[result]
    assert only(merged).values(*expected).get() == expected


def test_a_sample_of_one_stays_one(chair, survey):
    for title in ("Herons", "Egrets", "Storks"):
        add_paper(survey, title)
    screening.draw_sample(chair.member, Design(1, "seed"))
    for paper in list(Paper.objects.filter(drawn=False)):
        duplicates.merge(chair.member, paper.pk, add_paper(survey, f"{paper.title} again").pk)
    assert access.result_papers(chair.member).count() == 1
    assert screening.put_sample_back(chair.member) == 2


def test_the_page_says_what_a_merge_leaves_and_holds_to_it(chair, survey):
    keep, other = add_paper(survey, "Herons"), add_paper(survey, "Egrets", **STANDINGS["off topic"])
    pair = {"first": keep.pk, "second": other.pk}
    assert "The merged paper will be excluded: Off topic." in words_of(chair.get("duplicates", **pair))
    assert chair.post("duplicates-decide", **pair, keep="first", **{"promised-first": "included"}).status_code == 409
    assert not Paper.objects.exclude(merged_into=None).exists()


@pytest.mark.parametrize("staffed", [False, True])
@pytest.mark.parametrize("keep_later", [False, True])
def test_undoing_an_import_after_a_merge_leaves_the_other_imports_paper_whole(chair, first, keep_later, staffed):
    earlier, later = imported(chair, "Herons"), imported(chair, "Grey Herons")
    documents.attach(chair.member, earlier, ContentFile(typeset("Herons"), "herons.pdf"))
    if staffed:
        Review.objects.create(paper=earlier, reviewer=first.member, seat=1)
    screening.set_status(chair.member, only(earlier), "excluded", "Off topic")
    duplicates.merge(chair.member, *[earlier.pk, later.pk][:: -1 if keep_later else 1])
    assert "1 paper that only it brought, with 0 PDFs, 0 decisions" in past_imports(chair.member)[0]["question"]
    undo(chair.member, PaperImport.objects.get(file_name="Grey Herons.csv").pk)
    paper = Paper.objects.get()
    assert (paper.title, paper.exclusion_reason, paper.merged_into) == ("Herons", "Off topic", None)
    assert paper.paper_import.file_name == "Herons.csv"
    assert paper.document.file.storage.exists(paper.document.file.name)
    assert Review.objects.seated().filter(paper=paper).count() == staffed


def test_the_question_before_undoing_counts_what_goes(chair):
    paper = imported(chair, "Herons")
    documents.attach(chair.member, paper, ContentFile(typeset("Herons"), "herons.pdf"))
    screening.set_status(chair.member, only(paper), "excluded", "Off topic")
    assert "1 paper that only it brought, with 1 PDF, 1 decision" in chair.get("papers-import").text


def test_one_of_several_duplicates_takes_a_deleted_papers_place(chair, survey):
    kept, second, third = (add_paper(survey, title) for title in ("Herons", "Egrets", "Storks"))
    final = follow_ups.start(chair.member, second)
    documents.attach(chair.member, final, ContentFile(typeset("Final"), "final.pdf"))
    for paper in (second, third):
        duplicates.merge(chair.member, kept.pk, paper.pk)
    editing.delete_papers(chair.member, only(kept))
    assert list(Paper.objects.order_by("pk").values_list("merged_into", "follows")) == [
        (None, None),
        (second.pk, None),
        (None, second.pk),
    ]
    assert Document.objects.get().paper == final


def test_a_final_version_keeps_an_exclusion_of_its_own(chair, survey):
    paper = add_paper(survey, "Herons")
    final = follow_ups.start(chair.member, paper)
    screening.set_status(chair.member, only(final), "excluded", "Never arrived")
    screening.set_status(chair.member, only(paper), "excluded", "By mistake")
    screening.set_status(chair.member, only(paper), "included")
    assert only(final).get().exclusion_reason == "Never arrived"
