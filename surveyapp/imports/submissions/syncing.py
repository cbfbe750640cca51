"""Syncing an edition with its HotCRP site: the import of a file, with the API's replies in its place.

The papers, the committee and the conflicts are stored in one transaction. Then each PDF is stored as it arrives.
"""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.connections import connecting, turns
from surveyapp.actions.connections.turns import Turn
from surveyapp.actions.papers import editing
from surveyapp.actions.team.addresses import bound_at
from surveyapp.db.locks import lock_survey, require_open
from surveyapp.errors import Problem, Refused
from surveyapp.formats.hotcrp import Attachment, Export, Person
from surveyapp.formats.hotcrp_api import export_of
from surveyapp.imports.submissions import attachments, confirming, importing
from surveyapp.imports.submissions.attachments import Pdfs, PdfsToFetch
from surveyapp.imports.submissions.editions import Edition
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import PdfQueue, SyncParams
from surveyapp.models import Connection, Job, Membership, SiteToken
from surveyapp.paper.record import References
from surveyapp.queries import connections
from surveyapp.services.addresses import Target
from surveyapp.services.failures import BadReply, NotAllowed
from surveyapp.services.hotcrp import Declined

SYNC = "hotcrp-sync"
DAILY = timedelta(hours=23, minutes=30)  # the routine looks once an hour


@transaction.atomic
def connect(
    member: Membership,
    address: str,
    token: str,
    *,
    venue: str,
    year: int | None,
    finals: bool = True,
    dry_run: bool = True,
    new_edition: bool = False,
) -> Job:
    """Connects the edition, and starts the job that tries the token: a preview, unless told otherwise."""
    lock_survey(member)
    venue, year = editing.checked_text("venue", venue), editing.checked_year(year)
    if not (venue and year):
        raise Refused("Give both the venue and the year, since ids repeat from one edition to the next.")
    connection = connecting.connect(member, address, token, Edition(member, venue, year).venue, year, finals=finals)
    return start(member, connection.pk, dry_run=dry_run, new_edition=new_edition)


@transaction.atomic
def start(
    member: Membership, connection_id: int, *, dry_run: bool, new_edition: bool = False, answers: Job | None = None
) -> Job:
    connection = connecting.locked(member, connection_id)
    require_open(member.survey)
    params = SyncParams(
        connection=connection.pk,
        site=connection.site,
        dry_run=dry_run,
        file_name=Target.of(connection.site).authority,
        venue=connection.venue,
        year=connection.year,
        finals=connection.finals,
        new_edition=new_edition,
    )
    if answers:
        params["answers"] = answers.pk
        if shown := confirming.shown_by(answers):
            params["shown"] = shown
    if not dry_run:
        Connection.objects.filter(pk=connection.pk).update(tried_at=timezone.now())
    return connecting.start_job(member, connection, SYNC, params)


@transaction.atomic
def answer(member: Membership, job_id: int, *, new_edition: bool) -> Job:
    """Confirms a preview, or answers the question about the edition. Twice gives the same job."""
    lock_survey(member)
    asked = access.one_or_404(access.jobs(member), pk=job_id, kind=SYNC)
    if answered := connections.answer_to(asked):
        return answered
    params: SyncParams = asked.params
    connection = connections.own(member).filter(pk=params["connection"], site=params["site"]).first()
    question = importing.question_of(asked)
    if not connection or not (question or (params["dry_run"] and asked.state == Job.State.DONE)):
        raise Refused("This is not waiting for an answer, or its connection has changed. Preview the sync again.")
    if not question:
        return start(member, connection.pk, dry_run=False, new_edition=params["new_edition"], answers=asked)
    if not new_edition:
        others = connections.own(member).exclude(pk=connection.pk)
        if taken := others.filter(venue=question["venue"], year=question["year"]).first():
            raise Refused(f"You have already connected {taken}. Sync that, and disconnect {connection}.")
        Connection.objects.filter(pk=connection.pk).update(venue=question["venue"], year=question["year"])
    return start(member, connection.pk, dry_run=params["dry_run"], new_edition=True, answers=asked)


def start_daily() -> None:
    """Also deletes the tokens of those who are no longer chairs. A connection's first sync is never unasked."""
    SiteToken.objects.delete_lapsed()
    due = Connection.objects.filter(daily=True, synced_at__isnull=False, tried_at__lte=timezone.now() - DAILY)
    for connection in due.select_related("member").order_by("pk"):
        with suppress(Refused, Http404):  # it is busy, has no token, or its survey is closed
            start(connection.member, connection.pk, dry_run=False)


