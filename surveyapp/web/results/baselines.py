"""Comparing the survey with a counts file."""

from pathlib import PurePath

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from surveyapp import access
from surveyapp.actions.results import baselines
from surveyapp.formats.files import read_limited
from surveyapp.reports.findings import against_baseline
from surveyapp.web.forms import refusals_on, submitted
from surveyapp.web.results.page import ResultsPage


class UploadForm(forms.Form):
    file = forms.FileField(
        label="Counts file",
        help_text="CSV or XLSX with the columns criterion, year, applicable, flawed and underspecified.",
    )
    name = forms.CharField(required=False, max_length=baselines.LONGEST_NAME, help_text="By default, the file’s name.")


def compare(request: HttpRequest, slug: str) -> HttpResponse:
    results_page = ResultsPage.of_counts(request, slug)
    form = UploadForm(**submitted(request))
    if form.is_valid():
        file = form.cleaned_data["file"]
        with refusals_on(form):
            name = form.cleaned_data["name"] or PurePath(file.name).stem
            added = baselines.add(results_page.member, name, read_limited(file))
            messages.success(request, f"Added the baseline “{added.name}”.")
            return redirect(results_page.url("results-baselines", baseline=str(added.pk)))
    return results_page.page(
        "baselines",
        "results-baselines",
        form=form,
        choices=results_page.baselines,
        closed_baselines=len(results_page.closed_baselines),
        chosen=results_page.baseline,
        uploaded=list({each.source.id: each.source for each in results_page.baselines if each.source.id}.values()),
        comparison=results_page.comparison,
        findings=[against_baseline(results_page.comparison)] if results_page.comparison else [],
        table=results_page.table("baseline"),
    )


@require_POST
def remove(request: HttpRequest, slug: str, baseline_id: int) -> HttpResponse:
    baselines.remove(access.chair_or_404(request.user, slug), baseline_id)
    messages.success(request, "Removed the baseline.")
    return redirect("results-baselines", slug)
