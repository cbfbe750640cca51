"""Likely duplicates side by side, and the spellings of venues."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.papers import duplicates, editing
from surveyapp.actions.papers import venues as venue_actions
from surveyapp.errors import Refused
from surveyapp.paper.venues import series_name
from surveyapp.queries.papers.duplicates import comparisons, likely_venues, venue_counts
from surveyapp.queries.papers.likely_pairs import Pair, likely_pairs
from surveyapp.queries.papers.merging import standing
from surveyapp.queries.papers.venues import merges_with_counts
from surveyapp.web.forms import asked_number, number
from surveyapp.web.pages import page, paged

PAIRS_PER_PAGE = 10


@require_GET
def index(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    if "first" in request.GET:
        first, second = (access.paper_or_404(member, asked_number(request, name)) for name in ("first", "second"))
        pairs = [Pair(first.pk, second.pk, "The two papers that you chose")]
    else:
        pairs = likely_pairs(member)
    rows = paged(request, pairs, PAIRS_PER_PAGE)
    return page(request, member, "papers/duplicates.html", rows=rows, pairs=comparisons(member, list(rows)))


@require_POST
def decide(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    first, second = number(request, "first"), number(request, "second")
    if "keep" in request.POST:
        keep, other = (first, second) if request.POST["keep"] == "first" else (second, first)
        reviews_of = number(request, "reviews_of") if "reviews_of" in request.POST else None
        promised = request.POST.get(f"promised-{request.POST['keep']}")
        paper = duplicates.merge(member, keep, other, reviews_of=reviews_of, promised=promised)
        messages.success(request, f"Merged into “{paper.title}”, which is {standing(paper)}.")
    else:
        duplicates.mark_distinct(member, first, second)
        messages.success(request, "Both papers stay.")
    return redirect(f"{reverse('duplicates', args=[slug])}?page={asked_number(request, 'page') or 1}")


@require_http_methods(["GET", "POST"])
def venues(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    if request.method == "POST":
        venue = request.POST.get("venue", "")
        try:
            changed = venue_actions.merge_venues(member, request.POST.getlist("spelling"), venue)
            messages.success(request, f"Changed the venue of {editing.counted(changed)} to “{venue}”.")
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("venues", slug)
    counts = venue_counts(member)
    groups = [(series_name(group[0]), [(venue, counts[venue]) for venue in group]) for group in likely_venues(counts)]
    merges = merges_with_counts(member)
    return page(request, member, "papers/venues.html", venues=list(counts.items()), groups=groups, merges=merges)


@require_POST
def remove_venue_merge(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    try:
        restored = venue_actions.remove_merge(member, number(request, "merge"))
        messages.success(request, f"Removed the merge, and gave the spelling back to {editing.counted(restored)}.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("venues", slug)


urlpatterns = [
    path("papers/duplicates/", index, name="duplicates"),
    path("papers/duplicates/decide/", decide, name="duplicates-decide"),
    path("papers/venues/", venues, name="venues"),
    path("papers/venues/remove-merge/", remove_venue_merge, name="venue-merge-remove"),
]
