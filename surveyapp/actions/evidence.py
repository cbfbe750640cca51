"""Reading a survey's PDFs for the evidence finder, ahead of `pointers`. What is derived has no history."""

import json

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveyapp.db.locks import lock_papers
from surveyapp.errors import Refused
from surveyapp.evidence import finder
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import EvidenceParams
from surveyapp.models import Criterion, Document, Job, Membership, Paper, Pointers
from surveyapp.queries.evidence import cues_of, digest
from surveyapp.queries.papers.documents import page_texts_json

KIND = "find-evidence"
BATCH = 10  # PDFs in one job, so that other jobs get their turn


def queue(survey_id: int, paper_id: int | None = None) -> None:
    """Has PDFs searched that are new, or whose cues changed. With `paper_id`, that paper goes first."""
    params = EvidenceParams(paper=paper_id)
    unfinished = [Job.State.QUEUED, Job.State.RUNNING] if paper_id else [Job.State.QUEUED]
    if Job.objects.filter(kind=KIND, member__survey_id=survey_id, state__in=unfinished, params=params).exists():
        return
    if _outdated(survey_id, paper_id, _cues(survey_id)).exists():
        # The operator has no conflicts, so every PDF is read, and no member sees the job.
        job = jobs.start(Membership.objects.get(survey_id=survey_id, is_operator=True), KIND, params)
        Job.objects.filter(pk=job.pk).update(due_at=timezone.now())  # no command is about to run it


def work(job: Job) -> None:
    params: EvidenceParams = job.params
    survey_id, paper_id = job.member.survey_id, params["paper"]
    cues = _cues(survey_id)
    outdated = _outdated(survey_id, paper_id, cues)
    for done in range(BATCH):
        if (document := outdated.order_by("pk").first()) is None:
            break
        jobs.progress(job, 100 * done // BATCH, "Looking for evidence")
        _search(document, cues)
    with jobs.finishing(job):
        queue(survey_id)


def _cues(survey_id: int) -> dict[str, list[str]]:
    return cues_of(Criterion.objects.active().filter(survey_id=survey_id))


def _outdated(survey_id: int, paper_id: int | None, cues: dict[str, list[str]]) -> QuerySet[Document]:
    papers = Paper.objects.filter(survey_id=survey_id, survey__evidence_finder=True, status=Paper.Status.INCLUDED)
    documents = Document.objects.filter(paper__in=papers.filter(pk=paper_id) if paper_id else papers)
    return documents.exclude(pointers__cues_digest=digest(cues))


def _search(document: Document, cues: dict[str, list[str]]) -> None:
    try:
        values = {"content": finder.find(json.loads(page_texts_json(document))["pages"], cues), "error": ""}
    except Refused as refusal:
        values = {"content": {}, "error": str(refusal)}
    with transaction.atomic():
        lock_papers(Paper.objects.filter(document=document))  # as all do who delete a PDF
        if Document.objects.filter(pk=document.pk).exists():  # it may have been replaced or purged
            Pointers.objects.update_or_create(document=document, defaults={**values, "cues_digest": digest(cues)})
