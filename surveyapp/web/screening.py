"""Screening candidates, and drawing the random sample."""

import re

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
from surveyapp.actions.team import conflicts
from surveyapp.errors import Refused
from surveyapp.models import Membership
from surveyapp.paper.keywords import pieces
from surveyapp.paper.record import LONGEST
from surveyapp.planning.sampling import Share
from surveyapp.queries import screening as screening_queries
from surveyapp.queries import votes
from surveyapp.queries.papers.listing import PaperFilter, search
from surveyapp.web.forms import allow_overwrite, asked_number, number, refusals_on, submitted
from surveyapp.web.pages import page

MATCHES_SHOWN = 20


class ScreeningForm(forms.Form):
    screening = forms.BooleanField(required=False, label="New papers arrive as candidates, to be screened")
    screeners = forms.TypedChoiceField(
        required=False,
        coerce=int,
        empty_value=None,
        choices=[(1, "One, whose decision stands"), (2, "Two, who are blind to each other")],
        label="Screeners for each candidate",
        help_text="Changing this leaves earlier decisions as they are, and reveals no vote.",
    )
    inclusion_criteria = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 6}), help_text="Shown beside every candidate."
    )
    reasons = forms.CharField(
        required=False,
        label="Reasons for exclusion",
        widget=forms.Textarea({"rows": 5}),
        help_text=f"One on each line, up to {screening_actions.MOST_REASONS}. Each gets a number key. "
        "If two screeners exclude for different reasons, the higher one counts.",
    )
    keywords = forms.CharField(
        required=False,
        label="Keywords to highlight",
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line, or with commas between them. A final * stands for any ending, as in fuzz*.",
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
    words = PaperFilter.from_query(request.GET).q
    waiting = votes.to_screen(member)
    found = search(member, waiting, words) if words else waiting
    start = asked_number(request, "from") or (1 if words else 0)
    paper = screening_queries.next_candidate(member, start, found)
    return page(
        request,
        member,
        "screening/screen.html",
        paper=paper,
        title=pieces(paper.title, member.survey.keywords) if paper else [],
        abstract=pieces(paper.abstract, member.survey.keywords) if paper else [],
        last=votes.last_answer(member, asked_number(request, "last")),
        decided=votes.answered_count(member),
        waiting=waiting.count(),
        words=words,
        found=found.count() if words else None,
        matches=found.order_by("pk").only("title")[:MATCHES_SHOWN] if words else [],
        differences=votes.to_settle(member).count(),
        candidates=access.candidates(member).count() if not paper else None,
        reasons=screening_queries.exclusion_reasons(member),
        flow=screening_queries.flow(member) if member.is_chair and not paper and not words else None,
    )


@require_POST
def screen(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    """Every way out leads back to the queue, with its search."""
    member = access.screener_or_404(request.user, slug)
    decision = request.POST.get("decision", "exclude")
    query = {"from": paper_id, "q": request.POST.get("q")}
    try:
        if decision == "undo":
            screening_actions.unscreen(member, paper_id)
            if votes.to_settle(member).filter(pk=paper_id).exists():
                messages.info(request, "Both votes are known, so the paper is now among the differences.")
        elif decision == "conflict":
            conflicts.declare(member, access.one_or_404(member.survey.papers.all(), pk=paper_id))
            messages.success(request, "Your conflict is recorded. You have no further part in that paper.")
        else:
            screening_actions.screen(
                member,
                paper_id,
                include=None if decision == "unsure" else decision == "include",
                reason=request.POST.get("reason", ""),
                screeners=number(request, "screeners") if "screeners" in request.POST else None,
            )
            query["last"] = paper_id
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(reverse("screening", args=[slug], query={name: value for name, value in query.items() if value}))


@require_http_methods(["GET", "POST"])
def set_up(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    stored = {
        name: getattr(member.survey, name) for name in ("screening", "screeners", "inclusion_criteria", "version")
    }
    stored["keywords"] = "\n".join(member.survey.keywords)
    reasons = "\n".join(screening_queries.exclusion_reasons(member))
    is_new = not member.survey.exclusion_reasons  # who comes here for the first time wants it on
    form = ScreeningForm(
        initial=stored | {"reasons": reasons} | ({"screening": True} if is_new else {}), **submitted(request)
    )
    if form.is_valid():
        with refusals_on(form):
            values = form.cleaned_data
            lists = {"reasons": values["reasons"].splitlines(), "keywords": re.split("[,\n]", values["keywords"])}
            screening_actions.set_up_screening(member, **values | lists)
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
