"""Clearing away a deleted survey in short transactions, so that on SQLite other surveys can save meanwhile.

Nobody can reach it by then. Whatever a crash leaves of it, the next `clear_all` removes.
"""

import time

from django.db import transaction
from django.db.models import QuerySet

from surveyapp.db import bulk, maintenance
from surveyapp.db.locks import lock_papers
from surveyapp.models import Criterion, Event, Outcome, Paper, Survey, Verdict
from surveyapp.queries import kept_files

PAIRS_AT_ONCE = 1_000  # of a paper and a criterion
_PAUSE = 0.015  # seconds: SQLite has no queue, and a waiting writer must find the lock free when it next tries


def clear_all() -> None:
    for survey_id in Survey.with_deleted.exclude(deleted_at=None).values_list("pk", flat=True):
        clear(survey_id)


def clear(survey_id: int) -> None:
    papers = Paper.objects.filter(survey_id=survey_id)
    at_once = max(1, PAIRS_AT_ONCE // (Criterion.objects.filter(survey_id=survey_id).count() or 1))
    for some in bulk.batches(list(papers.order_by("pk").values_list("pk", flat=True)), at_once):
        with transaction.atomic():
            _delete_judgements(Paper.objects.filter(pk__in=some))
        time.sleep(_PAUSE)
    with transaction.atomic():
        bulk.delete_with_dependants(Survey.with_deleted.filter(pk=survey_id))
        transaction.on_commit(lambda: kept_files.forget(survey_id), robust=True)
        transaction.on_commit(maintenance.empty_log, robust=True)


def _delete_judgements(papers: QuerySet[Paper]) -> None:
    """The database protects outcomes and verdicts from every cascade."""
    lock_papers(papers)
    bulk.delete(Event.objects.filter(paper__in=papers))
    bulk.delete(Outcome.objects.filter(paper__in=papers))
    bulk.delete(Verdict.objects.filter(review__paper__in=papers))
