"""A survey's checklist as plain values."""

from surveyapp.checklist.data import scores_from_data
from surveyapp.checklist.types import Checklist
from surveyapp.models import Criterion, Survey


def checklist_of(survey: Survey) -> Checklist:
    criteria = tuple(criterion.spec() for criterion in Criterion.objects.active().filter(survey=survey))
    sources, scores = tuple(survey.checklist_sources), scores_from_data(survey.checklist_scores)
    return Checklist(survey.checklist_name, criteria, survey.checklist_description, sources, scores)
