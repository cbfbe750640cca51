"""The public link: a chair makes and revokes it, and anybody who has it reads the published report."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from surveyapp import access
from surveyapp.actions.results import publishing
from surveyapp.queries.results import public_link, snapshots

_HEADERS = {
    # The report is one file with its styles and figures inside. It has no script, and this policy allows none.
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
}


@require_POST
def make(request: HttpRequest, slug: str) -> HttpResponse:
    publishing.make_public_link(access.chair_or_404(request.user, slug))
    messages.success(request, "Anybody who has the link can now read the report.")
    return redirect("results-publish", slug)


@require_POST
def revoke(request: HttpRequest, slug: str) -> HttpResponse:
    publishing.revoke_public_link(access.chair_or_404(request.user, slug))
    messages.success(request, "Revoked. The link no longer opens the report.")
    return redirect("results-publish", slug)


@login_not_required
@require_safe
def read(request: HttpRequest, public_token: str) -> HttpResponse:
    snapshot = public_link.snapshot_or_404(public_token)
    return HttpResponse(snapshots.standalone(snapshot.survey, snapshot.html), headers=_HEADERS)


urlpatterns = [
    path("reports/<slug:public_token>/", read, name="public-report"),
    path("surveys/<slug:slug>/results/publish/link/", make, name="results-link"),
    path("surveys/<slug:slug>/results/publish/link/revoke/", revoke, name="results-link-revoke"),
]
