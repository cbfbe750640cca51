"""Importing a file of papers: a job that previews it, and a job that stores it."""

import json
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F

from surveyapp import access
from surveyapp.actions import history, second_share
from surveyapp.actions.history import event
from surveyapp.actions.papers import editing
from surveyapp.db import bulk, long_writes
from surveyapp.db.locks import is_unchanged, lock_survey, read_stamp, require_open
from surveyapp.errors import Refused
from surveyapp.formats.files import check_size, read_limited
from surveyapp.formats.hotcrp import MAX_ZIP_BYTES, is_hotcrp
from surveyapp.formats.references import read_references
from surveyapp.formats.references.columns import Choices, WrongColumns, check_choices
from surveyapp.imports.references import provenance, report
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import ReferencesParams
from surveyapp.models import Event, Job, Membership, Paper, PaperImport, Repeat, Tag
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import References
from surveyapp.queries.papers.import_plan import Step, description_of, plan, status_of_new_papers
from surveyapp.text import plural, tidy

PREVIEW, IMPORT, HOTCRP = "papers-preview", "papers-import", "hotcrp-import"
HOTCRP_PREVIEW = "hotcrp-preview"


class NoPreview(Refused):
    """The file is previewed elsewhere, on the page for HotCRP."""


def start(
    member: Membership,
    upload: "File[Any]",
    *,
    year: int | None = None,
    venue: str = "",
    preview: bool = False,
    new_edition: bool = False,
    columns: Choices = (),
) -> Job:
    """`year` and `venue` serve records that have none. A preview stores no paper until it is confirmed.

    `columns` says what columns of a table mean.
    A file from HotCRP, which as a plain list would lose its conflicts, gets an import of its own.
    """
    if is_hotcrp(upload):
        if preview:
            raise NoPreview("That file comes from HotCRP.")
        if columns:
            raise Refused("That file comes from HotCRP, whose columns cannot be chosen.")
        return start_hotcrp(member, upload, year=year, venue=venue, new_edition=new_edition)
    params = _params(member, upload, year, venue)
    if columns:
        check_choices(columns)
        params["columns"] = [list(pair) for pair in columns]
    check_size(upload.size)
    return jobs.start(member, PREVIEW if preview else IMPORT, params, upload)


def start_hotcrp(
    member: Membership,
    upload: "File[Any]",
    *,
    year: int | None = None,
    venue: str = "",
    finals: bool = True,
    new_edition: bool = False,
    preview: bool = False,
) -> Job:
    """Queues a job for `imports.submissions`. With `finals`, a final PDF adds its paper's follow-up."""
    params = _params(member, upload, year, venue)
    check_size(upload.size, MAX_ZIP_BYTES)
    kind = HOTCRP_PREVIEW if preview else HOTCRP
    return jobs.start(member, kind, {**params, "finals": finals, "new_edition": new_edition}, upload)


@transaction.atomic
def confirm(member: Membership, preview_id: int) -> Job:
    """Start the import that a preview showed. Confirming twice gives the same job."""
    lock_survey(member)
    previewed = access.one_or_404(access.jobs(member), pk=preview_id, kind=PREVIEW, state=Job.State.DONE)
    if started := confirmation_of(previewed):
        return started
    with _upload_of(previewed) as upload:
        params: ReferencesParams = previewed.params.copy()
        params.update({"preview": previewed.pk, "likely": previewed.result.get("likely")})
        return jobs.start(member, IMPORT, params, upload)


def preview_again(member: Membership, preview_id: int, columns: Choices) -> Job:
    """A new preview of the same file, with other columns."""
    previewed = access.one_or_404(access.jobs(member), pk=preview_id, kind=PREVIEW)
    params: ReferencesParams = previewed.params
    with _upload_of(previewed) as upload:
        file = File(upload, name=params["file_name"])
        return start(member, file, year=params["year"], venue=params["venue"], preview=True, columns=columns)


def confirmation_of(previewed: Job) -> Job | None:
    imports = Job.objects.filter(member=previewed.member, kind=IMPORT, params__preview=previewed.pk)
    return imports.exclude(state=Job.State.FAILED).first()


def run_preview(job: Job) -> None:
    try:
        references = _read(job)
    except WrongColumns as refusal:
        Job.objects.filter(pk=job.pk).update(result={"columns": refusal.columns})  # for its page to offer
        raise
    params: ReferencesParams = job.params
    steps = plan(job.member, references.records, params["year"], params["venue"])
    likely = report.likely_count(job.member, steps)
    with jobs.finishing(job):
        _report(job, references, steps, likely)


def run_import(job: Job) -> None:
    references = _read(job)
    params: ReferencesParams = job.params
    year, venue = params["year"], params["venue"]
    stamp = read_stamp(job.member)
    steps = plan(job.member, references.records, year, venue)  # before the lock, which others would wait for
    with jobs.finishing(job):
        planned = steps if is_unchanged(job.member, stamp) else None
        steps = store(job.member, references, params["file_name"], year=year, venue=venue, planned=planned)
        _report(job, references, steps, params.get("likely"))


