"""A chair's PRISMA diagram, drawn once for each state of the survey."""

from surveyapp.models import Membership
from surveyapp.queries.results.live import Results
from surveyapp.reports.flow_diagram import render


def diagram(member: Membership, kind: str) -> bytes:
    results = Results(member)
    return results.remember(("prisma", kind), lambda: render(results.flow, kind, synthetic=member.survey.synthetic))
