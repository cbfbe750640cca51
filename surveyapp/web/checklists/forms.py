"""The forms of the checklist editor. They only shape values: `checklist.validation` checks them."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest

from surveyapp.checklist.data import scale_as_data, scores_as_data
from surveyapp.checklist.kinds import kind_of
from surveyapp.checklist.limits import MAX_LABELS, MAX_SCORES
from surveyapp.checklist.types import Checklist, CountsAs, Scale
from surveyapp.web.forms import submitted

SPARE_LABELS = 2


def text_area(rows: int, help_text: str = "", label: str | None = None) -> forms.CharField:
    return forms.CharField(required=False, label=label, help_text=help_text, widget=forms.Textarea({"rows": rows}))


class Lines(forms.Field):
    """A list of texts, one on each line."""

    def __init__(self, rows: int, help_text: str) -> None:
        super().__init__(required=False, help_text=help_text, widget=forms.Textarea({"rows": rows}))

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[str]:
        return list((value or "").splitlines())


class Ticks(forms.Field):
    """A list of texts, with a box for each."""

    def __init__(self, label: str, choices: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__(required=False, label=label, widget=forms.CheckboxSelectMultiple(choices=choices))

    def to_python(self, value: Any) -> list[str]:
        return list(value or [])

    @staticmethod
    def in_stored_order(ticked: Sequence[str], stored: Sequence[str]) -> list[str]:
        """Boxes have no order, and saving them untouched must change nothing."""
        return list(stored if set(ticked) == set(stored) else ticked)


class VersionedForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)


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
    description = text_area(4, "Shown above the criteria.")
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


class ScoreForm(forms.Form):
    name = forms.CharField(required=False, label="Name of the score")
    criteria = Ticks("Counts")

    def __init__(self, verdicts: list[tuple[str, str]], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.fields["criteria"].widget.choices = verdicts

    def clean_criteria(self) -> list[str]:
        return Ticks.in_stored_order(self.cleaned_data["criteria"], self.initial.get("criteria", []))

    def clean(self) -> None:
        if self.cleaned_data.get("criteria") and self.cleaned_data.get("name") == "" and not self.initial:
            self.add_error("name", "Give the new score a name.")


def scores_form(request: HttpRequest, checklist: Checklist) -> "forms.BaseFormSet[ScoreForm]":
    """A form for each score, and a spare one."""
    verdicts = [(each.code, f"{each.code} {each.name}") for each in checklist.criteria if kind_of(each).is_verdict]
    factory = forms.formset_factory(ScoreForm, max_num=MAX_SCORES, absolute_max=MAX_SCORES)
    initial = scores_as_data(checklist.scores)
    return factory(prefix="scores", initial=initial, form_kwargs={"verdicts": verdicts}, **submitted(request))


class SheetForm(forms.Form):
    text = forms.CharField(
        label="Paste the rows, with their header",
        required=False,
        strip=False,  # a row may begin with an empty cell
        widget=forms.Textarea({"rows": 8, "wrap": "off", "spellcheck": "false"}),
    )
    file = forms.FileField(label="Or upload the sheet", required=False, help_text="CSV, TSV, XLSX, ODS or XLS.")
    replace = forms.BooleanField(required=False, label="Retire the criteria that are not in the sheet")

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["text"].strip()) == bool(self.cleaned_data["file"]):
            raise forms.ValidationError("Either paste the rows or choose a file.")


class UploadForm(forms.Form):
    file = forms.FileField(label="Checklist file", widget=forms.FileInput({"accept": ".toml,.txt"}))


class ConfirmForm(VersionedForm):
    toml = forms.CharField(widget=forms.HiddenInput)
    base = forms.CharField(widget=forms.HiddenInput, required=False)  # what `toml` was made from, unless it is a file's
