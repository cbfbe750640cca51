import pytest
from django.db import connection
from django.http import Http404
from django.test.utils import CaptureQueriesContext

from surveyapp import access
from surveyapp.actions import assignments, screening
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import duplicates, editing, follow_ups
from surveyapp.actions.team import conflicts
from surveyapp.errors import Forbidden
from surveyapp.exports.scope import Scope
from surveyapp.models import Conflict, Membership, Paper, Review, Verdict
from surveyapp.queries import assignments as assignment_queries
from surveyapp.queries import team as team_queries
from surveyapp.queries.results.live import Results
from tests.cast import add_paper, add_person, outcome


def test_declaring_ends_the_assignment_and_keeps_the_draft(chair, first, paper):
    first.answer(paper)
    conflicts.declare(first.member, paper, "A former student")
    conflicts.declare(first.member, paper)
    assert not access.papers(first.member).exists()
    assert Verdict.objects.count() == 3
    assert not team_queries.flagged(chair.member).exists()
    assert access.events(chair.member).get(kind="conflict-added").note == "A former student"


def test_nobody_learns_of_a_paper_by_declaring_on_it(third, paper):
    with pytest.raises(Http404):
        conflicts.declare(third.member, paper)
    conflicts.declare(third.member, add_paper(third.survey, "To Screen", status="candidate"))


def test_revealed_verdicts_stand_and_are_flagged_until_a_chair_decides(chair, first, second, paper):
    first.submit(paper)
    second.submit(paper)
    conflicts.declare(first.member, paper)
    paper.refresh_from_db()
    assert (paper.state, paper.in_results) == ("final", True)
    conflicts.let_stand(chair.member, team_queries.flagged(chair.member).get(member=first.member))
    conflicts.record(chair.member, [(first.member.pk, paper.pk)])
    assert not team_queries.flagged(chair.member).exists()


