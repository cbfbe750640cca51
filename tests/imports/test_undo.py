"""Undoing an import leaves what the other files would have made by themselves, and a file counts once."""

from itertools import permutations

import pytest

from surveyapp.actions.papers import editing, venues
from surveyapp.actions.surveys import lifecycle
from surveyapp.imports.references.importing import store
from surveyapp.imports.references.undo import undo
from surveyapp.models import FirstRecord, Paper, PaperImport, Repeat
from surveyapp.paper.record import Record, References
from surveyapp.queries.screening import flow
from tests.cast import add_paper


def bring(chair, name, *records, **options):
    store(chair.member, References("table", list(records)), name, **options)


def take_back(chair, name):
    undo(chair.member, PaperImport.objects.get(file_name=name).pk)


def herons(**values):
    return Record("Herons", year=2015, doi="10.1000/h", **values)


def described():
    paper = Paper.objects.get()
    return paper.venue, paper.url, sorted(paper.tags.values_list("name", flat=True))


FILES = {
    "a": herons(venue="Wrong", tags=("a", "both")),
    "b": herons(venue="Right", url="https://example.org/b", tags=("both",)),
    "c": herons(venue="Other", url="https://example.org/b", tags=("c",)),
}
LEFT = {
    "bc": ("Right", "https://example.org/b", ["both", "c"]),
    "ac": ("Wrong", "https://example.org/b", ["a", "both", "c"]),
    "ab": ("Wrong", "https://example.org/b", ["a", "both"]),
    "a": ("Wrong", "", ["a", "both"]),
    "b": ("Right", "https://example.org/b", ["both"]),
    "c": ("Other", "https://example.org/b", ["c"]),
}


@pytest.mark.parametrize("added_by_hand", [False, True])
@pytest.mark.parametrize("undone", list(permutations(FILES, 2)), ids="".join)
def test_what_is_left_is_what_the_other_files_gave(chair, survey, undone, added_by_hand):
    if added_by_hand:
        add_paper(survey, "Herons", doi="10.1000/h")
    for name, record in FILES.items():
        bring(chair, name, record)
    left = "abc"
    for name in undone:
        take_back(chair, name)
        left = left.replace(name, "")
        assert described() == LEFT[left]


def test_the_same_file_with_the_right_venue_counts_once_and_corrects_it(chair):
    for venue in ("Wrong", "Right"):
        bring(chair, venue, herons(), herons(), venue=venue)
        assert flow(chair.member)["imported"] == 2
    take_back(chair, "Wrong")
    assert (Paper.objects.get().venue, flow(chair.member)["imported"]) == ("Right", 2)


def test_a_venue_that_somebody_typed_stays(chair):
    bring(chair, "a", FILES["a"])
    editing.set_field(chair.member, Paper.objects.all(), "venue", "Typed")
    bring(chair, "b", FILES["b"])
    take_back(chair, "a")
    assert Paper.objects.get().venue == "Typed"


def test_a_wrong_venue_goes_even_after_it_was_merged(chair):
    bring(chair, "a", FILES["a"])
    bring(chair, "b", FILES["b"])
    venues.merge_venues(chair.member, ["Wrong"], "Still wrong")
    take_back(chair, "a")
    assert Paper.objects.get().venue == "Right"


def test_a_paper_that_an_earlier_release_imported_is_corrected_too(chair):
    bring(chair, "a", herons(venue="Wrong"))
    FirstRecord.objects.all().delete()
    bring(chair, "b", herons(venue="Right"))
    take_back(chair, "a")
    assert Paper.objects.get().venue == "Right"


def test_a_file_counts_once_after_a_venue_merge_and_after_an_edit(chair):
    records = [herons(venue="ccs '15", tags=("wading",)), Record("Egrets", year=2015, venue="CCS")]
    bring(chair, "first", *records)
    venues.merge_venues(chair.member, ["ccs '15"], "CCS")
    bring(chair, "again", *records)
    assert PaperImport.objects.count() == 1
    editing.remove_tag(chair.member, Paper.objects.all(), "wading")
    bring(chair, "once more", *records)
    assert [flow(chair.member)[key] for key in ("imported", "duplicates")] == [2, 0]
    bring(chair, "another library", records[0])
    assert [flow(chair.member)[key] for key in ("imported", "duplicates")] == [3, 1]


def test_a_purge_leaves_no_abstract_to_come_back(chair, survey):
    bring(chair, "a", herons(abstract="Confidential"))
    bring(chair, "b", herons(abstract="Confidential", venue="CCS"))
    assert "Confidential" in str(list(Repeat.objects.values()))
    lifecycle.purge(chair.member, survey.slug)
    assert "Confidential" not in str([*Repeat.objects.values(), *FirstRecord.objects.values()])


@pytest.mark.parametrize(("name", "corrected"), [("venue", "NDSS"), ("year", 2016)])
def test_a_file_finds_its_papers_after_they_were_corrected(chair, name, corrected):
    record = Record("Herons", year=2015, venue="CCS")
    bring(chair, "first", record)
    editing.set_field(chair.member, Paper.objects.all(), name, corrected)
    bring(chair, "again", record)
    assert (getattr(Paper.objects.get(), name), flow(chair.member)["imported"]) == (corrected, 1)
