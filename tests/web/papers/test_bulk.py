"""Changes to many papers ask before anything is lost, and can be undone."""

import pytest
from django.core.files.base import ContentFile

from surveyapp.actions import screening
from surveyapp.actions.papers import documents, duplicates
from surveyapp.actions.team import conflicts
from surveyapp.models import BulkEdit, Paper, Review, Tag
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.screening import Design
from tests.cast import add_paper, add_person


def bulk(person, change, value="", papers=None, **data):
    ticked = [paper.pk for paper in papers or Paper.objects.all()]
    posted = {"change": change, "value": value, "paper": ticked, "agreed": "", **data}
    return person.client.post(person.url("papers-bulk"), posted, follow=True)


def agreeing(person, *change, **data):
    return bulk(person, *change, **data, agreed=bulk(person, *change, **data).context["losses"])


def undo(person, edit=None):
    posted = {"edit": (edit or BulkEdit.objects.latest("pk")).pk}
    return person.client.post(person.url("papers-bulk-undo"), posted, follow=True).text


def stored():
    fields = ("title", "year", "venue", "decision", "status", "exclusion_reason", "screened_by", "tags__name")
    return list(Paper.objects.order_by("pk", "tags__name").values_list(*fields))


@pytest.fixture
def birds(survey, first):
    herons = add_paper(survey, "Herons", year=2010, venue="CCS", decision="accept", screened_by=first.member)
    Tag.objects.create(paper=herons, name="wading")
    egrets = add_paper(survey, "Egrets", venue="NDSS", status="excluded", exclusion_reason="Off topic")
    return [herons, egrets, add_paper(survey, "Storks", year=None, status="candidate")]


@pytest.mark.parametrize(
    ("change", "value", "question"),
    [
        ("year", " ", "clears the year of 2 papers"),
        ("venue", "", "clears the venue of 2 papers"),
        ("decision", "", "clears the decision of 1 paper"),
        ("include", "", "undoes the exclusion of 1 paper"),
        ("screen", "", "undoes 1 screening decision"),
        ("exclude", "Late", "replaces the reason for the exclusion of 1 paper"),
        ("year", "2020", None),
        ("tag", "wading", None),
        ("untag", "wading", None),
    ],
)
def test_a_change_asks_if_it_empties_or_undoes_and_is_undone_whole(chair, birds, change, value, question):
    before = stored()
    asked = bulk(chair, change, value)
    if question:
        assert question in asked.text
        assert stored() == before
        agreeing(chair, change, value)
    assert stored() != before
    edit = BulkEdit.objects.get()
    assert "Undid the change" in undo(chair, edit)
    assert stored() == before
    assert "already been undone" in undo(chair, edit)


def test_an_answer_holds_only_for_the_counts_that_were_shown(chair, birds):
    losses = bulk(chair, "year").context["losses"]
    bulk(chair, "year", "2020", birds[2:])
    assert "clears the year of 3 papers" in bulk(chair, "year", agreed=losses).text
    assert not Paper.objects.filter(year=None).exists()


def test_all_asks_if_the_list_has_changed_since_it_was_shown(chair, birds):
    assert "showed 1 paper, but now has 2" in bulk(chair, "tag", "new", all="1").text
    assert "Changed 2 papers" in bulk(chair, "tag", "new", all="2").text


def test_undoing_leaves_what_changed_since(chair, birds):
    bulk(chair, "year", "2020")
    edit = BulkEdit.objects.get()
    bulk(chair, "year", "2021", birds[:1])
    assert "on 2 papers. Left 1 paper alone" in undo(chair, edit)
    assert [row[1] for row in stored()] == [2021, 2015, None]


def test_undoing_overrules_neither_a_draw_nor_a_verdict(chair, birds, first):
    agreeing(chair, "include")
    Review.objects.create(paper=birds[2], reviewer=first.member, seat=1)
    first.answer(birds[2])
    undo(chair)
    assert [row[4] for row in stored()] == ["included", "excluded", "included"]
    agreeing(chair, "include")
    screening.draw_sample(chair.member, Design(3, "seed"))
    assert "on 0 papers" in undo(chair)


def test_a_conflicted_chair_neither_sees_nor_undoes_the_change_to_their_paper(chair, survey, birds):
    other = add_person(survey, "Second Chair", "chair")
    bulk(chair, "year", "2020")
    everywhere = BulkEdit.objects.get()
    bulk(chair, "decision", "secret", birds[:1])
    assert "set the decision to “secret”" in other.get("papers").text
    conflicts.declare(other.member, birds[0])
    assert "secret" not in other.get("papers").text
    assert "on 2 papers.<" in undo(other, everywhere)
    assert [row[1] for row in stored()] == [2020, 2015, None]
    undo(chair, everywhere)
    assert stored()[0][1] == 2010


@pytest.mark.parametrize("change", ["include", "screen"])
def test_only_taking_it_back_reverses_a_merge(chair, survey, change):
    kept, duplicate = add_paper(survey, "Herons"), add_paper(survey, "Grey Herons")
    duplicates.merge(chair.member, kept.pk, duplicate.pk)
    for ticked in ([kept, duplicate], [duplicate]):
        assert "Left 1 merged duplicate alone" in bulk(chair, change, papers=ticked).text
    assert "makes 1 merged duplicate a paper of its own" in bulk(chair, "unmerge").text
    assert kept.duplicates.exists()
    agreeing(chair, "unmerge")
    assert Paper.objects.filter(pk=duplicate.pk, status="included", merged_into=None).exists()


def test_deleting_says_what_goes(chair, birds, paper):
    documents.attach(chair.member, paper, ContentFile(typeset("Text"), "a.pdf"))
    assert bulk(chair, "delete").context["losses"] == [
        "This deletes 4 papers for good. It cannot be undone.",
        "It deletes 1 PDF.",
        "It deletes 2 decisions to include or exclude a paper.",
        "It ends 2 assignments.",
    ]
    assert "Deleted 4 papers" in agreeing(chair, "delete").text
