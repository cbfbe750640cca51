import pytest

from surveyapp import access
from surveyapp.actions import screening
from surveyapp.actions.papers import duplicates, follow_ups
from surveyapp.errors import Refused, Stale
from surveyapp.imports.ratings import importing
from surveyapp.imports.references.importing import store
from surveyapp.models import Conflict, Outcome, Paper, Review, Tag
from surveyapp.paper.record import Record, References
from surveyapp.queries.papers.likely_pairs import likely_pairs
from surveyapp.queries.screening import Design
from tests.cast import add_paper

TITLE = "Fast Fuzzing of Kernel Drivers"


@pytest.fixture
def preprint(survey, first, second):
    return add_paper(survey, TITLE, first, second, year=2014, venue="arXiv", abstract="We fuzz.")


@pytest.fixture
def published(survey):
    return add_paper(survey, f"{TITLE}!", year=2015, venue="CCS")


def review(paper, first, second, label):
    for person in (first, second):
        person.submit(paper, A1=label)


def counted_labels(chair):
    outcomes = Outcome.objects.current().filter(paper__in=access.result_papers(chair.member), criterion__code="A1")
    return list(outcomes.values_list("paper__venue", "final_label"))


def test_different_papers_leave_the_list(chair, preprint, published):
    assert [pair.reason for pair in likely_pairs(chair.member)] == ["A preprint and a paper with the same title"]
    chair.post("duplicates-decide", first=published.pk, second=preprint.pk)
    assert likely_pairs(chair.member) == []
    assert access.result_papers(chair.member).count() == 2


def test_the_only_reviews_count_under_the_chosen_description(chair, first, second, preprint, published):
    review(preprint, first, second, "flawed")
    Tag.objects.create(paper=published, name="fuzzing")
    merged = duplicates.merge(chair.member, published.pk, preprint.pk)
    assert counted_labels(chair) == [("CCS", "flawed")]
    assert (merged.year, merged.abstract, merged.tags.get().name) == (2015, "We fuzz.", "fuzzing")
    with pytest.raises(Stale):
        duplicates.merge(chair.member, preprint.pk, published.pk)


def test_if_both_were_reviewed_the_chair_picks_and_the_others_stay(chair, survey, first, second, preprint):
    published = add_paper(survey, TITLE, first, second, venue="CCS")
    review(preprint, first, second, "flawed")
    review(published, first, second, "correct")
    assert "reviews count" in chair.get("duplicates").text
    with pytest.raises(Refused, match="whose reviews count"):
        duplicates.merge(chair.member, published.pk, preprint.pk)
    chair.post("duplicates-decide", first=preprint.pk, second=published.pk, keep="second", reviews_of=published.pk)
    assert counted_labels(chair) == [("CCS", "correct")]
    assert access.outcomes_ever(chair.member).get(paper=preprint, criterion__code="A1").final_label == "flawed"


def test_conflicts_bind_both_papers_after_a_merge(chair, first, third, preprint, published):
    Conflict.objects.create(member=first.member, paper=published)
    merged = duplicates.merge(chair.member, preprint.pk, published.pk)
    assert not Review.objects.seated().filter(reviewer=first.member).exists()
    Conflict.objects.create(member=third.member, paper=merged)
    assert access.conflicted_ids(first.member) == access.conflicted_ids(third.member) == {preprint.pk, published.pk}


def test_importing_a_merged_paper_again_adds_nothing(chair, preprint, published):
    merged = duplicates.merge(chair.member, published.pk, preprint.pk)
    (step,) = store(chair.member, References("table", [Record(TITLE, year=2014, venue="arXiv")]), "again.csv")
    assert (step.adds, step.target.paper_id) == (False, merged.pk)


def test_including_a_duplicate_takes_the_merge_back(chair, preprint, published):
    duplicates.merge(chair.member, preprint.pk, published.pk)
    assert screening.set_status(chair.member, Paper.objects.all(), "included") == 0
    screening.set_status(chair.member, Paper.objects.filter(pk=published.pk), "included")
    assert access.result_papers(chair.member).filter(merged_into=None).count() == 2
    assert likely_pairs(chair.member) == []


def test_taking_a_merge_back_frees_the_final_version_too(chair, preprint, published):
    finals = [follow_ups.start(chair.member, paper) for paper in (preprint, published)]
    duplicates.merge(chair.member, preprint.pk, published.pk)
    assert screening.set_status(chair.member, Paper.objects.filter(pk=finals[1].pk), "included") == 0
    screening.set_status(chair.member, Paper.objects.filter(pk=published.pk), "included")
    assert access.result_papers(chair.member).filter(merged_into=None).count() == 4


def test_deleting_all_listed_papers_spares_the_duplicate_that_comes_back(chair, preprint, published):
    duplicates.merge(chair.member, preprint.pk, published.pk)
    chair.post("papers-bulk", all="1", change="delete")
    assert list(access.result_papers(chair.member)) == [published]


def test_ratings_of_a_merged_duplicate_join_the_paper_that_remains(chair, survey, published):
    other = add_paper(survey, "An Earlier Title", year=2014)
    duplicates.merge(chair.member, published.pk, other.pk)
    importing.import_ratings(chair.member, b"title,year,A1,B4,F1\nAn Earlier Title,2014,flawed,correct,correct")
    assert counted_labels(chair) == [("CCS", "flawed")]


def test_a_paper_that_a_merge_brings_back_takes_its_place_in_the_sample_with_its_final_version(chair, published):
    other = add_paper(chair.survey, TITLE)
    for paper in (published, other):
        follow_ups.start(chair.member, paper)
    screening.draw_sample(chair.member, Design(1, "seed", by_venue=False))
    left_out, drawn = Paper.objects.filter(follows=None).order_by("drawn")
    duplicates.merge(chair.member, left_out.pk, drawn.pk)
    counting = access.result_papers(chair.member).order_by("pk")
    assert list(counting.values_list("follows", "drawn")) == [(None, True), (left_out.pk, None)]
