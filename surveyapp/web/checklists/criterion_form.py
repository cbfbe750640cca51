"""The form of one criterion. It only shapes values: `checklist.validation` checks them."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.forms.boundfield import BoundField

from surveyapp.checklist.data import all_keys_as_data
from surveyapp.checklist.kinds import KINDS, OTHER, kind_of
from surveyapp.checklist.types import FORMAT_2_KEYS, CriterionSpec
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.web.checklists.forms import Lines, ScaleForm, Ticks, text_area

_KEYS_OF_SOME_KINDS = {key for kind in KINDS.values() for key in kind.keys}


class Number(forms.FloatField):
    def __init__(self, label: str) -> None:
        super().__init__(label=label, required=False)

    def prepare_value(self, value: Any) -> Any:
        return repr(value).removesuffix(".0") if isinstance(value, float) else value


class CriterionForm(forms.Form):
    code = forms.CharField()
    name = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))
    group = forms.CharField(required=False, widget=forms.TextInput({"list": "groups", "autocomplete": "off"}))
    kind = forms.ChoiceField(
        required=False, choices=[(name, kind.title) for name, kind in KINDS.items()], widget=forms.RadioSelect
    )
    question = text_area(2)
    options = Lines(4, "One on each line.")
    other = forms.BooleanField(required=False, label="Allow a write-in")
    unit = forms.CharField(required=False)
    min = Number("Lowest")
    max = Number("Highest")
    tolerance = Number("Agree within")
    gate = forms.CharField(required=False, label="Asked", widget=forms.Select)
    opens_on = Ticks("One of these answers")

    guidance = text_area(4, "How to judge it, with borderline cases.")
    ordered = forms.BooleanField(required=False, label="The answers are in order, so near misses count in agreement")
    advice = text_area(3, "Goes into the feedback for a paper that has this flaw.", "Advice to authors")
    high_impact = forms.BooleanField(required=False, label="High impact: on its own a reason to ask for a revision")
    fix_first = forms.BooleanField(required=False, label="Easy to fix: counts in the “what if” figures")
    requirements = Lines(2, "What the flaw threatens, such as soundness. One on each line.")
    cues = Lines(
        5,
        "Phrases for the evidence finder, one on each line, the best first. “error bar*” takes any ending, "
        "“cpu|processor” either word, “#” any number, and “overhead + baseline” both in one passage.",
    )
    examples = Lines(3, "Sentences from papers that bear on it, one on each line.")
    checks = Ticks("Number checks to offer", [(name, check.title) for name, check in CHECKS.items()])

    def __init__(self, stored: CriterionSpec, earlier: Sequence[CriterionSpec], **arguments: Any) -> None:
        """`earlier` are the criteria that come before it."""
        gate = stored.asked_if
        initial = {"gate": gate.code, "opens_on": list(gate.answers)} if gate else {}
        super().__init__(initial=all_keys_as_data(stored) | initial, **arguments)
        self.stored = stored
        self.gates = {each.code: each for each in earlier if kind_of(each).categories}
        choices = [(code, f"Only after an answer to {code}: {each.name}") for code, each in self.gates.items()]
        self.fields["gate"].widget.choices = [("", "Always"), *choices]
        self.fields["opens_on"].widget.choices = self._answers_of(self["gate"].value())
        self.explained = kind_of(stored).categories if stored.options else []
        for place, option in enumerate(self.explained):
            field = self.fields[f"when-{option}"] = text_area(1, label=f"When to choose “{option}”")
            field.initial, field.widget.attrs["id"] = stored.when.get(option, ""), f"when-{place}"

    @property
    def when_fields(self) -> list[BoundField]:
        return [self[f"when-{option}"] for option in self.explained]

    def clean_checks(self) -> list[str]:
        return Ticks.in_stored_order(self.cleaned_data["checks"], self.stored.checks)

    def values(self, scale: ScaleForm) -> dict[str, Any]:
        """The keys of a checklist file. Fields that belong to another kind are hidden on the page, and left out."""
        given = self.cleaned_data
        values = {key: given[key] for key in vars(self.stored) if key in given}
        values |= {"tolerance": given.get("tolerance") or 0, "asked_if": self._gate()}
        if not given["kind"]:  # a program that knows only verdicts posted this
            values = {key: value for key, value in values.items() if key not in FORMAT_2_KEYS}
        kind = KINDS[given["kind"] or self.stored.kind]
        if kind.is_verdict:
            values |= {"scale": scale.scale(), "when": scale.when()}
        elif given["kind"]:
            kept = [*(option.strip() for option in given["options"]), *([OTHER] if given["other"] else [])]
            values["when"] = {option: given[f"when-{option}"] for option in self.explained if option in kept}
        return {key: value for key, value in values.items() if key in kind.keys or key not in _KEYS_OF_SOME_KINDS}

    def _gate(self) -> dict[str, Any] | None:
        if not (code := self.cleaned_data.get("gate")):
            return None
        ticked = self.cleaned_data.get("opens_on", [])
        return {"code": code, "is": Ticks.in_stored_order(ticked, self.initial.get("opens_on", []))}

    def clean(self) -> None:
        if self.cleaned_data.get("gate") and not self.cleaned_data.get("opens_on"):
            self.add_error("opens_on", "Tick the answers after which it is asked.")

    def _answers_of(self, code: str) -> list[tuple[str, str]]:
        if code not in self.gates:
            return []
        kind = kind_of(self.gates[code])
        names = {answer.label: answer.name for answer in kind.offered}
        return [(category, names.get(category, "A write-in")) for category in kind.categories]
