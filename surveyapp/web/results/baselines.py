"""Comparing the survey with a counts file."""

from pathlib import PurePath

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from surveyapp import access
from surveyapp.actions.results import baselines
from surveyapp.formats.text import read_limited
from surveyapp.reports.findings import against_baseline
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.results.page import Screen


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Counts file",
        help_text="CSV or XLSX with the columns criterion, year, applicable, flawed and underspecified.",
    )
    name = forms.CharField(required=False, max_length=baselines.LONGEST_NAME, help_text="By default, the file’s name.")


def compare(request: HttpRequest, slug: str) -> HttpResponse:
    screen = Screen(request, access.chair_or_404(request.user, slug))
    form = UploadForm(**submitted(request))
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_on(form):
            name = form.cleaned_data["name"] or PurePath(file.name).stem
            added = baselines.add(screen.member, name, read_limited(file))
            messages.success(request, f"Added the baseline “{added.name}”.")
            return redirect(screen.url("results-baselines", baseline=str(added.pk)))
    return screen.page(
        "baselines",
        "results-baselines",
        form=form,
        choices=screen.baselines,
        chosen=screen.baseline,
        uploaded=list({each.source.id: each.source for each in screen.baselines if each.source.id}.values()),
        comparison=screen.comparison,
        findings=[against_baseline(screen.comparison)] if screen.comparison else [],
        table=screen.table("baseline"),
    )


@require_POST
def remove(request: HttpRequest, slug: str, baseline_id: int) -> HttpResponse:
    baselines.remove(access.chair_or_404(request.user, slug), baseline_id)
    messages.success(request, "Removed the baseline.")
    return redirect("results-baselines", slug)
