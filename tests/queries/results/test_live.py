from dataclasses import replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveyapp.actions import screening
from surveyapp.actions.checklists import calibrations, editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers import follow_ups
from surveyapp.actions.team import conflicts
from surveyapp.formats.checklist_toml import built_in, built_in_names
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Outcome
from surveyapp.queries.results import survey_data
from surveyapp.queries.results.baselines import published_for
from surveyapp.queries.results.live import Results
from surveyapp.stats.selection import View
from tests.cast import add_paper, add_person, outcome
from tests.live_results import check_live_results


def report(person, **view):
    return Results(person.member).report(View(**view))


def methods(person):
    return Results(person.member).write_up(View()).methods


def finish(paper, first, second, **labels):
    first.submit(paper, **labels)
    second.submit(paper, **labels)


def test_a_paper_counts_once_settled_and_reconciling_leaves_agreement_alone(chair, first, second, paper):
    first.submit(paper, A1="flawed")
    assert (report(chair).pending, bool(report(chair).agreement.overall)) == (1, False)
    second.submit(paper)
    before = report(chair)
    assert (before.papers, before.pending, before.agreement.overall.pairs) == (0, 1, 3)

    first.propose(paper, "A1", "flawed", "See table 2")
    second.accept(paper, "A1")
    after = report(chair)
    assert (after.papers, after.pending, after.overall.flawed) == (1, 0, 1)
    assert after.agreement == before.agreement
    assert [each.agreement for each in after.criteria] == [each.agreement for each in before.criteria]
    assert after.reconciliation == replace(before.reconciliation, flaws_missed_by_one=1)
    assert after.agreement.reviewer_pairs[0].reviewers == ("First Reader", "Other Reader")


def test_a_conflicted_chair_never_gets_figures_with_their_paper(survey, chair, first, second, paper):
    other = add_person(survey, "Second Chair", "chair")
    secret = add_paper(survey, "Secret", first, second, year=2020, venue="Rare")
    finish(paper, first, second)
    finish(secret, first, second, B4="flawed")
    assert report(other).overall.flawed == 1

    conflicts.add(chair.member, other.member, secret)
    for _ in range(2):  # computed, then remembered
        assert (report(chair).overall.flawed, report(chair).left_out_for_conflict) == (1, 0)
        theirs = report(other)
        assert (theirs.papers, theirs.overall.flawed, theirs.left_out_for_conflict) == (1, 0, 1)
        assert theirs.agreement.overall.papers == 1
    assert Results(other.member).facets()["year"] == [("2015", 1)]
    assert report(other, filters={"year": ("2015",)}).left_out_for_conflict == 1
    screening.set_status(chair.member, survey.papers.filter(pk=secret.pk), "excluded", "Off topic")
    assert report(other).left_out_for_conflict == Results(other.member).flow["left_out"] == 1


def test_a_recheck_holds_back_one_criterion(survey, chair, first, second, paper):
    finish(paper, first, second, A1="flawed", B4="flawed")
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    first.submit(paper, N1="flawed")
    second.submit(paper)
    waiting = report(chair)
    assert (waiting.papers, waiting.per_paper.papers, waiting.overall.applicable) == (1, 0, 3)
    assert waiting.criteria[-1].agreement.observed == 0

    editing.retire(chair.member, survey.criteria.get(code="N1"))
    assert report(chair).per_paper.all.histogram == [0, 0, 1]


def test_calibration_papers_count_in_results_but_not_in_agreement(survey, chair, first, second, paper):
    finish(paper, first, second)
    finish(add_paper(survey, "Ordinary", first, second), first, second)
    calibrations.start(chair.member, "Warm-up", [paper.pk])
    assert (report(chair).papers, report(chair).agreement.overall.papers) == (2, 1)
    assert "Agreement leaves out 1 paper used to calibrate" in methods(chair)


def test_a_final_version_counts_only_when_chosen(chair, first, second, paper):
    finish(paper, first, second, B4="flawed")
    finish(follow_ups.start(chair.member, paper), first, second)
    assert [(r.papers, r.overall.flawed) for r in (report(chair), report(chair, version="final"))] == [(1, 1), (1, 0)]
    assert report(chair, by="version").criteria[1].test.fixed == 1


