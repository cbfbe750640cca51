"""A survey's first page, for every role."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from surveyapp import access
from surveyapp.queries.reviews.pending import READ, READING_LOAD
from surveyapp.queries.surveys.overview import overview
from surveyapp.queries.surveys.work import work_of
from surveyapp.web.pages import page


@require_GET
def show(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    if member.is_chair:
        return page(request, member, "surveys/overview/chair.html", view=overview(member))
    latest = member.survey.snapshots.only("survey", "created_at", "withdrawn_at").order_by("pk").last()
    mine = access.own_reviews(member)
    return page(
        request,
        member,
        "surveys/overview/member.html",
        work=work_of(member),
        has_papers=mine.exists(),
        papers=mine.filter(READING_LOAD).count(),
        read=mine.filter(READING_LOAD, READ).count(),
        chairs=access.other_chairs(member).order_by("name"),
        published=latest if latest and not latest.withdrawn_at else None,
    )


urlpatterns = [path("", show, name="overview")]
