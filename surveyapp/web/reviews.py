"""The review page. With JavaScript each verdict is saved as it changes; without, the page is one plain form."""

import json
from contextlib import suppress

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.urls import path, reverse
from django.utils.html import format_html
from django.utils.text import Truncator
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions import reviews
from surveyapp.actions.drafts import Change, Saved
from surveyapp.errors import Refused, Stale
from surveyapp.models import Membership, Review
from surveyapp.queries import eligibility
from surveyapp.queries.papers import upcoming
from surveyapp.queries.papers.documents import USUAL_WIDTH
from surveyapp.queries.reviews.pending import queue
from surveyapp.queries.reviews.sheets import ReviewSheet, Row, review_sheet
from surveyapp.text import storable
from surveyapp.web import save_queue
from surveyapp.web.answers import posted_answer
from surveyapp.web.forms import number
from surveyapp.web.middleware import from_script
from surveyapp.web.pages import page


@require_GET
def next_review(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    return redirect(_next_url(member))


@require_GET
def ahead(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    """Where the next paper's first page is, for the browser to fetch while this one is read. It opens nothing."""
    member = access.member_or_404(request.user, slug)
    paper_id = upcoming.paper_with_pdf_after(member, access.own_review_or_404(member, review_id))
    image = paper_id and reverse("page-image", args=[slug, paper_id, 1], query={"width": USUAL_WIDTH})
    return JsonResponse({"image": image})


@gzip_page
@require_http_methods(["GET", "POST"])
def review(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    sheet = review_sheet(member, access.own_review_or_404(member, review_id))
    if request.method == "GET":
        if not sheet.rows and not access.criteria(member).active().exists():
            return redirect("checklist", slug)  # which says that it is empty
        if not sheet.rows:
            messages.info(request, "You took this seat after the reveal, so you have no review of your own to write.")
            return redirect("reconcile", slug, sheet.review.paper_id)
        return _page(request, member, sheet)
    try:
        submission = _save_form(request, member, sheet)
    except Refused as refusal:
        if from_script(request):
            stale = {row.key: row.current for row in sheet.rows if row.current}
            return JsonResponse({"message": str(refusal), "stale": stale}, status=refusal.status)
        response = _page(request, member, sheet, refusal=refusal, lost=_lost_notes(sheet, request.POST))
        response.status_code = refusal.status
        return response
    if submission is None:
        messages.success(request, "Saved.")
        return redirect("review", slug, review_id)
    onward = _after_submitting(request, member, submission)
    return JsonResponse({"next": onward}) if from_script(request) else redirect(onward)


@require_POST
def save_verdict(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    """One verdict as a form's fields, or several as `verdicts`."""
    member, data = access.member_or_404(request.user, slug), request.POST
    if "verdicts" in data:
        return _save_queue(request, member, review_id, save_queue.changes_in(data.get("verdicts", "")))
    try:
        evidence = json.loads(data.get("evidence") or "[]")
    except (ValueError, RecursionError):
        raise Refused("The evidence is not valid JSON.") from None
    verdict = reviews.save_verdict(
        member,
        review_id,
        number(request, "criterion"),
        label=data.get("label", ""),
        note=data.get("note", ""),
        evidence=evidence,
        version=number(request, "version"),
        revision=number(request, "revision"),
    )
    stored_as = {} if verdict.label == data.get("label", "") else {"label": verdict.label}
    return JsonResponse({"version": verdict.version, **stored_as})


@require_POST
def take_back(request: HttpRequest, slug: str, review_id: int) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    reviews.take_back(member, access.own_review_or_404(member, review_id))
    return redirect("review", slug, review_id)


def _page(request: HttpRequest, member: Membership, sheet: ReviewSheet, **context: object) -> HttpResponse:
    own = sheet.review
    return page(
        request,
        member,
        "reviews/review.html",
        sheet=sheet,
        review=own,
        paper=own.paper,
        authors=[] if "authors" in access.hidden_fields(member) else own.paper.authors,
        finding=eligibility.waiting_on(member, own.paper_id),
        read_only=bool(sheet.revealed or own.submitted_at or member.survey.closed_at),
        others=lambda: queue(member).exclude(pk=own.pk).exists(),  # only a finished review asks
        **context,
    )


def _save_queue(request: HttpRequest, member: Membership, review_id: int, changes: list[Change]) -> HttpResponse:
    """Answers each change in `saves`. A submission also gets the `next` address, or why it was `not_submitted`."""
    if request.POST.get("step") != "submit":
        saves = reviews.save_verdicts(member, review_id, changes)
        return JsonResponse({"saves": [save_queue.answer_to(save) for save in saves]})
    submission = reviews.save_and_submit(member, review_id, changes, are_all_rows=True)
    answers = [save_queue.answer_to(save) for save in submission.saves]
    if submission.refusal:
        return JsonResponse({"saves": answers, "not_submitted": str(submission.refusal)})
    return JsonResponse({"saves": answers, "next": _after_submitting(request, member, submission)})


def _save_form(request: HttpRequest, member: Membership, sheet: ReviewSheet) -> reviews.Submission | None:
    """Saves each row that differs from what is stored, and submits if asked. A refused row keeps what was posted."""
    data, submission = request.POST, None
    rows = [row for row in sheet.rows if f"version-{row.key}" in data and _take_posted(data, row)]
    changes = [
        Change(row.criterion.pk, row.criterion.revision, number(request, f"version-{row.key}"), row.label, row.note)
        for row in rows
    ]
    has_lost_notes = bool(_lost_notes(sheet, data))
    if data.get("step") == "submit" and not has_lost_notes:
        submission = reviews.save_and_submit(member, sheet.review.pk, changes)
        saves = submission.saves
    else:
        saves = reviews.save_verdicts(member, sheet.review.pk, changes) if changes else []
    for row, save in zip(rows, saves, strict=True):
        if isinstance(save, Saved):
            row.version = save.version
        else:
            row.refusal, row.current = str(save), save.current if isinstance(save, Stale) else None
    if stale := [row.criterion.code for row in rows if row.current]:
        raise Stale(f"{', '.join(stale)} changed in another tab or on another device. Check that, then try again.")
    if refusals := dict.fromkeys(row.refusal for row in rows if row.refusal):
        raise Refused(" ".join(refusals))
    if has_lost_notes:
        raise Refused(reviews.CHECKLIST_CHANGED)
    if submission and submission.refusal:
        raise submission.refusal
    return submission


def _take_posted(data: QueryDict, row: Row) -> bool:
    """Puts the posted answer and note into the row, and says whether that changed it."""
    label = posted_answer(data, row.key, row.criterion, before=row.label)
    with suppress(Refused):  # saving it says why
        label = row.criterion.answers.parse(label)
    before = row.label, row.note
    row.label, row.note = label, storable(data.get(f"note-{row.key}", ""))
    return (row.label, row.note) != before


def _lost_notes(sheet: ReviewSheet, data: QueryDict) -> list[str]:
    """Posted notes whose criterion has since been retired or given a new meaning."""
    known = {f"note-{row.key}" for row in sheet.rows}
    return [note for name in data if name.startswith("note-") and name not in known and (note := data.get(name, ""))]


def _after_submitting(request: HttpRequest, member: Membership, submission: reviews.Submission) -> str:
    """Where to go next. That page confirms the submission."""
    messages.success(request, _submitted(member.survey.slug, submission.review, submission.revealed))
    return _next_url(member)


def _next_url(member: Membership) -> str:
    slug, following = member.survey.slug, queue(member).first()
    return reverse("review", args=[slug, following.pk]) if following else reverse("work", args=[slug])


def _submitted(slug: str, own: Review, revealed: bool) -> str:
    if revealed:
        onward = "Your answers are final: see them" if own.paper.seats == 1 else "Both reviews are in: compare them"
        link = reverse("reconcile", args=[slug, own.paper_id]), onward
    else:
        link = reverse("review", args=[slug, own.pk]), "See it or take it back"
    return format_html('Submitted “{}”. <a href="{}">{}</a>.', Truncator(own.paper.title).chars(80), *link)


urlpatterns = [
    path("next/", next_review, name="next-review"),
    path("reviews/<int:review_id>/", review, name="review"),
    path("reviews/<int:review_id>/ahead/", ahead, name="review-ahead"),
    path("reviews/<int:review_id>/verdict/", save_verdict, name="verdict-save"),
    path("reviews/<int:review_id>/take-back/", take_back, name="take-back"),
]