def run(job: Job) -> None:
    require_open(job.member.survey)
    with importing.keeping_question(job):
        turns.take(job, _go_on)


def _go_on(turn: Turn) -> bool:
    job = turn.job
    if "pdfs" not in job.result:
        with _read_site(turn) as pdfs:
            turn.require_rights()
            if job.params["dry_run"]:
                with jobs.finishing(job):
                    importing.carry_out(job, pdfs, is_preview=True)
                return True
            try:
                _store_papers(turn, pdfs)
            except confirming.Outdated:
                Job.objects.filter(pk=job.pk).update(params=job.params | {"dry_run": True})
                return False
    queue: PdfQueue = job.result["pdfs"]
    while queue["done"] < len(queue["wanted"]):
        _fetch_next(turn, queue)
        if turn.is_over:
            return False
    with jobs.finishing(job):
        job.result["lines"][1:1] = attachments.lines_about(queue["attached"], queue["follow_ups"], queue["unwanted"])
        Connection.objects.filter(pk=turn.connection.pk).update(synced_at=timezone.now())
    return True


def _read_site(turn: Turn) -> PdfsToFetch:
    jobs.progress(turn.job, 2, "Asking HotCRP for its papers")
    listing = turn.site.listing()
    export = export_of(listing.papers, turn.site.committee())
    _take_over_conflicts(turn.member, listing.email, export)
    known = importing.planned_for(turn.job, export).stored
    return PdfsToFetch(turn.job, export, known, finals=turn.job.params["finals"])


def _take_over_conflicts(member: Membership, owner: str, export: Export) -> None:
    """A chair may have another address in HotCRP, whose conflicts would otherwise not bind them here."""
    if member.user is None or member in bound_at(member.survey_id, [owner]).get(owner, []):
        return
    here = Person(member.user.email.lower(), "")
    theirs = [each for each in export.conflicts + export.authors if each.person.email == owner]
    export.conflicts += [each._replace(person=here) for each in theirs]
    text = (
        f"The token belongs to {owner}, which is not your address here, so its conflicts in HotCRP bind you too. "
        "If that address is yours, link it to your account on the team page."
    )
    export.references.warnings.append(Problem(None, text))


def _store_papers(turn: Turn, pdfs: Pdfs) -> None:
    job = turn.job
    with turn.saving():
        stored = importing.carry_out(job, pdfs, is_preview=False)
        job.save(update_fields=["output"])
        papers = {step.record.submission_id: step.target.paper_id or 0 for step in stored.steps if step.target}
        job.result["pdfs"] = PdfQueue(
            wanted=[(each.submission_id, each.is_final, each.entry, papers[each.submission_id]) for each in pdfs.taken],
            hidden=sorted(access.conflicted_ids(job.member)),
            done=0,
            attached=0,
            follow_ups=0,
            unwanted=pdfs.unwanted,
            warnings=[],
        )


def _fetch_next(turn: Turn, queue: PdfQueue) -> None:
    """Like a ZIP file, it brings the PDF of a paper on which this very sync gave the chair a conflict."""
    turn.require_rights()
    job, done, total = turn.job, queue["done"], len(queue["wanted"])
    jobs.progress(job, 5 + 94 * done // total, f"Fetching PDF {done + 1:,} of {total:,}")
    pid, is_final, name, paper_id = queue["wanted"][done]
    attachment, export = Attachment(pid, is_final, name), Export(References(""))
    with Pdfs(job, export, {pid: paper_id}, finals=True) as pdfs:
        if paper_id in queue["hidden"] or paper_id not in access.conflicted_ids(turn.member):
            try:
                pdfs.offer(attachment, turn.site.pdf(pid, final=is_final))
            except (Declined, BadReply, NotAllowed) as failure:
                pdfs.warn(attachment, str(failure))
        with turn.saving():
            lock_survey(turn.member)
            if turn.member.survey.papers.filter(pk=paper_id).exists():
                pdfs.attach({pid: paper_id})
            queue["done"] += 1
            queue["attached"] += len(pdfs.taken)
            queue["follow_ups"] += pdfs.follow_ups
            queue["warnings"] += [problem.message for problem in export.references.warnings]
