"""A programme committee's pages: the quality board, the trend and follow-ups."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.http import urlencode
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.actions.papers import follow_ups
from surveyapp.queries import kept_files
from surveyapp.queries.committees import feedback as feedback_queries
from surveyapp.queries.committees.board import Board
from surveyapp.queries.committees.decisions import compared
from surveyapp.queries.committees.stored_feedback import edited_papers
from surveyapp.queries.committees.trend import Trend, trend
from surveyapp.queries.results.live import Results, view_from
from surveyapp.reports import drawing, trend_figure
from surveyapp.reports.numbers import percent
from surveyapp.stats.contingency import Tally
from surveyapp.stats.selection import View
from surveyapp.text import plural
from surveyapp.web.feedback import download, feedback
from surveyapp.web.pages import page, paged
from surveyapp.web.results.controls import FILTER_KEYS

_KEPT = (*FILTER_KEYS, "version", "count")  # from one tab to the next


@require_GET
def board(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    results, view = Results(member), view_from(request.GET)
    search, order = request.GET.get("q", ""), request.GET.get("sort", "")
    found = Board(member, view, search)
    totals = results.remember(("board", view, search), found.totals)
    listed = paged(request, found.listed("", order), count=totals.finished)
    rows = results.remember(("board", view, search, order, listed.number), lambda: found.rows(listed))
    context = _filters(request, results, view, "venue", "year", "decision", "tag")
    edited = results.remember("edited feedback", lambda: edited_papers(member))
    outdated = [pk for pk in edited if edited[pk]]
    context |= {"edited": edited, "outdated": outdated and found.by_edition().filter(pk__in=outdated)}
    return page(request, member, "committees/board.html", totals=totals, rows=listed, shown=rows, **context)


@require_GET
def decisions(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    results, view = Results(member), view_from(request.GET)
    found = compared(results, view)
    return page(
        request,
        member,
        "committees/decisions.html",
        comparison=found,
        serious=[_share(Tally(side.with_high_impact, side.papers)) for side in found.sides],
        criteria=[(each, [_share(side.tallies[at]) for side in found.sides]) for at, each in enumerate(found.criteria)],
        **_filters(request, results, view, "venue", "year", "tag"),
    )


@require_GET
def trend_page(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    results, view = Results(member), view_from(request.GET)
    found = _trend(request, results, view)
    return page(
        request,
        member,
        "committees/trend.html",
        trend=found,
        points=[(point, _share(point.all), _share(point.high_impact)) for point in found.venue + found.published],
        checklist=results.data.criteria,
        without=request.GET.getlist("without"),
        **_filters(request, results, view, "venue", "decision"),
    )


@require_GET
def trend_image(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    results, view = Results(member), view_from(request.GET)
    found = _trend(request, results, view)
    if not found.venue:
        raise Http404
    title = found.criteria[0].code if len(found.criteria) == 1 else "All criteria"
    remarks = ["Synthetic data."] if member.survey.synthetic else []
    if results.left_out:
        remarks.append(f"{plural(results.left_out, 'paper')} left out for a conflict.")

    shown = found.venue, found.published, title, "flawed" if view.flawed_only else "affected", len(found.criteria)
    draw = partial(drawing.render, lambda figure: trend_figure.draw(figure, *shown), "svg", " ".join(remarks))
    image = kept_files.made_once(member.survey_id, ("trend", shown, remarks), draw)
    return HttpResponse(image, content_type=drawing.MEDIA_TYPES["svg"])


@require_http_methods(["GET", "POST"])
def follow_up(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    """A POST adds the final version. A GET, on either version, shows what changed to whoever may see both."""
    if request.method == "POST":
        chair = access.chair_or_404(request.user, slug)
        added = follow_ups.start(chair, access.paper_or_404(chair, paper_id))
        messages.success(request, "This is the final version. Attach its PDF, and check its reviewers.")
        return redirect("paper", slug, added.pk)
    member = access.member_or_404(request.user, slug)
    papers = access.judged_papers(member)
    final = access.one_or_404(papers.filter(Q(pk=paper_id, follows__isnull=False) | Q(follows=paper_id)))
    submitted = access.one_or_404(papers, pk=final.follows_id)
    changes = feedback_queries.changes(member, submitted, final)
    kinds = ("fixed", "remains", "new", "changed", "pending")
    return page(
        request,
        member,
        "committees/follow_up.html",
        submitted=submitted,
        final=final,
        changes=changes,
        counts={kind: sum(change.kind == kind for change in changes) for kind in kinds},
        asks_for_flaws=any(change.criterion.answers.is_verdict for change in changes),
    )


def _trend(request: HttpRequest, results: Results, view: View) -> Trend:
    return trend(results, view, request.GET.get("criterion", ""), request.GET.getlist("without"))


def _filters(request: HttpRequest, results: Results, view: View, *names: str) -> dict[str, Any]:
    """For `committees/base.html`. It shows the named facets if they offer a choice, and any that is in use."""
    facets = [
        (name, [value for value, _ in values], view.filters.get(name, ()))
        for name, values in results.facets().items()
        if (name in names and len(values) > 1) or name in view.filters
    ]
    kept = urlencode([(key, value) for key in _KEPT for value in request.GET.getlist(key) if value])
    verdicts = access.criteria(results.member).active().verdicts()
    impacts = results.remember("impacts", lambda: set(verdicts.values_list("high_impact", flat=True)))
    return {
        "results": results,
        "view": view,
        "facets": facets,
        "answers": request.GET.getlist("answer"),
        "kept": kept and f"?{kept}",
        "has_verdicts": bool(impacts),
        "has_high_impact": any(impacts),
    }


def _share(tally: Tally) -> str:
    return f"{percent(tally.hits / tally.total)} ({tally.hits:,} of {tally.total:,})" if tally.total else "N/A"


urlpatterns = [
    path("quality/", board, name="quality"),
    path("quality/decisions/", decisions, name="quality-decisions"),
    path("quality/trend/", trend_page, name="quality-trend"),
    path("quality/trend.svg", trend_image, name="quality-trend-image"),
    path("quality/feedback.zip", download, name="quality-feedback"),
    path("papers/<int:paper_id>/feedback/", feedback, name="feedback"),
    path("papers/<int:paper_id>/follow-up/", follow_up, name="follow-up"),
]
