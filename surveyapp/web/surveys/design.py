"""Choosing how a survey is read, and changing that after a preview."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from surveyapp import access
from surveyapp.actions.surveys.design import change_design
from surveyapp.queries.second_share import MAX_SEED
from surveyapp.queries.surveys.design import design_change
from surveyapp.web.forms import allow_overwrite, refusals_on, submitted
from surveyapp.web.pages import page


class ReviewersForm(forms.Form):
    """Both fields may be missing: release 1.0.0 created a survey without them."""

    reviewers = forms.TypedChoiceField(
        label="Reviewers for each paper",
        choices=[(2, "Two, blind to each other"), (1, "One, with a random share of papers read twice")],
        coerce=int,
        initial=2,
        required=False,
        widget=forms.RadioSelect,
    )
    second_percent = forms.DecimalField(
        label="With one reviewer, the share read twice (%)",
        min_value=0,
        max_value=100,
        initial=10,
        required=False,
        help_text="Drawn from each year. Agreement is measured on these papers.",
    )

    def design(self) -> dict[str, Any]:
        reviewers, percent = self.cleaned_data["reviewers"] or 2, self.cleaned_data["second_percent"] or 0
        return {"reviewers": reviewers, "second_share": float(percent / 100) if reviewers == 1 else 0.0}


class DesignForm(ReviewersForm):
    share_seed = forms.CharField(
        label="Seed",
        max_length=MAX_SEED,
        required=False,
        help_text="The same seed and papers give the same share. Keep it from reviewers until they have submitted.",
    )
    straight_to_arbiter = forms.BooleanField(
        required=False,
        label="Send every dispute straight to an arbiter",
        help_text="The two reviewers do not discuss it. A chair picks the arbiter of each paper.",
    )
    version = forms.IntegerField(widget=forms.HiddenInput)

    def design(self) -> dict[str, Any]:
        return super().design() | {name: self.cleaned_data[name] for name in ("share_seed", "straight_to_arbiter")}


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    """A change that touches papers or disputes is shown first. The preview's button sends its fingerprint."""
    member = access.chair_or_404(request.user, slug)
    survey, change = member.survey, None
    initial = {name: getattr(survey, name) for name in ("reviewers", "share_seed", "straight_to_arbiter", "version")}
    if survey.reviewers == 1:
        initial["second_percent"] = f"{(Decimal(str(survey.second_share)) * 100).normalize():f}"
    form = DesignForm(**submitted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            change = design_change(member, **form.design())
            if request.POST.get("fingerprint") == change.fingerprint or not change.effects.sentences:
                version = form.cleaned_data["version"]
                change_design(member, version=version, fingerprint=change.fingerprint, **form.design())
                messages.success(request, "The design is saved.")
                return redirect("assign" if change.effects.gain_a_seat else "settings", slug)
    allow_overwrite(form, member.survey.version)
    context = {"change": change, "outdated": "fingerprint" in request.POST, "left_out": access.left_out_count(member)}
    return page(request, member, "surveys/design.html", form=form, **context)
