from collections import Counter
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.http import Http404
from django.test.utils import CaptureQueriesContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from surveyapp import access
from surveyapp.actions import assignments, reviews
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.team import conflicts, members
from surveyapp.db import bulk
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.imports.references import importing
from surveyapp.models import Conflict, Membership, Outcome, Paper, Review, Verdict
from surveyapp.paper.record import Record, References
from surveyapp.queries import assignments as assignment_queries
from tests.cast import add_paper, add_person, outcome


def state(paper):
    return Paper.objects.get(pk=paper.pk).state


def seated(paper):
    return list(Review.objects.seated().filter(paper=paper).order_by("seat").values_list("reviewer__name", flat=True))


def set_cap(person, cap):
    Membership.objects.filter(pk=person.member.pk).update(cap=cap)


def test_one_step_gives_every_paper_two_reviewers_evenly(chair, survey, first, second, third, observer):
    papers = [add_paper(survey, f"Paper {number}") for number in range(9)]
    add_paper(survey, "Excluded", status="excluded")
    add_paper(survey, "Candidate", status="candidate")
    assert assignments.assign_automatically(chair.member).unstaffed == {}
    assert {state(paper) for paper in papers} == {"reviewing"}
    assert Counter(Review.objects.values_list("reviewer", flat=True)) == {
        p.member.pk: 6 for p in (first, second, third)
    }
    assert sorted(Counter(tuple(seated(paper)) for paper in papers).values()) == [3, 3, 3]
    assert assignments.assign_automatically(chair.member).seats == []


def test_the_plan_says_why_a_seat_stays_vacant(chair, survey, first, second, third):
    paper = add_paper(survey, "Hard to Staff", first)
    conflicts.add(chair.member, second.member, paper)
    set_cap(third, 0)
    why = "No reviewer is free for it: 1 has a conflict and 1 is at their cap."
    assert assignment_queries.plan(chair.member).unstaffed == {paper.pk: why}


def test_a_preview_is_carried_out_exactly_or_not_at_all(chair, survey, first, second, third):
    paper = add_paper(survey, "Previewed")
    outdated = assignment_queries.plan(chair.member)
    assert not Review.objects.exists()
    conflicts.add(chair.member, first.member, paper)
    with pytest.raises(Stale):
        assignments.assign_automatically(chair.member, fingerprint=outdated.fingerprint)
    preview = assignment_queries.plan(chair.member)
    assignments.assign_automatically(chair.member, fingerprint=preview.fingerprint)
    assert sorted(Review.objects.values_list("paper", "seat", "reviewer")) == preview.seats


@pytest.mark.parametrize("obstacle", ["has a conflict", "is at their cap", "is an observer", "already has a seat"])
def test_hand_and_bulk_edits_obey_the_rules(chair, survey, first, second, observer, obstacle):
    paper = add_paper(survey, "Half Staffed", first)
    person = {"is an observer": observer, "already has a seat": first}.get(obstacle, second)
    if obstacle == "has a conflict":
        conflicts.add(chair.member, second.member, paper)
    elif obstacle == "is at their cap":
        set_cap(second, 0)
    with pytest.raises(Refused, match=obstacle):
        assignments.assign(chair.member, paper, person.member)
    assert obstacle in str(assignments.assign_many(chair.member, [paper.pk], person.member))
    assert seated(paper) == ["First Reader"]


def test_a_bulk_edit_stops_at_the_cap(chair, survey, first, third, paper):
    set_cap(third, 2)
    ids = [paper.pk, *(add_paper(survey, f"Paper {number}").pk for number in range(3))]
    assert str(assignments.assign_many(chair.member, ids, third.member)) == (
        "Third Reader got 2 papers. Skipped 1 where Third Reader is at their cap. "
        "Skipped 1 where no reviewer is needed."
    )


