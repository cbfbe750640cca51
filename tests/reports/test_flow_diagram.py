"""The PRISMA diagram's numbers add up, whatever happened to the papers."""

import random
from contextlib import suppress
from itertools import pairwise

import pytest
from django.http import Http404

from surveyapp import access
from surveyapp.actions import eligibility, screening, votes
from surveyapp.actions.papers import duplicates, editing
from surveyapp.actions.team import conflicts
from surveyapp.errors import Refused
from surveyapp.imports.references.importing import store
from surveyapp.models import Paper, Survey
from surveyapp.models.papers import NOT_RETRIEVED
from surveyapp.paper.record import Record, References
from surveyapp.queries.screening import DUPLICATE, Design, flow
from surveyapp.queries.votes import to_screen, to_settle
from surveyapp.reports.flow_diagram import MOST_PARTS, steps
from tests.cast import add_paper, add_person

BIRDS = ("Heron", "Stork", "Tern", "Egret", "Ibis", "Crane", "Rail", "Coot", "Grebe", "Snipe", "Knot", "Ruff")


def bring(chair, name, titles):
    store(
        chair.member, References("table", [Record(title, authors=("Ana Ruiz",), year=2015) for title in titles]), name
    )


def assert_adds_up(member):
    drawn = steps(flow(member))
    for step, following in pairwise(drawn):
        assert step.box.count - step.leaving.count == following.box.count
    for box in (box for step in drawn for box in (step.box, step.leaving) if box):
        assert box.count >= 0
        assert all(count >= 0 for _, count in box.parts)
        assert not box.parts or sum(count for _, count in box.parts) == box.count
    assert drawn[-1].box.count == access.papers(member).filter(status="included").count()


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_the_numbers_add_up_and_no_candidate_is_stuck_after_any_steps(chair, first, second, seed):
    chance, other_chair = random.Random(seed), add_person(chair.survey, "Other Chair", "chair")
    people = [person.member for person in (chair, other_chair, first, second)]
    Survey.objects.update(screening=True, screeners=2)
    bring(chair, "first.csv", BIRDS[:8])

    def paper():
        return chance.choice(Paper.objects.order_by("pk"))

    def reason():
        return chance.choice(["Fish", "Too short", DUPLICATE, NOT_RETRIEVED])

    def vote_on(pk):
        for member in chance.sample(people, chance.randint(1, 2)):
            screening.screen(member, pk, include=chance.choice([True, True, True, False, None]), reason=reason())

    def find_ineligible(pk):
        eligibility.report(chair.member, pk, reason())
        eligibility.confirm(chair.member, pk)

    moves = [
        *[lambda: vote_on(paper().pk)] * 4,
        lambda: bring(chair, chance.choice(["a.csv", "b.csv"]), chance.choices(BIRDS, k=3)),
        lambda: editing.add_paper(chair.member, {"title": chance.choice(BIRDS), "year": 2010}),
        lambda: votes.settle(chance.choice(people), paper().pk, include=True),
        lambda: screening.unscreen(chance.choice(people), paper().pk),
        lambda: screening.set_status(
            chair.member, Paper.objects.filter(pk=paper().pk), chance.choice(Paper.Status.values), reason()
        ),
        lambda: duplicates.merge(chair.member, paper().pk, paper().pk),
        lambda: editing.delete_papers(chair.member, Paper.objects.filter(pk=paper().pk)),
        lambda: conflicts.add(chair.member, chance.choice(people[1:]), paper()),
        lambda: screening.draw_sample(chair.member, Design(1, "seed")),
        lambda: screening.put_sample_back(chair.member),
        lambda: find_ineligible(paper().pk),
        lambda: Survey.objects.update(screeners=chance.choice([1, 2, 2])),
    ]
    for at in range(80):
        with suppress(Refused, Http404):
            chance.choice(moves)()
        if at % 10 == 9:
            for member in people:
                member.survey.refresh_from_db()
            assert_adds_up(chair.member)
            assert_adds_up(other_chair.member)
            movable = {each for member in people for each in (*to_screen(member), *to_settle(member))}
            assert movable == set(Paper.objects.filter(status="candidate"))


def test_each_paper_leaves_at_its_stage(chair, survey):
    Survey.objects.update(screening=True)
    bring(chair, "dblp.csv", BIRDS[:8])
    bring(chair, "acm.csv", BIRDS[6:9])
    add_paper(survey, "By hand", status="excluded", exclusion_reason=NOT_RETRIEVED)
    papers = list(Paper.objects.order_by("pk"))
    for at, each in enumerate(papers[:8]):
        screening.screen(chair.member, each.pk, include=at > 1, reason="Fish")
    screening.draw_sample(chair.member, Design(3, "seed"))
    poster = Paper.objects.filter(drawn=True).first()
    eligibility.report(chair.member, poster.pk, "A poster")
    eligibility.confirm(chair.member, poster.pk)
    told = [
        [" ".join(" ".join(box.lines()).split()) for box in (s.box, s.leaving) if box]
        for s in steps(flow(chair.member))
    ]
    assert told == [
        [
            "Records identified (n = 12) • dblp.csv (n = 8) • acm.csv (n = 3) • Added in other ways (n = 1)",
            "Records removed before screening (n = 3) • Duplicates (n = 2) • Not yet screened (n = 1)",
        ],
        ["Records screened (n = 9)", "Records excluded (n = 2) • Fish (n = 2)"],
        ["Records that passed screening (n = 7)", "Not drawn in the random sample (n = 2)"],
        ["Reports sought for retrieval (n = 5)", "Reports not retrieved (n = 1)"],
        ["Reports assessed for eligibility (n = 4)", "Reports excluded (n = 1) • A poster (n = 1)"],
        ["Studies included in review (n = 3)"],
    ]


def test_many_reasons_share_a_line(chair, survey):
    for at in range(MOST_PARTS + 3):
        add_paper(survey, f"Paper {at}", status="excluded", exclusion_reason=f"Reason {at}")
    assert steps(flow(chair.member))[1].leaving.parts[-1] == ("4 other reasons", 4)
    assert_adds_up(chair.member)


@pytest.mark.slow
def test_the_diagram_comes_in_three_formats_and_reasons_stay_text(chair, first, survey):
    add_paper(survey, "Pike", status="excluded", exclusion_reason="<b>$\\frac$")
    files = {kind: chair.get("flow-diagram", format=kind).content for kind in ("svg", "pdf", "png")}
    assert (files["pdf"][:4], files["png"][1:4]) == (b"%PDF", b"PNG")
    assert b"&lt;b&gt;$\\frac$" in files["svg"]
    assert (chair.get("flow-diagram", format="gif").status_code, first.get("flow-diagram").status_code) == (400, 404)
