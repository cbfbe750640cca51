"""The list of papers, and the form for one."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_GET, require_http_methods

from surveyapp import access
from surveyapp.actions.papers import documents, editing
from surveyapp.errors import Refused
from surveyapp.formats.references.names import listed_names, split_names
from surveyapp.formats.references.table import split_tags
from surveyapp.models import Paper
from surveyapp.queries.papers import bulk_edits, listing
from surveyapp.queries.papers.import_plan import DESCRIPTION
from surveyapp.web.forms import allow_overwrite, refusals_on, submitted
from surveyapp.web.pages import page, paged
from surveyapp.web.papers.bulk import CHANGES


class PaperForm(forms.Form):
    title = forms.CharField(widget=forms.TextInput({"autofocus": True}))
    authors = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}), help_text="One on each line.")
    year = forms.CharField(required=False, widget=forms.TextInput({"inputmode": "numeric", "size": 6}))
    venue = forms.CharField(required=False, widget=forms.TextInput({"list": "venues"}))
    volume = forms.CharField(required=False)
    pages = forms.CharField(required=False)
    doi = forms.CharField(required=False, label="DOI")
    url = forms.CharField(required=False, label="Link")
    abstract = forms.CharField(required=False, widget=forms.Textarea({"rows": 5}))
    submission_id = forms.CharField(required=False)
    decision = forms.CharField(required=False)
    tags = forms.CharField(required=False, help_text="Separated by semicolons.")

    def described(self) -> dict[str, Any]:
        """Lists that were left alone are not split again, which could change a name that has a comma."""
        values = dict(self.cleaned_data)
        for name, split in (("authors", self._authors), ("tags", split_tags)):
            text = values.pop(name)
            if text.split() != self.initial.get(name, "").split() or "\n" in text:
                values[name] = split(text)
        return values

    def _authors(self, text: str) -> list[str]:
        """A name that is stored already stays as it is."""
        stored, lines = self.initial.get("authors", "").splitlines(), text.splitlines()
        read = split_names if len(lines) == 1 else lambda line: listed_names([line])
        return [name for line in lines for name in ([line] if line in stored else read(line))]


class AddForm(PaperForm):
    pdf = forms.FileField(required=False, label="PDF", widget=forms.FileInput({"accept": ".pdf"}))


class EditForm(PaperForm):
    version = forms.IntegerField(widget=forms.HiddenInput)


@require_GET
def index(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.member_or_404(request.user, slug)
    wanted = listing.PaperFilter.from_query(request.GET)
    counts = listing.status_counts(member)
    known = None if wanted.narrows else sum(counts.values()) - counts.get(Paper.Status.EXCLUDED, 0)
    papers = paged(request, listing.filtered(member, wanted).only(*listing.LISTED), count=known)
    sort = wanted.sort or "title"
    may_change = member.is_chair and not member.survey.closed_at
    return page(
        request,
        member,
        "papers/list.html",
        wanted=wanted,
        rows=papers,
        shown=listing.rows(member, papers),
        choices=listing.choices(member),
        counts=counts,
        states=Paper.State.choices,
        sort=sort,
        papers_url=request.path,  # cheaper than reversing a route for each row
        columns=[(name, f"-{name}" if sort == name else name) for name in listing.SORTS],
        waiting=counts.get(Paper.Status.CANDIDATE, 0) if member.is_chair else access.candidates(member).count(),
        may_change=may_change,
        edits=list(bulk_edits.undoable(member)) if may_change else [],
        changes=[(key, title, asks) for key, (title, asks, _) in CHANGES.items()],
        conflicted=access.conflicted_titles(member) if member.is_chair else [],
    )


@require_http_methods(["GET", "POST"])
def add(request: HttpRequest, slug: str) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    form = AddForm(**submitted(request))
    if form.is_valid():
        with refusals_on(form):
            pdf = form.cleaned_data.pop("pdf")
            paper = editing.add_paper(member, form.described())
            messages.success(request, f"Added “{paper.title}”.")
            try:
                if pdf:
                    documents.attach(member, paper, pdf, replaces="")
            except Refused as refusal:
                messages.error(request, f"It has no PDF yet. {refusal}")
            return redirect("paper-add" if "another" in request.POST else "papers", slug)
    return page(request, member, "papers/form.html", form=form, venues=listing.choices(member)["venue"])


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str, paper_id: int) -> HttpResponse:
    member = access.chair_or_404(request.user, slug)
    paper = access.paper_or_404(member, paper_id)
    stored = {name: getattr(paper, name) for name in (*DESCRIPTION, "version")}
    lists = {"authors": "\n".join(paper.authors), "tags": "; ".join(tag.name for tag in paper.tags.all())}
    form = EditForm(initial=stored | lists, **submitted(request))
    if form.is_valid():
        with refusals_on(form):
            version = form.cleaned_data.pop("version")
            editing.edit_paper(member, paper.pk, form.described(), version=version)
            messages.success(request, "Saved.")
            return redirect("paper", slug, paper.pk)
    allow_overwrite(form, paper.version)
    venues = listing.choices(member)["venue"]
    return page(request, member, "papers/form.html", form=form, paper=paper, venues=venues)


urlpatterns = [
    path("papers/", index, name="papers"),
    path("papers/add/", add, name="paper-add"),
    path("papers/<int:paper_id>/edit/", edit, name="paper-edit"),
]
