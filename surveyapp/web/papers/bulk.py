"""Changing many papers at once: the question before anything is lost, the change, and undoing it."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from surveyapp import access
from surveyapp.actions import screening
from surveyapp.actions.papers import bulk_undo, editing
from surveyapp.actions.papers.editing import counted
from surveyapp.errors import Refused
from surveyapp.models import Membership, Paper
from surveyapp.queries.papers import bulk_edits, listing
from surveyapp.text import plural, tidy
from surveyapp.web.forms import ids, number
from surveyapp.web.pages import page

Change = Callable[[Membership, QuerySet[Paper], str], int]
STATUSES = {"include": Paper.Status.INCLUDED, "exclude": Paper.Status.EXCLUDED, "screen": Paper.Status.CANDIDATE}


def _setting(name: str) -> Change:
    return lambda member, papers, value: editing.set_field(member, papers, name, value)


def _deciding(change: str) -> Change:
    return lambda member, papers, why: screening.set_status(member, papers, STATUSES[change], why, unmerge=False)


def _unmerge(member: Membership, papers: QuerySet[Paper], _: str) -> int:
    return screening.set_status(member, papers.exclude(merged_into=None), Paper.Status.INCLUDED, unmerge=True)


# What the menu calls a change, what it asks for, and the action.
CHANGES: dict[str, tuple[str, str, Change]] = {
    "tag": ("Add a tag", "Tag", editing.add_tag),
    "untag": ("Remove a tag", "Tag", editing.remove_tag),
    "year": ("Set the year", "Year", _setting("year")),
    "venue": ("Set the venue", "Venue", _setting("venue")),
    "decision": ("Set the decision", "Decision", _setting("decision")),
    "include": ("Include", "", _deciding("include")),
    "exclude": ("Exclude", "Reason", _deciding("exclude")),
    "screen": ("Send to screening", "", _deciding("screen")),
    "unmerge": ("Take back the merge", "", _unmerge),
    "delete": ("Delete", "", lambda member, papers, _: editing.delete_papers(member, papers)),
}


@require_POST
def bulk(request: HttpRequest, slug: str) -> HttpResponse:
    """The query string is the list's, which says what "all" means and where to go back to."""
    member = access.chair_or_404(request.user, slug)
    if request.POST.get("all"):
        papers = listing.filtered(member, listing.PaperFilter.from_query(request.GET))
    else:
        papers = access.papers(member).filter(pk__in=ids(request.POST.getlist("paper")))
    change, value = request.POST.get("change", ""), tidy(request.POST.get("value", ""))
    try:
        if change == "compare":
            return _compare(slug, papers)
        if change not in CHANGES or not papers.exists():
            raise Refused("Tick some papers, and choose what to do with them.")
        title, _, action = CHANGES[change]
        if losses := _not_agreed_to(request, _losses(papers, change, value) + _surprise(request, papers)):
            return page(request, member, "papers/confirm.html", title=title, losses=losses, **_posted(request, slug))
        merged = papers.exclude(merged_into=None).count() if change in STATUSES else 0
        done = f"{'Deleted' if change == 'delete' else 'Changed'} {counted(action(member, papers, value))}."
        messages.success(request, f"{done} Left {plural(merged, 'merged duplicate')} alone." if merged else done)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(_list_url(request, slug))


@require_POST
def undo(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    try:
        undone = bulk_undo.undo(member, number(request, "edit"))
        left = f" Left {counted(undone.changed_since)} alone that changed again since." if undone.changed_since else ""
        messages.success(request, f"Undid the change on {counted(undone.restored)}.{left}")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect(_list_url(request, slug))


def _losses(papers: QuerySet[Paper], change: str, value: str) -> list[str]:
    if change in editing.SETTABLE_IN_BULK:
        return [] if value else bulk_edits.losses_by_emptying(papers, change)
    if change == "exclude":
        reason = editing.checked_text("reason", value, required=True)
        return bulk_edits.losses_by_status(papers, Paper.Status.EXCLUDED, reason)
    if change == "screen":
        screening.require_unjudged(papers)
    if change in STATUSES:
        return bulk_edits.losses_by_status(papers, STATUSES[change])
    if change == "delete":
        editing.require_deletable(papers)
        return bulk_edits.losses_by_deleting(papers)
    return bulk_edits.losses_by_unmerging(papers) if change == "unmerge" else []


def _surprise(request: HttpRequest, papers: QuerySet[Paper]) -> list[str]:
    """On a page that was left open, "all" may have come to mean other papers."""
    shown = ids([request.POST.get("all", "")])
    if shown and shown[0] != (found := papers.count()):
        return [f"The list showed {counted(shown[0])}, but now has {found:,}."]
    return []


def _not_agreed_to(request: HttpRequest, losses: list[str]) -> list[str]:
    """An answer holds for the counts that the question gave, and for no others."""
    # The form of release 1.0.0 has no such field, and asks in the browser before it deletes.
    has_asked = request.POST["change"] == "delete" and "agreed" not in request.POST
    return [] if has_asked or request.POST.getlist("agreed") == losses else losses


def _posted(request: HttpRequest, slug: str) -> dict[str, object]:
    fields = [(name, value) for name in ("change", "value", "all", "paper") for value in request.POST.getlist(name)]
    return {"fields": fields, "back": _list_url(request, slug)}


def _list_url(request: HttpRequest, slug: str) -> str:
    return f"{reverse('papers', args=[slug])}?{request.GET.urlencode()}".removesuffix("?")


def _compare(slug: str, papers: QuerySet[Paper]) -> HttpResponse:
    pair = list(papers.order_by("pk").values_list("pk", flat=True)[:3])
    if len(pair) != 2:
        raise Refused("Tick exactly two papers to compare them.")
    return redirect(f"{reverse('duplicates', args=[slug])}?first={pair[0]}&second={pair[1]}")


urlpatterns = [
    path("papers/bulk/", bulk, name="papers-bulk"),
    path("papers/bulk/undo/", undo, name="papers-bulk-undo"),
]
