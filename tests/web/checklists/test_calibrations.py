import krippendorff
import pytest

from surveyapp import access
from surveyapp.actions import reviews
from surveyapp.actions.checklists import calibrations as calibration_actions
from surveyapp.actions.checklists import editing
from surveyapp.actions.team import conflicts, members
from surveyapp.errors import Refused
from surveyapp.models import Calibration, Outcome, Review
from surveyapp.queries.checklists import calibrations
from surveyapp.queries.results.live import Results
from surveyapp.queries.reviews.pending import queue
from surveyapp.stats.selection import View
from tests.cast import add_paper, add_person

LABELS = ["correct", "flawed", "n/a"]


@pytest.fixture
def papers(survey):
    return [add_paper(survey, f"Practice paper {number}") for number in "ABC"]


@pytest.fixture
def trial(chair, first, second, third, observer, papers):
    return calibration_actions.start(chair.member, "Warm-up", [paper.pk for paper in papers])


def answer(person, paper, b4="correct", note="", submit=True):
    review = access.own_reviews(person.member).get(paper=paper, calibration__isnull=False)
    for criterion in access.criteria(person.member).filter(retired_at=None):
        label = b4 if criterion.code == "B4" else "correct"
        reviews.save_verdict(person.member, review.pk, criterion.pk, label=label, note=note, version=0)
    if submit:
        reviews.submit(person.member, review)


def alphas(person, trial):
    trial.refresh_from_db()
    return {row.criterion.code: row.alpha for row in calibrations.results(person.member, trial)}


def test_the_whole_team_gets_the_papers_apart_from_conflicts(chair, first, second, observer, papers):
    conflicts.add(chair.member, first.member, papers[0])
    chair.survey.members.create(name="Only in a ratings file", role="reviewer", takes_reviews=False)
    form = chair.get("calibration-start").context["form"]
    chair.post("calibration-start", name="One", papers=[p.pk for p in papers[:2]], members=form["members"].value())
    assert [queue(person.member).count() for person in (chair, first, second, observer)] == [2, 1, 2, 0]
    assert Review.objects.count() == 5


def test_finding_papers_keeps_those_ticked(chair, first, papers):
    response = chair.post("calibration-start", name="One", find="", words="paper c", papers=[papers[0].pk])
    assert response.context["papers"] == [papers[0], papers[2]]
    assert not Calibration.objects.exists()


def test_a_round_needs_papers_and_two_people(chair, papers):
    for paper_ids, reason in (([], "Choose 1 to 20"), ([0], "only papers that are included"), ([papers[0].pk], "two")):
        with pytest.raises(Refused, match=reason):
            calibration_actions.start(chair.member, "One", paper_ids)


def test_closing_reveals_submitted_reviews_only(chair, first, second, third, observer, papers, trial):
    answer(first, papers[0], note="heron-41")
    answer(second, papers[0], note="plover-77", submit=False)
    assert all("heron-41" not in person.get("calibration", trial).text for person in (chair, third))
    assert first.post("calibration-close", trial).status_code == 404
    chair.post("calibration-close", trial)
    for person in (chair, third):
        text = person.get("calibration", trial).text
        assert ("heron-41" in text, "plover-77" in text) == (True, False)
    assert observer.get("calibration", trial).status_code == 404
    assert "Practice paper" not in add_person(chair.survey, "Late Comer").get("calibration", trial).text
    assert not queue(third.member).exists()


def test_alpha_matches_the_krippendorff_package_and_then_stands_still(chair, first, second, third, papers, trial):
    chosen = {first: [0, 1, 2], second: [0, 1, 1], third: [1, 1, float("nan")]}
    for person, row in chosen.items():
        for paper, index in zip(papers, row, strict=True):
            if isinstance(index, int):
                answer(person, paper, LABELS[index])
    calibration_actions.close(chair.member, trial)
    expected = krippendorff.alpha(list(chosen.values()), level_of_measurement="nominal")
    assert alphas(first, trial)["B4"] == pytest.approx(expected)
    assert "Only one label" in alphas(first, trial)["A1"].reason
    assert not Outcome.objects.exists()

    members.remove(chair.member, third.member)
    scale = [{"label": "y", "counts_as": "correct"}, {"label": "n", "counts_as": "flawed"}]
    b4 = access.criteria(chair.member).get(code="B4")
    editing.edit_criterion(chair.member, b4, {"name": "Other", "scale": scale}, meaning="change", version=1)
    assert alphas(first, trial)["B4"] == pytest.approx(expected)
    assert "No variance" in first.get("calibration", trial).text


def test_a_draft_on_a_retired_criterion_is_never_revealed(chair, first, papers, trial):
    review = access.own_reviews(first.member).get(paper=papers[0])
    b4 = access.criteria(chair.member).get(code="B4")
    reviews.save_verdict(first.member, review.pk, b4.pk, label="flawed", note="heron-41", version=0)
    editing.retire(chair.member, b4)
    answer(first, papers[0], note="plover-77")
    trial = calibration_actions.close(chair.member, trial)
    editing.restore(chair.member, b4)
    assert {verdict.note for verdict in access.calibration_verdicts(chair.member, trial)} == {"plover-77"}


def test_a_conflicted_chair_sees_the_round_without_that_paper(chair, first, papers, trial):
    answer(first, papers[0], note="heron-41")
    answer(first, papers[1], note="plover-77")
    conflicts.declare(chair.member, papers[0])
    calibration_actions.close(chair.member, trial)
    text = chair.get("calibration", trial).text
    assert ("heron-41" in text, "plover-77" in text, "leaves out 1 paper" in text) == (False, True, True)


def test_its_papers_stay_out_of_agreement_unless_it_is_discarded(chair, first, second, paper):
    first.submit(paper)
    second.submit(paper)

    def pairs():
        chair.member.survey.refresh_from_db()
        agreement = Results(chair.member).report(View(), resample=False).agreement.overall
        return agreement.pairs if agreement else 0

    mistake = calibration_actions.start(chair.member, "Mistake", [paper.pk])
    assert pairs() == 0
    chair.post("calibration-discard", mistake)
    assert pairs() == 3


def test_a_begun_round_cannot_be_discarded_but_takes_newcomers(chair, first, papers, trial):
    answer(first, papers[0], submit=False)
    assert chair.post("calibration-discard", trial).status_code == 400
    late = add_person(chair.survey, "Late Comer")
    chair.post("calibration-people", trial, members=[late.member.pk, first.member.pk])
    assert [queue(person.member).count() for person in (late, first)] == [3, 3]


def test_a_review_that_missed_the_close_is_neither_done_nor_to_do(chair, first, trial, papers):
    answer(first, papers[0])
    answer(first, papers[1], submit=False)
    assert [
        (row.read, row.to_read) for row in chair.get("overview").context["view"].busy if row.person == first.member
    ] == [(0, 2)]
    calibration_actions.close(chair.member, trial)
    assert "You have read" not in first.get("overview").text
    assert chair.get("overview").context["view"].busy == []
    assert [review.paper for review in first.get("work").context["rows"]] == [papers[0]]
