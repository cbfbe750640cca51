"""A chair's PRISMA diagram, drawn once and kept until its numbers change."""

from surveyapp.models import Membership
from surveyapp.queries import kept_files
from surveyapp.queries.results.live import Results
from surveyapp.reports.flow_diagram import render


def diagram(member: Membership, kind: str) -> bytes:
    flow, synthetic = Results(member).flow, member.survey.synthetic
    source = "prisma", flow, kind, synthetic
    return kept_files.made_once(member.survey_id, source, lambda: render(flow, kind, synthetic=synthetic))