def test_the_methods_tell_how_each_dispute_ended(survey, chair, first, second, third, paper):
    first.submit(paper, A1="flawed", B4="flawed")
    second.submit(paper)
    first.propose(paper, "A1", "flawed", "See table 2")
    second.accept(paper, "A1")
    reconciling.call_arbiter(first.member, outcome(paper, "B4"), version=outcome(paper, "B4").version)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    dispute = outcome(paper, "B4")
    reconciling.decide(third.member, dispute, "correct", "It is in the appendix", version=dispute.version)
    still_open = add_paper(survey, "Open", first, second)
    first.submit(still_open, F1="n/a")
    second.submit(still_open)

    text = methods(chair)
    assert "each paper in Second Reader, which hid each one's verdicts" in text
    assert "1 further paper was unfinished" in text
    assert "agreed on 3 of 6" in text
    assert "1 was settled by the two reviewers, 1 was decided by an arbiter and 1 was still open" in text
    assert "chi-square" not in text


@pytest.mark.parametrize(
    ("ratings", "said"),
    [
        ("title,year,A1,B4,F1\nP,2015,flawed,correct,n/a\n", "only final labels were imported"),
        (
            "title,year,reviewer,A1,B4,F1\nP,2015,a,n/a,n/a,n/a\nP,2015,b,n/a,n/a,n/a\nP,2015,final,flawed,,\n",
            "In 1 pair, the final label overruled two reviewers",
        ),
    ],
)
def test_the_methods_claim_no_blinding_for_imported_ratings(chair, ratings, said):
    import_ratings(chair.member, ratings.encode())
    assert said in methods(chair)
    assert " hid " not in methods(chair)
    assert ("agreed on" in methods(chair)) == ("reviewer" in ratings)


def test_queries_do_not_grow_with_papers_and_a_repeat_loads_nothing(chair):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            methods(chair)
        return len(captured)

    counted = []
    for size in (2, 30):
        rows = [f"Paper {size} {n},2015,{who}{n},flawed,correct,n/a\n" for n in range(size) for who in "ab"]
        import_ratings(chair.member, "".join(["title,year,reviewer,A1,B4,F1\n", *rows]).encode())
        counted.append(queries())
    assert counted[0] == counted[1]
    assert queries() == 2


def test_after_a_change_only_that_paper_is_read_again(survey, chair, first, second, paper):
    other = add_paper(survey, "Left Alone", first, second)
    finish(other, first, second)
    assert report(chair).overall.flawed == 0
    Outcome.objects.filter(paper=other).update(final_label="flawed")  # as no action would, to show what is read
    finish(paper, first, second, B4="flawed")
    assert report(chair).overall.flawed == 1
    editing.add_criterion(chair.member, {"code": "N1", "name": "New"})
    assert report(chair).overall.flawed == 4


def test_papers_may_come_and_go_and_be_hidden_from_one_chair(survey, chair, first, second, paper):
    other, hidden = add_person(survey, "Second Chair", "chair"), add_paper(survey, "Secret", first, second)
    finish(paper, first, second)
    finish(hidden, first, second, B4="flawed")
    conflicts.add(chair.member, other.member, hidden)
    for status, reason in (("excluded", "Off topic"), ("included", "")):
        screening.set_status(chair.member, survey.papers.filter(pk=paper.pk), status, reason)
        for person in (other, chair):
            check_live_results(person.member)


def test_a_load_that_a_new_conflict_cuts_short_is_not_built_on(survey, chair, first, second, paper, monkeypatch):
    other = add_person(survey, "Second Chair", "chair")
    finish(paper, first, second, B4="flawed")
    usual = survey_data.unchanged

    def with_a_conflict_meanwhile(*arguments):
        monkeypatch.undo()
        conflicts.add(chair.member, other.member, paper)
        return usual(*arguments)

    monkeypatch.setattr(survey_data, "unchanged", with_a_conflict_meanwhile)
    assert not Results(other.member).data.flawed.any()
    assert report(chair).overall.flawed == 1


def test_the_published_baseline_serves_its_own_criteria_only():
    own = built_in().criteria
    reworded = [replace(each, name=f"Our {each.code}") for each in own]
    assert [bool(published_for(criteria)) for criteria in (own, own[:3], reworded, reworded[:15])] == [1, 1, 1, 0]
    assert [name for name in built_in_names() if published_for(built_in(name).criteria)] == ["benchmarking-flaws"]


def test_figures_computed_while_a_conflict_is_lifted_reach_no_chair_who_still_has_it(survey, chair, paper):
    freed, bound = (add_person(survey, name, "chair").member for name in ("Freed Chair", "Bound Chair"))
    lifted, _ = (conflicts.add(chair.member, member, paper) for member in (freed, bound))
    theirs, the_others = Results(freed), Results(bound)
    conflicts.lift(chair.member, lifted)
    assert (len(theirs.data.papers), len(the_others.data.papers)) == (1, 0)
