"""Looking for damage. Faults name rows by number and never quote one, so the output can be shared."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage
from django.db.models import Count, Exists, F, Model, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.actions import states
from surveyapp.db import maintenance
from surveyapp.models import Conflict, Criterion, Document, Outcome, Paper, Review, Survey, Verdict
from surveyapp.operations import archive

SHOWN = 5

Rule = tuple[str, QuerySet[Any]]  # what is wrong, and the rows of which it is true


def faults() -> list[str]:
    if damage := maintenance.damaged_pages(SHOWN):
        return damage  # queries on a corrupt file prove nothing
    with maintenance.snapshot():
        rules = [*_relations(), *_outcomes(), *_reviews()]
        found = [line for fault, rows in rules if (line := _described(fault, rows))]
    return found + _file_faults()


def _described(fault: str, rows: QuerySet[Any]) -> str:
    if not (ids := sorted(rows.values_list("pk", flat=True))):
        return ""
    more = f" and {len(ids) - SHOWN:,} more" if len(ids) > SHOWN else ""
    return f"{rows.model.__name__} {', '.join(map(str, ids[:SHOWN]))}{more}: {fault}."


def _relations() -> Iterator[Rule]:
    """Every foreign key of every model leads to a row, and to one of the same survey."""
    for model in apps.get_app_config("surveyapp").get_models():
        rows, home = model._base_manager.all(), _path_to_survey(model)
        for key in _foreign_keys(model):
            linked = rows.filter(**{f"{key.name}__isnull": False})
            target = key.related_model._base_manager.filter(pk=OuterRef(key.attname))
            yield f"its {key.name} does not exist", linked.filter(~Exists(target))
            if home and (there := _path_to_survey(key.related_model)) and home.split("__")[0] != key.name:
                elsewhere = target.exclude(**{there: OuterRef(home)})
                yield f"its {key.name} is in another survey", linked.filter(Exists(elsewhere))


def _foreign_keys(model: type[Model]) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.is_relation]


def _path_to_survey(model: type[Model]) -> str | None:
    if model is Survey:
        return "id"
    for key in _foreign_keys(model):
        if not key.null and key.related_model is not model and (rest := _path_to_survey(key.related_model)):
            return f"{key.name}__{rest}"
    return None


def _outcomes() -> Iterator[Rule]:
    for seat in ("first", "second"):
        verdict = f"{seat}_verdict"
        same = {
            f"{verdict}__label": F(f"{seat}_label"),
            f"{verdict}__criterion": F("criterion"),
            f"{verdict}__revision": F("revision"),
            f"{verdict}__review__paper": F("paper"),
        }
        rows = Outcome.objects.filter(**{f"{verdict}__isnull": False}).exclude(**same)
        yield f"it differs from its {seat} verdict", rows
    agreed = Outcome.objects.filter(how=Outcome.How.AGREED, is_verdict=True)
    yield "it is called agreed, and is not", agreed.exclude(first_label=F("final_label"), second_label=F("final_label"))
    current = Outcome.objects.current()
    yield "it answers an earlier revision", current.exclude(revision=F("criterion__revision"))
    criteria = Criterion.objects.in_bulk()
    verdicts = Verdict.objects.filter(revision=F("criterion__revision"))
    for labelled, field in ((current, "final_label"), (verdicts, "label")):
        for criterion, label in labelled.order_by().values_list("criterion", field).distinct():
            if label and criterion in criteria and not _is_an_answer(criteria[criterion], label):
                yield "its label is not on the scale", labelled.filter(criterion=criterion, **{field: label})


def _is_an_answer(criterion: Criterion, label: str) -> bool:
    """A number or a text stays an answer under later limits."""
    return not criterion.answers.categories or bool(
        set(criterion.answers.categories_of(label)) & set(criterion.answers.categories)
    )


def _reviews() -> Iterator[Rule]:
    for survey in Survey.objects.all():
        for field, expected in states.derived(survey.papers.all()).items():
            outdated = survey.papers.alias(expected=expected).exclude(**{field: F("expected")})
            yield f"its “{field}” does not follow from its reviews and outcomes", outdated
    submitted = Count(
        "reviews", filter=Q(reviews__submitted_at__isnull=False, reviews__ended_at=None, reviews__seat__gt=0)
    )
    waiting = Paper.objects.filter(awaits_verdicts=True).alias(submitted=submitted)
    yield "both reviews are submitted, and not revealed", waiting.filter(submitted=F("seats"))
    open_reviews = Review.objects.ongoing()
    barred = set(access.conflict_pairs(Conflict.objects.all()))
    ids = [pk for pk, *pair in open_reviews.values_list("pk", "reviewer", "paper") if tuple(pair) in barred]
    yield "its reviewer has a conflict on the paper, and still has access", open_reviews.filter(pk__in=ids)


def _file_faults() -> list[str]:
    """Outside the snapshot, and asking the database again: on a running instance, files come and go."""
    models = list(apps.get_app_config("surveyapp").get_models())
    digests = dict(Document.objects.values_list("file", "sha256"))
    found = {}
    for name in sorted(archive.stored_files(models)):
        try:
            if not default_storage.exists(name):
                raise FileNotFoundError
            if name in digests and archive.digest_of(name) != digests[name]:
                found[name] = "it has changed since it was uploaded"
        except FileNotFoundError:
            found[name] = "it is missing"
    wanted = archive.stored_files(models)
    return [f"File {name}: {fault}." for name, fault in found.items() if name in wanted]
