"""Making an export as a job, and handing it out to the chair it was made for."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.errors import Refused
from surveyapp.exports import anonymous, full, hotcrp
from surveyapp.exports.deposit.building import deposit
from surveyapp.exports.deposit.options import RATINGS, deposit_options
from surveyapp.exports.scope import Export, Scope
from surveyapp.formats.sheets import plain_text
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import ExportParams, ExportResult
from surveyapp.models import Event, Job, Membership, Paper
from surveyapp.stats.anonymity import DEFAULT_K, require_k
from surveyapp.text import plural

EXPORT = "export"


@dataclass(frozen=True)
class Kind:
    title: str
    formats: tuple[str, ...]  # the first is the default
    anonymous: bool = False
    counts_flaws: bool = False  # it holds nothing about questions


KINDS = {
    "counts": Kind("Counts", ("csv", "xlsx"), anonymous=True, counts_flaws=True),
    "anonymized": Kind("Anonymized ratings", ("zip", "xlsx"), anonymous=True),
    "full": Kind("Full export", ("zip", "xlsx")),
    "hotcrp-tags": Kind("HotCRP tags", ("csv",), counts_flaws=True),
    "deposit": Kind("Deposit", ("zip",), anonymous=True),
}


@transaction.atomic
def start(
    member: Membership,
    kind: str,
    *,
    format: str = "",
    k: int = DEFAULT_K,
    year: int | None = None,
    venue: str = "",
    chair_only: bool = False,
    ratings: str = RATINGS[0],
    authors: Sequence[str] = (),
    licence: str = "",
) -> Job:
    """The last three are for a deposit."""
    access.require_chair(member)
    if kind not in KINDS:
        raise Refused(f"There is no export “{plain_text(kind)}”. Choose from: {', '.join(KINDS)}.")
    formats = KINDS[kind].formats
    if (format := format or formats[0]) not in formats:
        raise Refused(f"The {kind} export comes as {' or '.join(formats)}, not as {plain_text(format)}.")
    if year is not None and not 0 < year < 10_000:
        raise Refused(f"{year} is not a year. Write four digits, such as 2015.")
    params = ExportParams(kind=kind, format=format, k=k, year=year, venue=plain_text(venue).strip())
    if chair_only and kind == "hotcrp-tags":
        params["chair_only"] = True
    scope = Scope(member, year, params["venue"])
    if (year or scope.venue) and not scope.narrowed(access.papers(member)).exists():
        asked = [f"the year {year}"] if year else []
        if scope.venue:
            asked.append(f"the venue “{scope.venue}”")
        raise Refused(f"No paper has {' and '.join(asked)}. Check the spelling, or leave that out.")
    if kind == "deposit":
        params["deposit"] = deposit_options(scope, ratings, authors, licence)
    elif ratings != RATINGS[0] or authors or licence:
        raise Refused(f"Only a deposit has a choice of ratings, authors and a licence, and the {kind} export has not.")
    if KINDS[kind].counts_flaws:
        scope.require_verdicts()
    if KINDS[kind].anonymous:  # the job checks again; this spares the wait
        final = scope.counted().filter(state=Paper.State.FINAL).count()
        if final < k and (waiting := scope.awaiting_recheck().count()):
            raise Refused(
                f"This export needs at least {k} papers with a final label for every criterion, and has {final:,}. "
                f"{plural(waiting, 'finished paper awaits', 'finished papers await')} a recheck: settle that first."
            )
        require_k(final, k)
    return jobs.start(member, EXPORT, params)


def run(job: Job) -> None:
    member = job.member
    params: ExportParams = job.params
    access.require_chair(member)
    conflicts = access.conflicted_ids(member)
    export = _build(Scope(member, params["year"], params["venue"], partial(jobs.progress, job)), params)
    with tempfile.TemporaryFile() as file:
        export.write(file)
        size = file.tell()
        job.output.save(uuid4().hex, File(file), save=False)
    try:
        with jobs.finishing(job):
            result = ExportResult(
                papers=export.papers,
                warnings=[*export.warnings, *_differences(job, export)],
                conflicts=sorted(conflicts),
                file_name=_file_name(member, params),
                bytes=size,
            )
            job.result = {**export.report, **result}
            text = f"made the export “{params['kind']}” as {params['format'].upper()}"
            if "deposit" in params:
                text += f", with the ratings “{params['deposit']['ratings']}”"
            event(member, Event.Kind.EXPORTED, text).save()
    except BaseException:
        job.output.delete(save=False)
        raise


def exports(member: Membership) -> QuerySet[Job]:
    return access.jobs(member).filter(kind=EXPORT).order_by("-pk")


def last_credits(member: Membership) -> tuple[list[str], str]:
    """The authors and licence of the member's last deposit, to offer again."""
    last = exports(member).filter(params__kind="deposit").first()
    return (last.params["deposit"]["authors"], last.params["deposit"]["licence"]) if last else ([], "")


