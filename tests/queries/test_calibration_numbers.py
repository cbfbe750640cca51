import krippendorff
import pytest

from surveyapp import access
from surveyapp.actions import reviews
from surveyapp.actions.checklists import calibrations
from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.queries.checklists.calibrations import results
from tests.cast import add_paper


@pytest.fixture
def checklist():
    return Checklist("One number", (CriterionSpec("cost", "Cost", kind="number"),))


def test_a_round_measures_numbers_with_interval_alpha(survey, chair, first, second, third):
    papers = [add_paper(survey, f"Paper {at}") for at in range(3)]
    trial = calibrations.start(chair.member, "Warm-up", [paper.pk for paper in papers])
    given = {first: ["1", "10", "50"], second: ["2", "12", "45"], third: ["1.5", "not reported", "60"]}
    criterion = access.criteria(chair.member).get()
    for person, answers in given.items():
        for paper, answer in zip(papers, answers, strict=True):
            review = access.own_reviews(person.member).get(paper=paper)
            reviews.save_verdict(person.member, review.pk, criterion.pk, label=answer, version=0)
            reviews.submit(person.member, review)
    calibrations.close(chair.member, trial)
    trial.refresh_from_db()
    numbers = [[float(answer.replace("not reported", "nan")) for answer in answers] for answers in given.values()]
    expected = krippendorff.alpha(numbers, level_of_measurement="interval")
    assert results(chair.member, trial)[0].alpha == pytest.approx(expected)
