"""Importing ratings: all of a file, or nothing."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any
from uuid import UUID, uuid4

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db import long_writes
from surveyapp.db.bulk import batches
from surveyapp.db.locks import is_unchanged, lock_papers, lock_survey, read_stamp, require_open
from surveyapp.db.maintenance import snapshot
from surveyapp.errors import BadFile, Problem, Refused
from surveyapp.formats.files import check_size, read_limited
from surveyapp.formats.ratings.guess import guess_mapping, read_sheets
from surveyapp.formats.ratings.mapping import FINAL, RatingsMapping
from surveyapp.formats.ratings.rows import Ratings, read_ratings
from surveyapp.formats.sheets import plain_text
from surveyapp.imports.ratings import undoing
from surveyapp.imports.ratings.changes import Plan
from surveyapp.imports.ratings.joining import RatedPaper, join
from surveyapp.imports.ratings.plan import plan
from surveyapp.imports.ratings.reading import Reading, describe
from surveyapp.imports.ratings.store import store
from surveyapp.imports.ratings.stored import merged_venues, papers_to_join
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import RatingsParams
from surveyapp.models import Criterion, Event, Job, Membership, Paper, RatingsImport, Wording
from surveyapp.text import tidy

UPLOAD, IMPORT = "ratings-file", "import-ratings"


class RatingsFile:
    """A file's sheets, beside the checklist that they are read against."""

    def __init__(self, member: Membership, data: bytes, name: str = "") -> None:
        access.require_chair(member)
        self.name = tidy(PurePath(name).name)
        self.criteria = _criteria(member)
        if not self.criteria:
            raise Refused("The checklist has no criteria. Add some before you import ratings.")
        self.specs = [criterion.spec() for criterion in self.criteria]
        self.tables = read_sheets(data, self.specs)
        self.fingerprint = hashlib.sha256(data).hexdigest()[:12]

    def guess(self, unnamed: str = FINAL) -> RatingsMapping:
        return guess_mapping(self.tables, self.specs, unnamed)

    def read(self, mapping: RatingsMapping | None) -> Ratings:
        return read_ratings(self.tables, mapping or self.guess(), self.specs)


@dataclass
class Preview:
    ratings: Ratings
    problems: list[Problem] = field(default_factory=list)
    plan: Plan | None = None
    reading: Reading | None = None


@dataclass(frozen=True)
class Imported:
    summary: dict[str, int]
    warnings: list[str]
    reading: Reading

    def as_result(self) -> dict[str, Any]:
        return {**self.summary, "warnings": self.warnings}


@dataclass(frozen=True)
class _Prepared:
    """A plan that was made before any lock was taken, and what tells whether it still holds."""

    plan: Plan
    reading: Reading
    stamp: UUID
    saves: int


def preview(member: Membership, file: RatingsFile, mapping: RatingsMapping) -> Preview:
    ratings = file.read(mapping)
    try:
        return Preview(ratings, [], *plan_import(member, file, ratings))
    except BadFile as refusal:
        return Preview(ratings, refusal.problems)


def import_ratings(member: Membership, data: bytes, mapping: RatingsMapping | None = None) -> dict[str, Any]:
    """Here and now; `start` does the same as a job. Returns `Plan.summary` and `warnings`."""
    return import_file(member, RatingsFile(member, data), mapping).as_result()


def import_file(member: Membership, file: RatingsFile, mapping: RatingsMapping | None) -> Imported:
    ratings = file.read(mapping)
    prepared = _prepare(member, file, ratings)
    with transaction.atomic():
        return _commit(member, file, ratings, prepared)


def keep_upload(member: Membership, upload: "File[Any]") -> Job:
    """Holds a readable file while its person checks the mapping. It expires like any job's file."""
    require_open(member.survey)
    RatingsFile(member, data := read_limited(upload))
    now = timezone.now()
    held = Job(member=member, kind=UPLOAD, params={"name": plain_text(upload.name or "")}, state=Job.State.DONE)
    held.finished_at, held.expires_at = now, now + jobs.FILES_KEPT
    held.upload.save(uuid4().hex, ContentFile(data))
    return held


def uploaded(job: Job) -> bytes:
    if not job.upload or (job.expires_at and job.expires_at < timezone.now()):
        raise Refused("This upload has expired. Upload the file again.")
    with job.upload.open("rb") as file:
        return read_limited(file)


def remember(held: Job, mapping: RatingsMapping) -> None:
    """Keeps a person's choices with their upload."""
    Job.objects.filter(pk=held.pk).update(params=held.params | {"mapping": mapping.to_json()})


def remembered(held: Job, file: RatingsFile) -> RatingsMapping:
    """Their latest choices, or a guess that takes no ratings for final unasked."""
    if "mapping" in held.params and (mapping := RatingsMapping.from_json(held.params["mapping"])).fits(file.tables):
        return mapping
    return file.guess(unnamed="")


@transaction.atomic
def start(member: Membership, data: bytes, mapping: RatingsMapping | None = None, name: str = "") -> Job:
    """Queues the import. With no mapping, the job uses the guessed one."""
    lock_survey(member)
    check_size(len(data))
    params = RatingsParams(mapping=mapping.to_json() if mapping else None, name=plain_text(name))
    return jobs.start(member, IMPORT, params, ContentFile(data))