def test_an_arbiters_decision_is_flagged_too(chair, first, second, third, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    called = reconciling.call_arbiter(first.member, outcome(paper, "B4"), version=1)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    reconciling.decide(third.member, called, "flawed", "No error bars", version=called.version)
    assert conflicts.add(chair.member, third.member, paper).flagged


def test_a_conflict_on_the_final_version_binds_and_flags_the_submitted_one(chair, survey, first, second, paper):
    first.submit(paper)
    second.submit(paper)
    conflict = conflicts.add(chair.member, first.member, add_paper(survey, "Final Version", follows=paper))
    assert not Review.objects.seated().filter(reviewer=first.member).exists()
    assert team_queries.flagged(chair.member).get().paper == paper
    conflicts.lift(chair.member, conflict)
    assert not Conflict.objects.exists()


def test_lifting_ones_own_needs_another_chair_if_there_is_one(chair, survey, paper):
    conflicts.lift(chair.member, conflicts.add(chair.member, chair.member, paper))
    assert access.events(chair.member).get(kind="conflict-lifted").text == "lifted their own conflict"
    other = add_person(survey, "Other Chair", "chair")
    conflict = conflicts.add(chair.member, chair.member, paper)
    with pytest.raises(Forbidden, match="Ask another chair"):
        conflicts.lift(chair.member, conflict)
    conflicts.lift(other.member, conflict)
    assert paper in access.papers(chair.member)


def test_a_paper_on_which_every_chair_is_conflicted_asks_for_another(chair, survey, paper):
    other = add_person(survey, "Other Chair", "chair")
    conflicts.declare(chair.member, paper)
    assert team_queries.unchaired_titles(chair.member) == []
    conflicts.declare(other.member, paper)
    assert team_queries.unchaired_titles(chair.member) == [(paper.pk, paper.title)]
    with pytest.raises(Http404):
        conflicts.lift(other.member, Conflict.objects.get(member=chair.member))


def test_a_conflicted_chairs_bulk_edits_pass_the_paper_by(chair, survey, first, third, paper):
    empty = add_paper(survey, "Unstaffed")
    conflicts.add_many(chair.member, chair.member, [paper.pk, empty.pk])
    assert assignments.assign_automatically(chair.member).seats == []
    assert assignments.assign_many(chair.member, [empty.pk], third.member).given == 0
    assert assignments.unassign_many(chair.member, [paper.pk]) == 0
    assert assignments.replace_everywhere(chair.member, first.member, third.member).given == 0
    assert conflicts.add_many(chair.member, first.member, [paper.pk]) == 0
    assert first.review_of(paper)


def test_a_conflict_on_a_merged_paper_bars_the_member_from_its_duplicate(chair, survey, first, paper):
    duplicate = add_paper(survey, "The Same Again", merged_into=paper)
    conflicts.add(chair.member, first.member, paper)
    assert Conflict.objects.filter(access.on_versions_of(duplicate.pk)).count() == 1
    assert duplicate.pk in access.conflicted_ids(first.member)


@pytest.fixture
def versions(chair, survey, paper):
    """A submitted paper, its final version and a duplicate that was merged into it."""
    duplicate = add_paper(survey, "The Same Again")
    duplicates.merge(chair.member, paper.pk, duplicate.pk)
    return paper, follow_ups.start(chair.member, paper), duplicate


@pytest.mark.parametrize("named", range(3))
def test_a_conflict_on_any_version_binds_all_and_is_lifted_from_all(chair, first, second, versions, named):
    for person in (first, second):
        person.submit(versions[1])
    conflict = conflicts.add(chair.member, first.member, versions[named])
    assert access.conflicted_ids(first.member) == {paper.pk for paper in versions}
    assert not access.own_reviews(first.member).exists()
    conflicts.lift(chair.member, team_queries.flagged(chair.member).get() if named else conflict)
    assert not Conflict.objects.exists()


@pytest.mark.parametrize("named", range(3))
def test_deleting_a_version_lifts_no_conflict_from_the_others(chair, first, versions, named):
    conflicts.add(chair.member, first.member, versions[named])
    editing.delete_papers(chair.member, Paper.objects.filter(pk=versions[named].pk))
    assert access.conflicted_ids(first.member) == set(Paper.objects.values_list("pk", flat=True)) != set()


def test_taking_a_merge_back_lifts_no_conflict(chair, first, versions):
    conflicts.add(chair.member, first.member, versions[2])
    screening.set_status(chair.member, Paper.objects.all(), "included", unmerge=True)
    assert access.conflicted_ids(first.member) == {paper.pk for paper in versions}


def test_a_conflicted_chair_is_told_of_one_paper_whatever_became_of_it(chair, versions):
    """That it has a final version would say that it was accepted."""
    conflicts.declare(chair.member, versions[0])
    assert access.conflicted_titles(chair.member) == [(versions[0].pk, versions[0].title)]
    screening.set_status(access.operator("study"), Paper.objects.filter(pk=versions[0].pk), "excluded", "Late")
    assert Results(chair.member).left_out == Results(chair.member).flow["left_out"] == 1
    assert Scope(chair.member).left_out() == ["Papers left out because of the exporting chair’s conflicts: 1."]


def test_neither_caps_nor_plans_tell_a_conflicted_chair_who_reviews_their_paper(chair, survey, first, third, paper):
    conflicts.declare(chair.member, paper)
    other = add_paper(survey, "Unstaffed")
    Membership.objects.update(cap=1)

    def told():
        return assignment_queries.plan(chair.member), "at their cap" in chair.get("paper-seats", other).text

    before = told()
    assignments.replace(access.operator("study"), first.review_of(paper), add_person(survey, "Late", "chair").member)
    assert told() == before


def test_a_request_asks_for_conflicts_once_and_a_new_one_binds_within_it(chair, first, paper):
    with CaptureQueriesContext(connection) as asked:
        assert chair.get("papers").status_code == 200
    assert sum('FROM "surveyapp_conflict"' in query["sql"] for query in asked) == 1
    with access.remembering_conflicts():
        assert list(access.papers(chair.member)) == [paper]
        conflicts.declare(chair.member, paper)
        assert list(access.papers(chair.member)) == []