@transaction.atomic
def store(
    member: Membership,
    references: References,
    file_name: str,
    *,
    year: int | None = None,
    venue: str = "",
    planned: list[Step] | None = None,
) -> list[Step]:
    """Add the records as papers, merging duplicates. Returns a step for each; `step.target.paper_id` is its paper.

    `planned` is their plan, if the caller has one that still holds.
    """
    long_writes.announce(lock_survey(member).pk, len(references.records))
    steps = planned or plan(member, references.records, year, venue)
    fingerprint = provenance.fingerprint(references.records, year, venue)
    is_news = any(step.adds or step.changes or step.added_tags for step in steps)
    seen = PaperImport.objects.filter(member__survey=member.survey, fingerprint=fingerprint).exists()
    if not is_news and (seen or not steps):
        return steps
    contents = provenance.fingerprint(references.records)
    source = PaperImport.objects.create(member=member, file_name=file_name, fingerprint=fingerprint, contents=contents)
    _add_papers(member, source, steps)
    _merge_duplicates(member, source, steps)
    second_share.draw(member.survey)
    provenance.remember(references.records, steps, venue)
    added = sum(step.adds for step in steps)
    tally = f"{added:,} added, {plural(len(steps) - added, 'duplicate')}, {len(references.skipped):,} skipped"
    event(member, Event.Kind.PAPERS_IMPORTED, f"imported papers from “{file_name}”: {tally}").save()
    return steps


def _params(member: Membership, upload: "File[Any]", year: int | None, venue: str) -> ReferencesParams:
    access.require_chair(member)
    require_open(member.survey)
    return {
        "file_name": tidy(PurePath(upload.name or "a file").name),
        "year": editing.checked_year(year),
        "venue": editing.checked_text("venue", venue),
    }


def _upload_of(previewed: Job) -> "File[Any]":
    if not previewed.upload:
        raise Refused("This preview has expired. Choose the file again.")
    upload: File[Any] = previewed.upload.open("rb")
    return upload


def _read(job: Job) -> References:
    access.require_chair(job.member)
    jobs.progress(job, 10, "Reading the file")
    with job.upload.open("rb") as upload:
        references = read_references(read_limited(upload), job.params.get("columns", ()))
    jobs.progress(job, 60, f"Looking for duplicates among {len(references.records):,} records")
    return references


def _report(job: Job, references: References, steps: Sequence[Step], likely: int | None) -> None:
    result = report.counts(references, steps)
    result["sources"], result["encoding"] = references.sources, references.encoding
    result["missing"] = [name for name in ("year", "venue") if not (name in references.sources or job.params[name])]
    if job.kind == PREVIEW and references.columns:
        result["columns"] = references.columns
    if likely:
        result["likely"] = likely
    job.result = result
    rows = json.dumps(report.details(references, steps))
    job.output.save(f"{uuid4().hex}.json", ContentFile(rows.encode()), save=False)


def _add_papers(member: Membership, source: PaperImport, steps: Sequence[Step]) -> None:
    status = status_of_new_papers(member)
    new = [step.target for step in steps if step.adds and step.target]
    for start in range(0, len(new), bulk.BATCH):
        targets = new[start : start + bulk.BATCH]
        stored = [
            Paper(survey_id=member.survey_id, status=status, paper_import_id=source.pk, **description_of(target.record))
            for target in targets
        ]
        bulk.create(stored)
        tags = []
        for target, paper in zip(targets, stored, strict=True):
            target.paper_id = paper.pk
            tags += [Tag(paper_id=paper.pk, name=tag) for tag in target.record.tags]
        bulk.create(tags)
    bulk.analyze(len(new), Paper, Tag)


def _merge_duplicates(member: Membership, source: PaperImport, steps: Sequence[Step]) -> None:
    repeats, tags, events = [], [], []
    for step in steps:
        if step.adds or not step.target or not (paper_id := step.target.paper_id):
            continue
        repeat = Repeat(paper_import=source, paper_id=paper_id, given=provenance.given_by(step.record))
        repeats.append(repeat)
        if step.target.is_new:
            continue  # it was stored with all that its duplicates brought
        repeat.changes, repeat.added_tags = step.changes, list(step.added_tags)
        tags += [Tag(paper_id=paper_id, name=tag) for tag in step.added_tags]
        if step.changes:
            values = {name: after for name, (_, after) in step.changes.items()}
            keyed = {"title_key": title_key(values["title"])} if "title" in values else {}
            Paper.objects.filter(pk=paper_id).update(**values, **keyed, version=F("version") + 1)
            text = f"imported the paper’s {editing.listed(values)} from “{source.file_name}”"
            events.append(event(member, Event.Kind.PAPER_EDITED, text, paper_id=paper_id))
    Repeat.objects.bulk_create(repeats, bulk.BATCH)
    Tag.objects.bulk_create(tags, bulk.BATCH)
    history.save_events(events)
