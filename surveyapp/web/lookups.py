"""Look up: what is sent where, the job, its doubtful finds and what it could not get."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_POST

from surveyapp import access
from surveyapp.actions.lookups import doubts, running
from surveyapp.errors import Refused
from surveyapp.queries import lookups
from surveyapp.services.addresses import Target
from surveyapp.web.pages import page, paged

DOUBTS_SHOWN = 20
DECISIONS = {"accept": doubts.accept, "dismiss": doubts.dismiss}


class DecisionForm(forms.Form):
    doubt = forms.IntegerField()
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])


@require_GET
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    job = running.latest(member)
    rows = paged(request, lookups.fallen_short(member))
    urls = {"crossref": settings.CROSSREF_URL, "openalex": settings.OPENALEX_URL, "arxiv": settings.ARXIV_URL}
    return page(
        request,
        member,
        "lookups/overview.html",
        turned_on=settings.LOOK_UP,
        hosts={name: Target.of(url).host for name, url in urls.items()},
        sends_address=bool(settings.CROSSREF_MAILTO),
        needs=lookups.needs(member),
        job=job,
        left=lookups.pending(member, pdfs=job.params["pdfs"]).count() if job else 0,
        doubts=lookups.doubts(member)[:DOUBTS_SHOWN],
        doubt_count=lookups.doubts(member).count(),
        rows=rows,
        shortfalls=list(map(lookups.shortfall_of, rows)),
    )


@require_POST
def start(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    running.start(member, pdfs="pdfs" in request.POST, again="again" in request.POST)
    return redirect("look-up", slug)


@require_POST
def stop(request: HttpRequest, slug: str) -> HttpResponse:
    running.stop(access.chair_or_404(request.user, slug))
    return redirect("look-up", slug)


@require_POST
def decide(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        raise Refused("Choose whether it is the same paper or another.")
    DECISIONS[form.cleaned_data["decision"]](member, form.cleaned_data["doubt"])
    return redirect(reverse("look-up", args=[slug], fragment="doubts"))


urlpatterns = [
    path("papers/look-up/", overview, name="look-up"),
    path("papers/look-up/start/", start, name="look-up-start"),
    path("papers/look-up/stop/", stop, name="look-up-stop"),
    path("papers/look-up/decide/", decide, name="look-up-decide"),
]