def test_a_refused_replacement_leaves_the_seat_as_it_was(chair, first, second, third, paper):
    review = first.review_of(paper)
    with pytest.raises(Refused, match="already has a seat"):
        assignments.replace(chair.member, review, second.member)
    assignments.replace(chair.member, review, third.member)
    with pytest.raises(Stale):
        assignments.replace(chair.member, review, None)
    assert seated(paper) == ["Third Reader", "Other Reader"]


def test_a_reviewer_is_replaced_with_one_paper_in_draft_one_in_dispute_and_one_final(
    chair, survey, first, second, third
):
    draft, disputed, final = (add_paper(survey, title, first, second) for title in ("Draft", "Disputed", "Final"))
    first.answer(draft, note="heron-41", A1="flawed")
    second.submit(draft)
    for paper, label in ((disputed, "flawed"), (final, "correct")):
        first.submit(paper, note="egret-17", B4=label)
        second.submit(paper)
    first.propose(disputed, "B4", "flawed")

    assert assignments.replace_everywhere(chair.member, first.member, third.member).given == 3
    assert not access.papers(first.member).exists()
    assert [seated(paper)[0] for paper in (draft, disputed, final)] == ["Third Reader"] * 3

    assert "heron-41" not in third.get("review", third.review_of(draft)).text
    assert third.submit(draft) is True
    assert outcome(draft, "A1").final_label == "correct"
    assert Verdict.objects.filter(note="heron-41", review__reviewer=first.member).count() == 3

    assert "egret-17" in third.get("reconcile", disputed).text
    assert (outcome(disputed, "B4").first_label, outcome(disputed, "B4").proposed_label) == ("flawed", "")
    third.propose(disputed, "B4", "flawed")
    second.accept(disputed, "B4")
    assert {state(paper) for paper in (draft, disputed, final)} == {"final"}


