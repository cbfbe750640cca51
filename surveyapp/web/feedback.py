"""Feedback for authors: reading and editing one paper's, and downloading an edition's."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.actions import committees
from surveyapp.errors import Stale
from surveyapp.exports.feedback import archive
from surveyapp.queries.committees.board import Board
from surveyapp.queries.committees.stored_feedback import feedback_of_paper
from surveyapp.queries.results.live import view_from
from surveyapp.web.forms import number, refusals_on, status_of, submitted
from surveyapp.web.pages import page


@require_http_methods(["GET", "POST"])
def feedback(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    form = forms.Form(**submitted(request))  # it only carries refusals
    if form.is_valid():
        with refusals_on(form):
            version = number(request, "version")
            if "discard" in request.POST:
                committees.discard_feedback(member, paper.pk, version=version)
                messages.success(request, "The edits are discarded. This is the generated text.")
            else:
                text, stamp = request.POST.get("text", ""), request.POST.get("labels_stamp", "")
                committees.save_feedback(member, paper.pk, text, version=version, labels_stamp=stamp)
                messages.success(request, "The feedback is saved.")
            return redirect("feedback", slug, paper.pk)
    current = feedback_of_paper(member, paper, {key: value == "name" for key, value in request.GET.items()})
    is_stale = status_of(form) == Stale.status
    based_on = {"version": current.version, "labels_stamp": current.labels_stamp}
    return page(
        request,
        member,
        "committees/feedback.html",
        paper=paper,
        form=form,
        current=current,
        feedback=current.generated if current.finished else None,
        text=request.POST.get("text", current.text),
        is_stale=is_stale,
        # Only once the chair has been shown what is there now may saving again replace it.
        based_on=based_on if is_stale else {key: request.POST.get(key, now) for key, now in based_on.items()},
    )


@require_GET
def download(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    content, name = archive(Board(member, view_from(request.GET), request.GET.get("q", "")))
    return HttpResponse(
        content, "application/zip", headers={"Content-Disposition": content_disposition_header(True, name)}
    )
