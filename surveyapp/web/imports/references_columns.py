"""The form on which a chair says which column of a table of papers holds which field."""

from typing import Any

from django import forms

from surveyapp.imports.references.reading import LABELS, sources_of
from surveyapp.models import Job

_NONE, _COLUMN = "none", "column:"


class ColumnsForm(forms.Form):
    """A menu for each field. One that is left alone stays with the columns' names."""

    def __init__(self, preview: Job, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        stated = {field: column for column, field in preview.params.get("columns", [])}
        columns = [(_COLUMN + name, name) for name in (preview.result or {}).get("columns", [])]
        for field, label in LABELS.items():
            found = "" if field in stated else sources_of(preview.result or {}, field)
            choices = [("", f"Automatic: {found}" if found else "Automatic"), *columns]
            if field != "title":
                choices.insert(1, (_NONE, "Leave empty"))
            self.fields[field] = forms.ChoiceField(label=label[0].upper() + label[1:], choices=choices, required=False)
            if field in stated:
                self.initial[field] = _COLUMN + stated[field] if stated[field] else _NONE

    def choices(self) -> list[list[str]]:
        return [
            ["" if value == _NONE else value.removeprefix(_COLUMN), field]
            for field, value in self.cleaned_data.items()
            if value
        ]
