"""Connecting an edition to HotCRP, and sending to it. A sync is shown on the page of an import."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from surveyapp import access
from surveyapp.actions.connections import connecting, tokens
from surveyapp.exports import hotcrp_sending
from surveyapp.imports.submissions import editions, syncing
from surveyapp.models import Connection, Job, Membership
from surveyapp.queries import connections
from surveyapp.services.hotcrp import SCOPES
from surveyapp.web.forms import asked_number, refusals_on, submitted
from surveyapp.web.pages import page, paged


class ConnectForm(forms.Form):
    address = forms.CharField(
        label="Address of the site",
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://conf26.hotcrp.com/", "inputmode": "url"}),
    )
    # With "new-password", a browser does not fill in this site's password, which would then go to HotCRP.
    token = forms.CharField(
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Your own, as a chair. It is stored encrypted, and never shown again.",
    )
    venue = forms.CharField(help_text="Give each submission cycle that has its own site a name of its own.")
    year = forms.IntegerField()
    finals = forms.BooleanField(required=False, initial=True, label="Add final PDFs as follow-ups to review")


@sensitive_post_parameters("token")
@require_http_methods(["GET", "POST"])
def overview(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    own = list(connections.own(member))
    renewed = next((each for each in own if each.pk == asked_number(request, "renew")), None)
    form = ConnectForm(**submitted(request), initial=_initial(member, own, renewed))
    if form.is_valid():
        with refusals_on(form):
            return redirect("hotcrp-job", slug, syncing.connect(member, **form.cleaned_data).pk)
    return page(
        request,
        member,
        "connections/overview.html",
        form=form,
        renewed=renewed,
        cards=[(each, bool(tokens.read(each)), connections.jobs_of(each).first()) for each in own],
        others=connections.of_other_chairs(member),
        scopes=SCOPES,
        is_demo=settings.DEMO,
    )


@require_POST
def sync(request: HttpRequest, slug: str, connection_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    return redirect("hotcrp-job", slug, syncing.start(member, connection_id, dry_run="now" not in request.POST).pk)


@require_POST
def set_daily(request: HttpRequest, slug: str, connection_id: int) -> HttpResponse:
    connecting.set_daily(access.chair_or_404(request.user, slug), connection_id, request.POST.get("daily") == "on")
    return redirect("hotcrp", slug)


@require_POST
def stop(request: HttpRequest, slug: str, connection_id: int) -> HttpResponse:
    connecting.stop(access.chair_or_404(request.user, slug), connection_id)
    return redirect("hotcrp", slug)


@require_POST
def disconnect(request: HttpRequest, slug: str, connection_id: int) -> HttpResponse:
    connecting.disconnect(access.chair_or_404(request.user, slug), connection_id)
    messages.success(request, "Disconnected, and the token is deleted here. You can also revoke it in HotCRP.")
    return redirect("hotcrp", slug)


@require_POST
def dry_run(request: HttpRequest, slug: str, connection_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    tags, feedback = request.POST.get("tags", ""), "feedback" in request.POST
    job = hotcrp_sending.start_dry_run(member, connection_id, tags=tags, feedback=feedback)
    return redirect("hotcrp-sending", slug, job.pk)


@require_http_methods(["GET", "POST"])
def sending(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    """A POST confirms a dry run."""
    member = access.chair_or_404(request.user, slug)
    job = access.one_or_404(access.jobs(member), pk=job_id, kind=hotcrp_sending.SEND)
    if request.method == "POST":
        hotcrp_sending.confirm(member, job.pk)
    if confirmed := connections.answer_to(job):
        return redirect("hotcrp-sending", slug, confirmed.pk)
    if job.state != Job.State.DONE:
        return page(request, member, "connections/sending.html", job=job)
    titled = hotcrp_sending.papers_of(job)
    papers = [paper for paper, _ in titled]
    return page(
        request,
        member,
        "connections/sending.html",
        job=job,
        lines=hotcrp_sending.lines_about(job, papers),
        has_news=hotcrp_sending.has_news(papers),
        noted=sum(bool(paper["notes"]) for paper in papers),
        rows=paged(request, sorted(titled, key=lambda row: not row[0]["notes"])),
    )


def _initial(member: Membership, own: list[Connection], renewed: Connection | None) -> dict[str, Any]:
    """The connection that needs a new token, or else the newest edition that has none."""
    if renewed:
        return {"address": renewed.site, "venue": renewed.venue, "year": renewed.year, "finals": renewed.finals}
    connected = {(each.venue, each.year) for each in own}
    free = [(venue, year) for venue, year, _ in editions.offered(member) if (venue, year) not in connected]
    return {"venue": free[0][0], "year": free[0][1]} if free else {}


urlpatterns = [
    path("papers/hotcrp/sites/", overview, name="hotcrp"),
    path("papers/hotcrp/sites/<int:connection_id>/sync/", sync, name="hotcrp-sync"),
    path("papers/hotcrp/sites/<int:connection_id>/daily/", set_daily, name="hotcrp-daily"),
    path("papers/hotcrp/sites/<int:connection_id>/stop/", stop, name="hotcrp-stop"),
    path("papers/hotcrp/sites/<int:connection_id>/disconnect/", disconnect, name="hotcrp-disconnect"),
    path("papers/hotcrp/sites/<int:connection_id>/dry-run/", dry_run, name="hotcrp-dry-run"),
    path("papers/hotcrp/sending/<int:job_id>/", sending, name="hotcrp-sending"),
]
