"""How the papers were chosen, as a table and as a PRISMA diagram."""

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from surveyapp import access
from surveyapp.errors import Refused
from surveyapp.queries.results.flow_diagram import diagram
from surveyapp.queries.results.live import Results
from surveyapp.reports import drawing
from surveyapp.web.pages import page
from surveyapp.web.results.files import attachment


@require_safe
def flow(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    return page(request, member, "screening/diagram.html", flow=Results(member).flow, formats=drawing.MEDIA_TYPES)


@require_safe
def flow_diagram(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    kind = request.GET.get("format", "svg")
    if kind not in drawing.MEDIA_TYPES:
        raise Refused(f"“format” must be one of: {', '.join(drawing.MEDIA_TYPES)}.")
    return attachment(diagram(member, kind), drawing.MEDIA_TYPES[kind], f"{slug}-prisma.{kind}")


urlpatterns = [
    path("papers/flow/", flow, name="flow"),
    path("papers/flow/diagram/", flow_diagram, name="flow-diagram"),
]
