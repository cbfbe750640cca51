"""A made-up checklist with every kind of criterion and a chain of gates."""

from surveyapp import access
from surveyapp.actions import reviews
from surveyapp.formats.checklist_toml import read_checklist
from surveyapp.models import Outcome
from surveyapp.queries.reviews.pending import asked_of, open_criteria

QUESTIONS_TOML = """
format_version = 2
name = "Made-up questions"

[[criteria]]
code = "eval"
name = "Is there an evaluation"
kind = "choice"
options = ["Measured", "Simulated", "None"]
other = true

[[criteria]]
code = "suites"
name = "Benchmark suites"
kind = "choices"
options = ["SPEC", "PARSEC", "Own"]
other = true
asked_if = { code = "eval", is = ["Measured", "Simulated"] }

[[criteria]]
code = "subset"
name = "Only a part of SPEC"
high_impact = true
asked_if = { code = "suites", is = ["SPEC"] }

[[criteria]]
code = "overhead"
name = "Claimed overhead"
kind = "number"
unit = "%"
min = 0
tolerance = 0.5
asked_if = { code = "eval", is = ["Measured"] }

[[criteria]]
code = "platform"
name = "No platform"

[[criteria]]
code = "remark"
name = "What stands out"
kind = "text"

[[scores]]
name = "Care"
criteria = ["subset", "platform"]
"""
QUESTIONS = read_checklist(QUESTIONS_TOML.encode())
USUAL = {
    "eval": "Measured",
    "suites": "SPEC",
    "subset": "correct",
    "overhead": "5",
    "platform": "correct",
    "remark": "Fine",
}


def answer(person, paper, **answers):
    """Saves the usual answer, or the one given, to all that the person's gates open. Returns the review."""
    review, given = person.review_of(paper), USUAL | answers
    criteria = list(open_criteria(person.member, review))
    versions = dict(access.own_verdicts(person.member, review).values_list("criterion", "version"))
    for each in asked_of(criteria, {each.pk: given.get(each.code, "") for each in criteria}):
        version = versions.get(each.pk, 0)
        reviews.save_verdict(person.member, review.pk, each.pk, label=given[each.code], version=version)
    return review


def submit(person, paper, **answers):
    return reviews.submit(person.member, answer(person, paper, **answers))


def outcomes_of(paper):
    """Code -> its final label, or why it has none."""
    current = Outcome.objects.current().filter(paper=paper)
    return {each.criterion.code: each.final_label or each.how or "dispute" for each in current}
