from dataclasses import fields
from typing import Self

from django.db import models
from django.utils import timezone

from surveyapp.checklist.data import criterion_as_data, scale_from_data
from surveyapp.checklist.limits import MAX_CODE
from surveyapp.checklist.types import CriterionSpec, Label, Scale
from surveyapp.checklist.validation import criterion_from
from surveyapp.errors import Refused


class CriterionQuerySet(models.QuerySet["Criterion"]):
    def active(self) -> Self:
        return self.filter(retired_at=None)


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

    @property
    def choices(self) -> list[tuple[Label, str]]:
        """Each label, and when to choose it."""
        return [(label, self.when.get(label.label, "")) for label in self.scale]

    def label(self, text: str) -> Label:
        for label in self.scale:
            if label.label == text:
                return label
        allowed = ", ".join(label.label for label in self.scale)
        raise Refused(f"“{text}” is not a label of {self.code}. Choose from: {allowed}.")

    def spec(self) -> CriterionSpec:
        values = {field.name: getattr(self, field.name) for field in fields(CriterionSpec)}
        return CriterionSpec(**{key: tuple(v) if isinstance(v, list) else v for key, v in values.items()})  # type: ignore[arg-type]

    def set_spec(self, spec: CriterionSpec) -> "Criterion":
        for key, value in criterion_as_data(spec).items():
            setattr(self, "labels" if key == "scale" else key, value)
        return self

    def as_of(self, revision: int) -> "Criterion":
        """For showing old answers: an unsaved copy that reads as this revision did. Prefetch `wordings` for many."""
        if revision == self.revision:
            return self
        wording = next(wording for wording in self.wordings.all() if wording.revision == revision)
        return Criterion(survey_id=self.survey_id, revision=revision).set_spec(criterion_from(wording.spec))


class Wording(models.Model):
    """How a criterion read in an earlier revision, so that old answers keep the question they answered."""

    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="wordings")
    revision = models.PositiveIntegerField()
    spec = models.JSONField()  # the keys of a criterion in a checklist file, with its scale
    replaced_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["criterion", "revision"], name="one_wording_per_revision")]
