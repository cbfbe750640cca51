"""Screening candidates, and drawing the random sample."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils import timezone
from django.utils.http import urlencode
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions import screening as screening_actions
from surveyapp.actions.papers.editing import counted
from surveyapp.errors import Refused
from surveyapp.models import Membership
from surveyapp.paper.record import LONGEST
from surveyapp.planning.sampling import Share
from surveyapp.queries import screening as screening_queries
from surveyapp.web.forms import allow_overwrite, asked_number, number, refusals_on, submitted
from surveyapp.web.pages import page


class ScreeningForm(forms.Form):
    screening = forms.BooleanField(required=False, label="New papers arrive as candidates, to be screened")
    inclusion_criteria = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 6}), help_text="Shown beside every candidate."
    )
    reasons = forms.CharField(
        required=False,
        label="Reasons for exclusion",
        widget=forms.Textarea({"rows": 5}),
        help_text=f"One on each line, up to {screening_actions.MOST_REASONS}. Each gets a number key.",
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


class SampleForm(forms.Form):
    size = forms.IntegerField(min_value=1, label="Papers to draw")
    by_year = forms.BooleanField(required=False, initial=True, label="Stratify by year")
    by_venue = forms.BooleanField(required=False, initial=True, label="Stratify by venue")
    equal = forms.BooleanField(required=False, label="Draw equally from each stratum, not in proportion to its size")
    seed = forms.CharField(
        max_length=LONGEST["seed"],
        initial=lambda: f"{timezone.localdate():%Y%m%d}",
        help_text="Any text. The same papers, choices and seed always give the same sample.",
    )


@require_GET
def screening(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.screener_or_404(request.user, slug)
    own = access.screening_papers(member).filter(screened_by=member)
    paper = screening_queries.next_candidate(member, asked_number(request, "from"))
    return page(
        request,
        member,
        "screening/screen.html",
        paper=paper,
        last=own.filter(pk=asked_number(request, "last")).first(),
        decided=own.count(),
        waiting=access.candidates(member).count(),
        reasons=screening_queries.exclusion_reasons(member),
        flow=screening_queries.flow(member) if member.is_chair and not paper else None,
    )


@require_POST
def screen(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.screener_or_404(request.user, slug)
    decision, here = request.POST.get("decision"), reverse("screening", args=[slug])
    try:
        if decision == "undo":
            screening_actions.unscreen(member, paper_id)
        else:
            screening_actions.screen(
                member, paper_id, include=decision == "include", reason=request.POST.get("reason", "")
            )
            return redirect(f"{here}?from={paper_id}&last={paper_id}")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(f"{here}?from={paper_id}")


@require_http_methods(["GET", "POST"])
def set_up(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    stored = {name: getattr(member.survey, name) for name in ("screening", "inclusion_criteria", "version")}
    reasons = "\n".join(screening_queries.exclusion_reasons(member))
    is_new = not member.survey.exclusion_reasons  # who comes here for the first time wants it on
    form = ScreeningForm(
        initial=stored | {"reasons": reasons} | ({"screening": True} if is_new else {}), **submitted(request)
    )
    if form.is_valid():
        with refusals_on(form):
            values = form.cleaned_data
            screening_actions.set_up_screening(member, **values | {"reasons": values["reasons"].splitlines()})
            messages.success(request, "Saved.")
            return redirect("screening", slug)
    allow_overwrite(form, member.survey.version)
    return page(request, member, "screening/set_up.html", form=form)


@require_http_methods(["GET", "POST"])
def sample(request: HttpRequest, slug: str) -> HttpResponse:
    """A preview has the form's values in its address. Drawing posts the form as it is, with the preview's digest."""
    member = access.chair_or_404(request.user, slug)
    values = request.POST if "size" in request.POST else request.GET
    form = SampleForm(values if "size" in values else None)
    if "preview" in request.POST:
        return redirect(f"{request.path}?{urlencode({name: values[name] for name in form.fields if name in values})}")
    if drawn := screening_queries.current_sample(member):
        if request.method == "POST":
            messages.info(request, "This survey already has a sample, shown here. No other was drawn.")
            return redirect("sample", slug)
        figures = _sample_figures(member, screening_queries.drawn_shares(member, drawn))
        return page(request, member, "screening/sample.html", sample=drawn, **figures)
    shares, digest = [], ""
    if form.is_valid():
        with refusals_on(form):
            design = screening_queries.Design(**form.cleaned_data)
            shares = screening_queries.shares(member, design)
            digest = screening_queries.digest(design, shares)
            if request.method == "POST":
                screening_actions.draw_sample(member, design, previewed=request.POST.get("previewed"))
                return redirect("sample", slug)
    return page(request, member, "screening/sample.html", form=form, digest=digest, **_sample_figures(member, shares))


def _sample_figures(member: Membership, shares: list[Share]) -> dict[str, object]:
    return {
        "shares": shares,
        "population": sum(share.population for share in shares),
        "size": sum(len(share.chosen) for share in shares),
        "reviewed": screening_queries.reviewed_but_not_drawn(member, shares) if shares else 0,
        "later": screening_queries.population(member).exclude(drawn=True).count(),
        "flow": screening_queries.flow(member),
    }


@require_POST
def put_back(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    shown = number(request, "sample") if "sample" in request.POST else None
    included = screening_actions.put_sample_back(member, sample_id=shown)
    messages.success(request, f"The sample is put back: {counted(included)} included again.")
    return redirect("sample", slug)


urlpatterns = [
    path("papers/screening/", screening, name="screening"),
    path("papers/screening/set-up/", set_up, name="screening-set-up"),
    path("papers/<int:paper_id>/screen/", screen, name="paper-screen"),
    path("papers/sample/", sample, name="sample"),
    path("papers/sample/put-back/", put_back, name="sample-put-back"),
]
