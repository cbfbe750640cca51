from collections import Counter

import pytest
from django.http import Http404

from surveyapp import access
from surveyapp.actions import screening
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.imports.references.importing import store
from surveyapp.models import Conflict, Paper, Review, Survey
from surveyapp.paper.record import Record, References
from surveyapp.queries.screening import Design, flow, next_candidate


def bring(chair, records):
    store(chair.member, References("table", records), "papers.csv")
    return list(chair.survey.papers.order_by("pk"))


@pytest.fixture
def candidates(chair):
    screening.set_up_screening(
        chair.member, screening=True, inclusion_criteria="Birds only.", reasons=["Fish"], version=1
    )
    return bring(
        chair, [Record(title, authors=("Ana Ruiz",)) for title in ("Herons", "Pike", "Storks", "Tern", "Herons")]
    )


@pytest.fixture
def population(chair):
    strata = [(2010, "CCS")] * 4 + [(2015, "CCS")] * 8 + [(2015, "NDSS")] * 12
    return bring(chair, [Record(f"Paper {at}", year=year, venue=venue) for at, (year, venue) in enumerate(strata)])


def included(chair):
    return sorted(access.result_papers(chair.member).values_list("year", "venue", "title"))


def test_members_screen_and_the_flow_adds_up(chair, first, candidates):
    herons, pike, storks, _ = candidates
    assert all(text in first.get("screening").text for text in ("Birds only.", "Exclude: Fish", "Ana Ruiz"))
    first.post("paper-screen", herons, decision="include")
    first.post("paper-screen", pike, reason="Fish")
    chair.post("paper-screen", storks, decision="include")
    screening.draw_sample(chair.member, Design(1, "seed"))
    counts = flow(chair.member)
    assert [counts[key] for key in ("imported", "duplicates", "not_drawn", "candidates", "included")] == [5, 1, 1, 1, 1]
    assert counts["reasons"] == [{"reason": "Fish", "papers": 1}]


def test_the_first_decision_stands_and_only_its_author_takes_it_back(first, second, candidates):
    paper = candidates[0]
    with pytest.raises(Refused, match="Give a reason"):
        screening.screen(first.member, paper.pk, include=False)
    screening.screen(first.member, paper.pk, include=True)
    with pytest.raises(Stale):
        screening.screen(second.member, paper.pk, include=False, reason="Fish")
    with pytest.raises(Refused):
        screening.unscreen(second.member, paper.pk)
    screening.unscreen(first.member, paper.pk)
    assert access.candidates(second.member).count() == 4


def test_screening_respects_conflicts_roles_and_hidden_authors(first, observer, candidates):
    Conflict.objects.create(member=first.member, paper=candidates[0])
    with pytest.raises(Http404):
        screening.screen(first.member, candidates[0].pk, include=True)
    assert next_candidate(first.member, candidates[0].pk) == candidates[1]
    assert observer.get("screening").status_code == 404
    Survey.objects.update(hide_authors=True)
    assert "Ana Ruiz" not in first.get("screening").text


def test_members_start_at_different_candidates(chair, first, second, candidates):
    assert len({next_candidate(person.member) for person in (chair, first, second)}) == 3


def test_a_sample_is_stratified_recorded_and_repeatable(chair, population):
    query = "size=6&by_year=on&by_venue=on&seed=heron"
    assert "Draw 6 of 24" in chair.client.get(f"{chair.url('sample')}?{query}").text
    assert len(included(chair)) == 24
    chair.client.post(f"{chair.url('sample')}?{query}")
    drawn = included(chair)
    assert Counter(row[:2] for row in drawn) == {(2010, "CCS"): 1, (2015, "CCS"): 2, (2015, "NDSS"): 3}
    with pytest.raises(Refused, match="Put it back"):
        screening.draw_sample(chair.member, Design(3, "other"))
    for seed, same in (("other", False), ("heron", True)):
        assert screening.put_sample_back(chair.member) == 18
        screening.draw_sample(chair.member, Design(6, seed))
        assert (included(chair) == drawn) == same
    assert access.events(chair.member).filter(kind="sample-drawn", text__contains="“other”").exists()


def test_a_sample_must_fit_and_is_the_chairs_to_draw(chair, first, population):
    with pytest.raises(Refused, match="between 1 and 24"):
        screening.draw_sample(chair.member, Design(25, "seed"))
    with pytest.raises(Forbidden):
        screening.draw_sample(first.member, Design(2, "seed"))


def test_excluding_keeps_verdicts(chair, paper, first, second):
    first.submit(paper)
    second.submit(paper)
    screening.set_status(chair.member, Paper.objects.all(), "excluded", "Retracted")
    assert included(chair) == []
    with pytest.raises(Refused, match="have verdicts"):
        screening.set_status(chair.member, Paper.objects.all(), "candidate")
    screening.set_status(chair.member, Paper.objects.all(), "included")
    assert access.result_papers(chair.member).get().in_results
    assert Review.objects.seated().count() == 2
