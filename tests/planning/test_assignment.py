from collections import Counter
from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from surveyapp.planning.assignment import Vacancy, fill


@st.composite
def problems(draw, most_reviewers, most_papers):
    team = list(range(draw(st.integers(1, most_reviewers))))
    someone = st.sampled_from(team)
    vacancies = []
    for paper in range(draw(st.integers(0, most_papers))):
        seated = tuple(draw(st.lists(someone, max_size=1)))
        vacancies.append(Vacancy(paper, 2 - len(seated), seated, draw(st.sets(someone))))
    loads = {reviewer: draw(st.integers(0, 3)) for reviewer in team}
    return vacancies, loads, draw(st.dictionaries(someone, st.integers(0, 5)))


def after(loads, choices):
    given_out = Counter(reviewer for choice in choices for reviewer in choice)
    return {reviewer: load + given_out[reviewer] for reviewer, load in loads.items()}


def within_caps(loads, caps, choices):
    return all(load <= max(caps.get(r, load), loads[r]) for r, load in after(loads, choices).items())


def merit(loads, choices):
    """More seats filled is better; then a smaller sum of squared loads, which is least when they are most even."""
    return sum(map(len, choices)), -sum(load**2 for load in after(loads, choices).values())


@settings(max_examples=150)
@given(problems(12, 30))
def test_no_rule_is_broken(problem):
    vacancies, loads, caps = problem
    chosen = fill(vacancies, loads, caps)
    assert within_caps(loads, caps, chosen.values())
    for vacancy in vacancies:
        reviewers = chosen[vacancy.paper]
        assert len(set(reviewers)) == len(reviewers) <= vacancy.seats
        assert not set(reviewers) & {*vacancy.barred, *vacancy.seated}
    assert fill(reversed(vacancies), loads, caps) == chosen


@settings(max_examples=200)
@given(problems(4, 4))
def test_trying_every_assignment_finds_no_better_one(problem):
    vacancies, loads, caps = problem
    options = [
        [c for size in range(v.seats + 1) for c in combinations(set(loads) - {*v.barred, *v.seated}, size)]
        for v in vacancies
    ]
    best = max(merit(loads, choices) for choices in product(*options) if within_caps(loads, caps, choices))
    assert merit(loads, list(fill(vacancies, loads, caps).values())) == best


@given(st.integers(2, 15), st.integers(1, 120))
def test_a_free_team_gets_even_loads_and_changing_partners(reviewers, papers):
    loads = dict.fromkeys(range(reviewers), 0)
    chosen = fill([Vacancy(paper, 2) for paper in range(papers)], loads, {})
    totals = after(loads, chosen.values()).values()
    assert sum(totals) == 2 * papers
    assert max(totals) - min(totals) <= 1
    fair_share = -(-papers // (reviewers * (reviewers - 1) // 2))
    assert max(Counter(map(tuple, chosen.values())).values()) <= fair_share + 1


def test_four_reviewers_form_all_six_pairs():
    chosen = fill([Vacancy(paper, 2) for paper in range(6)], dict.fromkeys(range(4), 0), {})
    assert sorted(map(tuple, chosen.values())) == list(combinations(range(4), 2))


def test_a_full_reviewer_passes_a_paper_on_to_take_one_that_nobody_else_can():
    vacancies = [Vacancy(1, 1, (9,), {2}), Vacancy(2, 1, (9,), {1})]
    assert fill(vacancies, {0: 0, 1: 1, 2: 5}, {0: 1, 2: 5}) == {1: [1], 2: [0]}


def test_earlier_pairs_are_avoided():
    assert fill([Vacancy(1, 1, (0,))], {0: 1, 1: 1, 2: 1}, {}, [(0, 1)]) == {1: [2]}
