from typing import Any, NoReturn

from django.contrib.auth.decorators import login_not_required
from django.urls import path, re_path
from django.views.generic import RedirectView
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from surveyapp.api import (
    accounts,
    assignments,
    committees,
    duplicates,
    eligibility,
    exports,
    jobs,
    outcomes,
    papers,
    reference,
    reviews,
    sampling,
    screening,
    surveys,
)
from surveyapp.api.checklists import calibrations
from surveyapp.api.checklists import editing as checklists
from surveyapp.api.results import reports
from surveyapp.api.routing import Endpoint
from surveyapp.api.team import conflicts, members

SUBJECTS = (
    accounts,
    surveys,
    members,
    checklists,
    calibrations,
    papers,
    duplicates,
    screening,
    sampling,
    eligibility,
    conflicts,
    assignments,
    reviews,
    outcomes,
    reports,
    committees,
    jobs,
    exports,
)


class Unknown(Endpoint):
    """Answers 404 in JSON. Django would redirect to add a slash, and a client's GET would then seem to succeed."""

    schema = None

    def initial(self, request: Request, *arguments: Any, **options: Any) -> NoReturn:
        raise NotFound("There is no such route. Every route ends in a slash; /api/v1/docs/ lists them.")


urlpatterns = [
    path("", login_not_required(RedirectView.as_view(pattern_name="api-docs")), name="api-root"),
    path("schema/", reference.schema, name="api-schema"),
    path("docs/", reference.docs, name="api-docs"),
    *(pattern for subject in SUBJECTS for pattern in subject.routes.urlpatterns),
    re_path("", Unknown.as_view()),
]
