"""Builds the plain survey, inside an instance: verdicts alone, with no notes, conflicts or PDFs."""

from benchmarks.inside import timed_import
from surveyapp.models import Membership
from tests.processes.inside import ratings_csv, seed

TEAM = 20


def build(papers):
    survey = seed(papers=0, reviewers=TEAM)
    chair = Membership.objects.team().get(role=Membership.Role.CHAIR)
    return {**survey, "import_seconds": timed_import(chair, ratings_csv(papers, TEAM))}
