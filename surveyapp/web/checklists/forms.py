"""The forms of the checklist editor. They only shape values: `checklist.validation` checks them."""

from typing import Any

from django import forms
from django.http import HttpRequest

from surveyapp.checklist.data import scale_as_data
from surveyapp.checklist.limits import MAX_LABELS
from surveyapp.checklist.types import Checklist, CountsAs, Scale
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.web.forms import submitted

SPARE_LABELS = 2


def _text(rows: int, help_text: str = "", label: str | None = None) -> forms.CharField:
    return forms.CharField(required=False, label=label, help_text=help_text, widget=forms.Textarea({"rows": rows}))


class Lines(forms.Field):
    """A list of texts, one on each line."""

    def __init__(self, rows: int, help_text: str) -> None:
        super().__init__(required=False, help_text=help_text, widget=forms.Textarea({"rows": rows}))

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        return list((value or "").splitlines())


class VersionedForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


class CriterionForm(forms.Form):
    code = forms.CharField(help_text="Short, such as B4. It heads a column in files.")
    group = forms.CharField(required=False, widget=forms.TextInput({"list": "groups", "autocomplete": "off"}))
    name = forms.CharField(help_text="Name the flaw, such as “No variance reported”.")
    question = _text(2)
    guidance = _text(4, "How to judge it, with borderline cases.")
    advice = _text(3, "Goes into the feedback for a paper that has this flaw.", "Advice to authors")
    high_impact = forms.BooleanField(required=False, label="High impact: on its own a reason to ask for a revision")
    fix_first = forms.BooleanField(required=False, label="Easy to fix: counts in the “what if” figures")
    requirements = Lines(2, "What the flaw threatens, such as soundness. One on each line.")
    cues = Lines(
        5,
        "Phrases for the evidence finder, one on each line, the best first. “error bar*” takes any ending, "
        "“cpu|processor” either word, “#” any number, and “overhead + baseline” both in one passage.",
    )
    checks = forms.MultipleChoiceField(
        required=False,
        label="Number checks to offer",
        choices=[(name, check.title) for name, check in CHECKS.items()],
        widget=forms.CheckboxSelectMultiple,
    )

    def clean_checks(self) -> list[str]:
        """Boxes have no order, so keep the stored one."""
        ticked, stored = self.cleaned_data["checks"], self.initial.get("checks", [])
        return list(stored if set(ticked) == set(stored) else ticked)


class LabelForm(forms.Form):
    label = forms.CharField(required=False, widget=forms.TextInput({"aria-label": "Label", "size": 14}))
    name = forms.CharField(required=False, widget=forms.TextInput({"aria-label": "Name", "size": 16}))
    counts_as = forms.ChoiceField(
        required=False,
        choices=[("", ""), *((kind, f"{kind.symbol} {kind.replace('_', ' ')}") for kind in CountsAs)],
        widget=forms.Select({"aria-label": "Counts as"}),
    )
    when = forms.CharField(required=False, widget=forms.Textarea({"aria-label": "When to choose it", "rows": 2}))


class ScaleForm(forms.BaseFormSet):  # type: ignore[type-arg]
    """One row for each label. An emptied row removes its label, and a spare one adds one."""

    def rows(self) -> list[dict[str, str]]:
        return [row for row in self.cleaned_data if row.get("label") or row.get("name")]

    def scale(self) -> list[dict[str, str]]:
        return [{key: row[key] for key in ("label", "name", "counts_as")} for row in self.rows()]

    def when(self) -> dict[str, str]:
        return {row["label"]: row["when"] for row in self.rows()}

    def renamed(self) -> dict[str, str]:
        """Old label -> new label: the same if it is still there, else whatever now stands in its row."""
        new = [row["label"] for row in self.rows()]
        old = [form.initial.get("label") for form in self.forms]
        in_place = zip(old, (row.get("label") for row in self.cleaned_data), strict=True)
        return {was: now for was, now in in_place if was and now and now not in old} | {label: label for label in new}


def scale_form(request: HttpRequest, scale: Scale, when: dict[str, str]) -> ScaleForm:
    factory = forms.formset_factory(
        LabelForm, ScaleForm, extra=SPARE_LABELS, max_num=MAX_LABELS, absolute_max=MAX_LABELS
    )
    initial = [row | {"when": when.get(row["label"], "")} for row in scale_as_data(scale)]
    form = factory(prefix="scale", initial=initial, **submitted(request))
    assert isinstance(form, ScaleForm)
    return form


class DetailsForm(VersionedForm):
    name = forms.CharField()
    description = _text(4, "Shown above the criteria.")
    sources = Lines(3, "Where the criteria come from. One on each line.")

    def __init__(self, checklist: Checklist, version: int, **arguments: Any) -> None:
        super().__init__(initial={**vars(checklist), "version": version}, **arguments)
        stored = dict.fromkeys(criterion.group for criterion in checklist.criteria if criterion.group)
        # A posted form renames the groups that it showed, wherever they have moved since.
        self.groups = (arguments["data"].getlist("shown") if self.is_bound else []) or list(stored)
        for number, group in enumerate(self.groups):
            self.fields[f"group-{number}"] = forms.CharField(label=f"Group {number + 1}", initial=group, required=False)

    def details(self) -> dict[str, Any]:
        return {key: self.cleaned_data[key] for key in ("name", "description", "sources")}

    def group_names(self) -> dict[str, str]:
        return {group: self.cleaned_data[f"group-{number}"] for number, group in enumerate(self.groups)}


class UploadForm(forms.Form):
    file = forms.FileField(label="Checklist file", widget=forms.FileInput({"accept": ".toml,.txt"}))


class ConfirmForm(VersionedForm):
    toml = forms.CharField(widget=forms.HiddenInput)