def run(job: Job) -> None:
    jobs.progress(job, 5, "Reading the file")
    params: RatingsParams = job.params
    file = RatingsFile(job.member, uploaded(job), params.get("name", ""))
    mapping = params.get("mapping")
    ratings = file.read(RatingsMapping.from_json(mapping) if mapping else None)
    ratings.checked()
    jobs.progress(job, 20, "Checking the ratings")
    prepared = _prepare(job.member, file, ratings)
    jobs.progress(job, 50, "Storing the ratings")
    with jobs.finishing(job):
        job.result = _commit(job.member, file, ratings, prepared).as_result()


def _criteria(member: Membership) -> list[Criterion]:
    return list(Criterion.objects.active().filter(survey_id=member.survey_id))


def _require_same_checklist(member: Membership, file: RatingsFile) -> None:
    if [(each.pk, each.version) for each in _criteria(member)] != [(each.pk, each.version) for each in file.criteria]:
        raise Refused("The checklist changed while the file was being read. Import it again.")


def _prepare(member: Membership, file: RatingsFile, ratings: Ratings) -> _Prepared:
    with snapshot():
        stamp = read_stamp(member)
        access.require_chair(member)
        require_open(member.survey)
        _require_same_checklist(member, file)
        planned, reading = plan_import(member, file, ratings)
        return _Prepared(planned, reading, stamp, _saves_on(planned))


def _joined_papers(rated: Iterable[RatedPaper]) -> list[QuerySet[Paper]]:
    """The survey's papers that the file has rows for, in the order in which they are locked."""
    return [Paper.objects.filter(pk__in=ids) for ids in batches(sorted(paper.id for paper in rated if paper.id))]


def _saves_on(planned: Plan) -> int:
    """Saving a verdict is the one change that leaves the survey's stamp alone."""
    saves = Event.objects.filter(kind=Event.Kind.VERDICT_SAVED)
    return sum(saves.filter(paper__in=papers).count() for papers in _joined_papers(planned.rated))


def _lock_joined(rated: Iterable[RatedPaper]) -> None:
    for papers in _joined_papers(rated):
        lock_papers(papers)


def _plan_under_lock(
    member: Membership, file: RatingsFile, ratings: Ratings, prepared: _Prepared
) -> tuple[Plan, Reading]:
    """The prepared plan, or a new one if anything that it rests on has changed. Other papers stay unlocked."""
    unchanged = is_unchanged(member, prepared.stamp)
    long_writes.announce(lock_survey(member).pk, len(prepared.plan.papers))
    if unchanged:
        _lock_joined(prepared.plan.rated)
        if _saves_on(prepared.plan) == prepared.saves:
            return prepared.plan, prepared.reading
    _require_same_checklist(member, file)
    return plan_import(member, file, ratings, lock=True)


def _commit(member: Membership, file: RatingsFile, ratings: Ratings, prepared: _Prepared) -> Imported:
    planned, reading = _plan_under_lock(member, file, ratings, prepared)
    summary = planned.summary()
    if summary["papers_unchanged"] < summary["papers"]:
        source = RatingsImport(member=member, fingerprint=file.fingerprint, file_name=file.name)
        with undoing.recording(source, planned):
            store(member, planned)
        event(
            member,
            Event.Kind.RATINGS_IMPORTED,
            f"imported ratings from the file with the fingerprint {file.fingerprint}",
        ).save()
    return Imported(summary, planned.warnings, reading)


def plan_import(member: Membership, file: RatingsFile, ratings: Ratings, *, lock: bool = False) -> tuple[Plan, Reading]:
    """With `lock`, the papers that the file joins are locked before their reviews are read."""
    rows, warnings = ratings.checked(), list(ratings.warnings)
    if outdated := _changed_since_last_import(member, file):
        warnings.append(
            f"The meaning of {', '.join(outdated)} has changed since this file was imported. "
            "Its answers there are left out."
        )
        for row in rows:
            row.labels, row.notes = _without(row.labels, outdated), _without(row.notes, outdated)
    existing = papers_to_join(member)
    rated = join(rows, existing, merged_venues(member))
    if lock:
        _lock_joined(rated)
    planned = plan(member, rated, file.criteria)
    reading = describe(planned, existing, access.conflicted_ids(member))
    planned.warnings[:0] = [*warnings, *reading.warnings]
    return planned, reading


def imports_of_file(member: Membership, file: RatingsFile) -> QuerySet[RatingsImport]:
    """Those that stand, the latest first."""
    return undoing.imports_of(member).filter(fingerprint=file.fingerprint, undone_at=None)


def _changed_since_last_import(member: Membership, file: RatingsFile) -> list[str]:
    """Old answers must not pass for answers to a new question."""
    if (earlier := imports_of_file(member, file).last()) is None:
        return []
    wordings = Wording.objects.filter(criterion__in=file.criteria, replaced_at__gt=earlier.created_at)
    return sorted(set(wordings.values_list("criterion__code", flat=True)))


def _without(by_code: dict[str, str], codes: Iterable[str]) -> dict[str, str]:
    return {code: text for code, text in by_code.items() if code not in codes}
