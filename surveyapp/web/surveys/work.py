"""My queue in one survey."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_GET

from surveyapp import access
from surveyapp.queries.surveys.work import submitted_reviews, work_of
from surveyapp.web.pages import page, paged


@require_GET
def work(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    return page(
        request, member, "surveys/work.html", work=work_of(member), rows=paged(request, submitted_reviews(member))
    )


urlpatterns = [path("work/", work, name="work")]
