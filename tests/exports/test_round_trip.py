"""A full export, imported into a new survey, gives the same outcomes."""

import random

import pytest

from surveyapp import access
from surveyapp.actions.surveys.creating import create_survey
from surveyapp.exports import exporting
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.formats.files import open_zip
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.queries.reviews.pending import queue
from surveyapp.worker.tasks import run_inline
from tests.cast import add_paper
from tests.questions import QUESTIONS, outcomes_of, submit

ANSWERS = {
    "eval": ["Measured", "Measured", "Simulated", "None", "other: a proof; by hand"],
    "suites": ["SPEC", "SPEC; Own", "Own; other: NAS, “3”", "other: =1+1"],
    "subset": ["correct", "flawed", "n/a"],
    "overhead": ["5", "5.25", "1200", "not reported"],
    "platform": ["correct", "underspecified"],
    "remark": ["One", 'Two lines,\n"quoted"', "-1", "n/a"],
}


@pytest.fixture
def checklist():
    return QUESTIONS


def everything(member):
    rows = access.outcomes(member).values_list(
        "paper__title", "criterion__code", "first_label", "second_label", "final_label", "how"
    )
    # A file does not say who settled a dispute.
    return {(*row, "imported" if how == "reconciled" else how) for *row, how in rows}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 4))])
def test_a_full_export_imports_back_whole(chair, survey, first, second, seed):
    chance = random.Random(seed)

    def any_answers():
        return {code: chance.choice(answers) for code, answers in ANSWERS.items()}

    for number in range(8):
        people = [first] if number % 4 == 0 else [first, second]
        paper = add_paper(survey, f"Made-up paper {'abcdefgh'[number] * 5}", *people, seats=len(people))
        leaves_disputes = number == 1
        for _ in range(6):
            for person in people:
                if queue(person.member).filter(paper=paper).exists():
                    submit(person, paper, **any_answers())
            for code, found in outcomes_of(paper).items():
                if found == "dispute" and not leaves_disputes:
                    first.propose(paper, code, chance.choice(ANSWERS[code]), "A made-up reason")
                    second.accept(paper, code)

    job = run_inline(exporting.start(chair.member, "full"))
    data = exporting.download(chair.member, job, confirmed=True)[0].read()
    again = create_survey(None, "again", read_checklist(open_zip(data).read("checklist.toml")), reviewers=1)
    import_ratings(again, data)
    assert len(everything(chair.member)) == 8 * len(ANSWERS)
    assert everything(again) == everything(chair.member)