def report(member: Membership, job: Job) -> dict[str, Any]:
    """What a finished export holds and risks, if the member may still know."""
    if job.member_id != member.pk or job.kind != EXPORT or not member.is_chair or member.removed_at:
        raise Http404
    if job.state != Job.State.DONE:
        raise Refused(job.error or "This export is not ready yet. Wait for its job to finish.")
    if is_closed(member, job):
        raise Refused(
            "You have a new conflict since this export was made, or one of its papers to read blind, "
            "so it is closed to you. Make a new one."
        )
    return dict(job.result)


def is_closed(member: Membership, job: Job) -> bool:
    """Whether the member has had a new conflict since this export was made, or become a paper's second reviewer."""
    if job.state != Job.State.DONE:
        return False
    now_blind = access.second_readings(member).filter(outcomes__superseded_at__gte=job.created_at)
    return not access.conflicted_ids(member) <= set(job.result["conflicts"]) or now_blind.exists()


def has_expired(job: Job) -> bool:
    return not job.output or bool(job.expires_at and job.expires_at <= timezone.now())


def download(member: Membership, job: Job, *, confirmed: bool = False) -> tuple[IO[bytes], str]:
    """The open file and its name. `confirmed` says that the member has been shown the report's warnings."""
    made = report(member, job)
    if made["warnings"] and not confirmed:
        raise Refused("This export can give papers away. Read the warnings of its risk report, then confirm.")
    return opened(job, "This export"), made["file_name"]


def opened(job: Job, what: str) -> IO[bytes]:
    """The file that a job made. `what` begins the refusal if it is gone."""
    with suppress(FileNotFoundError):
        if not has_expired(job):
            file: IO[bytes] = job.output.open("rb")
            return file
    raise Refused(f"{what} has expired. Make a new one.")


def _build(scope: Scope, params: ExportParams) -> Export:
    xlsx = params["format"] == "xlsx"
    match params["kind"]:
        case "counts":
            return anonymous.counts(scope, params["k"], xlsx)
        case "anonymized":
            return anonymous.anonymized(scope, params["k"], xlsx)
        case "deposit":
            return deposit(scope, params["k"], params["deposit"])
        case "full":
            return full.full(scope, xlsx)
    return hotcrp.tags(scope, chair_only=params.get("chair_only", False))


def _file_name(member: Membership, params: ExportParams) -> str:
    """A file to publish is not named after its survey, whose name may be a venue that the file blanks."""
    start = "" if KINDS[params["kind"]].anonymous else f"{member.survey.slug}-"
    if "deposit" in params and params["deposit"]["ratings"] == "named":
        start = "named-"
    return f"{'synthetic-' if member.survey.synthetic else ''}{start}{params['kind']}.{params['format']}"


def _differences(job: Job, export: Export) -> list[str]:
    """Two exports that each obey the k rule can break it together."""
    if "papers_by_year" not in export.report:
        return []
    now, k = Counter(export.report["papers_by_year"]), job.params["k"]
    for earlier in exports(job.member).filter(state=Job.State.DONE, result__has_key="papers_by_year"):
        then = Counter(earlier.result["papers_by_year"])
        if few := [count for count in ((now - then) + (then - now)).values() if count < k]:
            return [
                f"Your export of {earlier.created_at:%Y-%m-%d} differs from this one by only {min(few)} of one year’s "
                "papers. Anyone who has both can single those out, so publish only one of the two."
            ]
    return []
