"""The worklist of papers without a PDF."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.papers import retrieval
from surveyapp.queries import lookups
from surveyapp.web.pages import page, paged


@require_GET
def worklist(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    missing, given_up = lookups.without_pdf(member), lookups.not_retrieved(member)
    shows_given_up = request.GET.get("show") == "not-retrieved"
    return page(
        request,
        member,
        "papers/worklist.html",
        rows=paged(request, given_up if shows_given_up else missing),
        shows_given_up=shows_given_up,
        missing=missing.count(),
        given_up=given_up.count(),
    )


@require_POST
def give_up(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    retrieval.give_up(access.chair_or_404(request.user, slug), paper_id)
    return _back(request, slug)


@require_POST
def take_back(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    retrieval.take_back(access.chair_or_404(request.user, slug), paper_id)
    return _back(request, slug)


def _back(request: HttpRequest, slug: str) -> HttpResponse:
    return redirect(reverse("pdf-worklist", args=[slug], query=request.GET))


urlpatterns = [
    path("papers/without-pdf/", worklist, name="pdf-worklist"),
    path("papers/<int:paper_id>/not-retrieved/", give_up, name="paper-not-retrieved"),
    path("papers/<int:paper_id>/not-retrieved/take-back/", take_back, name="paper-not-retrieved-take-back"),
]
