"""Pointers and number checks: parts of the review page, which `evidence-tools.js` puts into its rows.

Also a chair's page on what the finder achieves and learns.
"""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions import evidence, pointers
from surveyapp.actions.checklists import examples
from surveyapp.errors import Refused
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.evidence.checks.pasted import Unclear
from surveyapp.evidence.finder import BITMAP_CAVEAT
from surveyapp.queries import quotes
from surveyapp.queries.evidence import toolbox
from surveyapp.web.pages import page


@require_http_methods(["GET", "POST"])
def tools(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    """A POST also asks for this paper to be searched next."""
    member = access.member_or_404(request.user, slug)
    review = access.own_review_or_404(member, review_id)
    if request.method == "POST":
        evidence.queue(member.survey_id, review.paper_id)
    box = toolbox(member.survey, review.paper, has_had_its_turn=pointers.open_for(review))
    return page(request, member, "evidence/tools.html", toolbox=box, caveat=BITMAP_CAVEAT)


@require_POST
def number_check(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    """The empty form, or with `compute` the result. It stores nothing, but is a POST to keep notes out of logs."""
    member = access.member_or_404(request.user, slug)
    access.own_review_or_404(member, review_id)
    if (check := CHECKS.get(request.POST.get("check", ""))) is None:
        raise Http404
    if "compute" not in request.POST:
        return page(request, member, "evidence/check.html", check=check)
    try:
        result = check.run({field.name: request.POST.get(field.name, "") for field in check.fields})
    except Unclear as question:
        return page(request, member, "evidence/result.html", question=question, check=check)
    return page(request, member, "evidence/result.html", result=result, evidence=check.as_evidence(result))


@require_http_methods(["GET", "POST"])
def finder_on(request: HttpRequest, slug: str, criterion_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    criterion = access.one_or_404(access.criteria(member), pk=criterion_id)
    if request.method == "POST":
        try:
            copied = examples.copy_quotes(member, criterion, request.POST.getlist("quote"))
            messages.success(request, f"Copied {copied} quote{pluralize(copied)} into the examples of {criterion}.")
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("criterion-finder", slug, criterion.pk)
    tallies = quotes.pointed_to(member)
    return page(
        request,
        member,
        "evidence/finder.html",
        criterion=criterion,
        quotes=quotes.offered(member, criterion),
        tally=tallies.get(criterion.pk, quotes.Tally()),
        total=quotes.Tally(sum(t.quotes for t in tallies.values()), sum(t.pointed_to for t in tallies.values())),
        left_out=access.left_out_count(member),
    )


urlpatterns = [
    path("checklist/criteria/<int:criterion_id>/finder/", finder_on, name="criterion-finder"),
    path("reviews/<int:review_id>/tools/", tools, name="review-tools"),
    path("reviews/<int:review_id>/number-check/", number_check, name="number-check"),
]
