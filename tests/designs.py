"""Changing a survey's design in a story."""

from surveyapp.actions.surveys.design import change_design
from surveyapp.models import Survey


def redesign(chair, **wanted):
    return change_design(chair.member, version=Survey.objects.get(pk=chair.survey.pk).version, **wanted)
