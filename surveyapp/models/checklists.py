from dataclasses import fields
from functools import cached_property
from typing import Any, Self

from django.db import models
from django.utils import timezone

from surveyapp.checklist.data import all_keys_as_data, criterion_from_data, scale_from_data
from surveyapp.checklist.kinds import Kind, VerdictKind, kind_of
from surveyapp.checklist.limits import MAX_CODE
from surveyapp.checklist.types import Answer, CriterionSpec, Label, Scale


class CriterionQuerySet(models.QuerySet["Criterion"]):
    def active(self) -> Self:
        return self.filter(retired_at=None)

    def verdicts(self) -> Self:
        """Those that can be flaws, without the questions."""
        return self.filter(kind=VerdictKind.name)


CriterionManager = models.Manager.from_queryset(CriterionQuerySet)


class Criterion(models.Model):
    survey = models.ForeignKey("Survey", models.CASCADE, related_name="criteria")
    position = models.PositiveIntegerField()
    code = models.CharField(max_length=MAX_CODE)
    name = models.TextField()
    group = models.TextField(blank=True)
    question = models.TextField(blank=True)
    guidance = models.TextField(blank=True)
    when = models.JSONField(default=dict, blank=True)
    advice = models.TextField(blank=True)
    high_impact = models.BooleanField(default=False)
    fix_first = models.BooleanField(default=False)
    requirements = models.JSONField(default=list, blank=True)
    cues = models.JSONField(default=list, blank=True)
    checks = models.JSONField(default=list, blank=True)
    labels = models.JSONField()  # read it through `scale`

    kind = models.CharField(max_length=10, default="verdict")  # ask `answers`, and do not branch on it
    options = models.JSONField(default=list, blank=True)
    other = models.BooleanField(default=False)
    adopted = models.JSONField(default=dict, blank=True)
    ordered = models.BooleanField(default=False)
    unit = models.TextField(blank=True)
    min = models.FloatField(null=True, blank=True)
    max = models.FloatField(null=True, blank=True)
    tolerance = models.FloatField(default=0)
    asked_if = models.JSONField(null=True, blank=True)  # as in a checklist file
    examples = models.JSONField(default=list, blank=True)
    revision = models.PositiveIntegerField(default=1)  # grows with each change of meaning
    version = models.PositiveIntegerField(default=1)  # grows with each edit
    retired_at = models.DateTimeField(null=True, blank=True)

    objects = CriterionManager()

    class Meta:
        ordering = ["position", "pk"]
        constraints = [models.UniqueConstraint(fields=["survey", "code"], name="one_criterion_per_code")]

    def __str__(self) -> str:
        return self.code

    @property
    def scale(self) -> Scale:
        return scale_from_data(self.labels)

    @cached_property
    def answers(self) -> Kind:
        """Parses, compares and shows this criterion's answers."""
        return kind_of(self.spec())

    @property
    def choices(self) -> list[tuple[Answer, str]]:
        """Each label or option, and when to choose it."""
        return [(answer, self.when.get(answer.label, "")) for answer in self.answers.offered]

    def label(self, text: str) -> Label:
        """Of a verdict. `answers.show` serves every kind."""
        return VerdictKind(self.answers.criterion).show(text)

    def spec(self) -> CriterionSpec:
        stored = {
            field.name: getattr(self, "labels" if field.name == "scale" else field.name)
            for field in fields(CriterionSpec)
        }
        return criterion_from_data(stored)

    def set_spec(self, spec: CriterionSpec) -> "Criterion":
        for key, value in all_keys_as_data(spec).items():
            setattr(self, "labels" if key == "scale" else key, value)
        vars(self).pop("answers", None)
        return self

    def refresh_from_db(self, *args: Any, **kwargs: Any) -> None:
        vars(self).pop("answers", None)
        super().refresh_from_db(*args, **kwargs)

    def as_of(self, revision: int) -> "Criterion":
        """For showing old answers: an unsaved copy that reads as this revision did. Prefetch `wordings` for many."""
        if revision == self.revision:
            return self
        wording = next(wording for wording in self.wordings.all() if wording.revision == revision)
        return Criterion(survey_id=self.survey_id, revision=revision).set_spec(criterion_from_data(wording.spec))


class Wording(models.Model):
    """How a criterion read in an earlier revision, so that old answers keep the question they answered."""

    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="wordings")
    revision = models.PositiveIntegerField()
    spec = models.JSONField()  # the keys of a criterion in a checklist file, with its scale
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["criterion", "revision"], name="one_wording_per_revision")]