def test_nobody_reconciles_against_their_own_verdicts(chair, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    assert assignments.unassign_many(chair.member, [paper.pk]) == 2
    with pytest.raises(Refused, match="gave the other seat’s verdicts"):
        assignments.assign(chair.member, paper, first.member, 2)
    assert assignments.assign(chair.member, paper, second.member).seat == 2


def test_a_paper_handed_back_goes_to_somebody_else(chair, first, second, paper):
    with pytest.raises(Http404):
        assignments.hand_back(second.member, first.review_of(paper))
    assignments.hand_back(first.member, first.review_of(paper), "No time")
    assert "1 had this paper before" in assignments.assign_automatically(chair.member).unstaffed[paper.pk]
    add_person(chair.survey, "Late Reader")
    assignments.assign_automatically(chair.member)
    assert seated(paper) == ["Late Reader", "Other Reader"]
    assert access.events(chair.member).get(kind="handed-back").note == "No time"


def test_whoever_returns_after_the_partner_submitted_still_brings_the_reveal(chair, first, second, paper):
    first.submit(paper)
    assignments.replace(chair.member, first.review_of(paper), None)
    assert second.submit(paper) is False
    assert reviews.submit(first.member, assignments.assign(chair.member, paper, first.member)) is True


def test_a_fresh_review_is_blind_and_keeps_the_old_outcomes(chair, first, second, third, paper):
    first.submit(paper, note="heron-41", B4="flawed")
    second.submit(paper)
    first.propose(paper, "B4", "flawed", "egret-17")
    with pytest.raises(Refused, match="Give a reason"):
        assignments.order_fresh_review(chair.member, paper, " ")
    assignments.order_fresh_review(chair.member, paper, "A conflict came to light")
    assert (state(paper), Outcome.objects.count(), Outcome.objects.current().count()) == ("unassigned", 3, 0)

    assignments.assign(chair.member, paper, third.member)
    assert not access.own_verdicts(second.member, assignments.assign(chair.member, paper, second.member)).exists()
    for secret in ("heron-41", "egret-17"):
        assert secret in chair.get("paper", paper).text
        assert secret not in third.get("paper", paper).text
    third.submit(paper)
    second.submit(paper)
    assert state(paper) == "final"
    assert "heron-41" in third.get("paper", paper).text


def test_only_a_chair_of_an_open_survey_assigns(chair, first, paper):
    with pytest.raises(Forbidden):
        assignments.assign_automatically(first.member)
    chair.post("survey-close")
    with pytest.raises(Refused, match="closed"):
        assignments.unassign_many(chair.member, [paper.pk])


STEPS = [
    "submit",
    "submit",
    "submit",
    "auto",
    "assign",
    "vacate",
    "hand back",
    "conflict",
    "remove",
    "replace",
    "fresh",
]


@pytest.mark.slow
@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 3), st.integers(0, 1)), min_size=10, max_size=16))
def test_whatever_happens_no_rule_breaks_and_no_paper_gets_stuck(chair, survey, steps):
    with transaction.atomic():
        people = [add_person(survey, f"Reader {number}") for number in range(4)]
        set_cap(people[3], 1)
        papers = [add_paper(survey, "One", *people[:2]), add_paper(survey, "Two", *people[1:3])]
        people[0].submit(papers[0], B4="flawed")
        people[1].submit(papers[0])
        for step, who, which in steps:
            try:
                with transaction.atomic():
                    take_step(chair.member, step, people[who], papers[which], ["flawed", "correct"][who % 2])
            except (Refused, Http404, Review.DoesNotExist):
                continue
            held = set(Review.objects.seated().values_list("reviewer", "paper"))
            assert not held & set(Conflict.objects.values_list("member", "paper"))
            assert not Review.objects.seated().exclude(reviewer__removed_at=None).exists()
            assert Review.objects.seated().filter(reviewer=people[3].member).count() <= 1

        people += [add_person(survey, f"Relief {number}") for number in range(2)]
        assert assignments.assign_automatically(chair.member).unstaffed == {}
        for paper in papers:
            finish(paper, [p for p in people if p.member.name in seated(paper)])
            assert state(paper) == "final"
        authors = Outcome.objects.values_list("first_verdict__review__reviewer", "second_verdict__review__reviewer")
        assert all(one != other for one, other in authors)
        transaction.set_rollback(True)


def take_step(chair, step, person, paper, label):
    {
        "submit": lambda: person.submit(paper, B4=label),
        "auto": lambda: assignments.assign_automatically(chair),
        "assign": lambda: assignments.assign(chair, paper, person.member),
        "vacate": lambda: assignments.replace(chair, person.review_of(paper), None),
        "hand back": lambda: assignments.hand_back(person.member, person.review_of(paper)),
        "conflict": lambda: conflicts.add(chair, person.member, paper),
        "remove": lambda: members.remove(chair, person.member),
        "replace": lambda: assignments.replace_everywhere(chair, person.member, None),
        "fresh": lambda: assignments.order_fresh_review(chair, paper, "Again"),
    }[step]()


def finish(paper, pair):
    for person in pair:
        if not person.review_of(paper).submitted_at:
            person.submit(paper)
    for dispute in Outcome.objects.current().filter(paper=paper, final_label=""):
        proposed = reconciling.propose(pair[0].member, dispute, "flawed", version=dispute.version)
        reconciling.accept(pair[1].member, proposed, version=proposed.version)


def test_postgresql_learns_of_a_large_write_before_the_next_step_reads_it(chair, first, second):
    records = [Record(f"Made-up paper {uuid4()}") for _ in range(bulk.MANY + 1)]
    with CaptureQueriesContext(connection) as queries:
        importing.store(chair.member, References("table", records), "many.csv")
        assignments.assign_automatically(chair.member)
    analyzed = " ".join(query["sql"] for query in queries if query["sql"].startswith("ANALYZE"))
    assert ("surveyapp_tag" in analyzed, "surveyapp_review" in analyzed) == (connection.vendor == "postgresql",) * 2
