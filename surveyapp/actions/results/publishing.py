"""Publishing the anonymous report to the team or at a public link, and withdrawing it."""

import secrets

from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import PublishingParams
from surveyapp.models import Event, Job, Membership, Snapshot
from surveyapp.queries.results import snapshots
from surveyapp.queries.results.live import Results
from surveyapp.stats.anonymity import DEFAULT_K

KIND = "publish"
TOO_CLOSE = (
    f"This report differs from the last published one by fewer than {DEFAULT_K} papers, in all or in one year. "
    "Anyone who has both can subtract them and learn those papers’ flaws."
)


def publish(member: Membership, *, confirmed: bool = False) -> Snapshot:
    """`confirmed` says that the chair has read the warning `TOO_CLOSE`. A public link passes to the new report."""
    draft = _draft(member)
    html = draft.html  # drawn before the lock, which reviewers would otherwise wait for
    return _store(member, draft, html, confirmed)


@transaction.atomic
def start(member: Membership, *, confirmed: bool = False, team_only: bool = False) -> Job:
    """As `publish`, in a job. While one is under way, that is the job. `team_only` says that no link was shown."""
    access.require_chair(member)
    return under_way(member) or jobs.start(member, KIND, PublishingParams(confirmed=confirmed, team_only=team_only))


def under_way(member: Membership) -> Job | None:
    return access.jobs(member).filter(kind=KIND, finished_at=None).first()


def work(job: Job) -> None:
    params: PublishingParams = job.params
    jobs.progress(job, 5, "Counting")
    draft = _draft(job.member)
    jobs.progress(job, 40, "Drawing the figures")
    html = draft.html
    with jobs.finishing(job):
        _store(job.member, draft, html, params["confirmed"], team_only=params["team_only"])


def _draft(member: Membership) -> snapshots.Draft:
    access.require_chair(member)
    return snapshots.draft(Results(member))


@transaction.atomic
def _store(
    member: Membership, draft: snapshots.Draft, html: str, confirmed: bool, *, team_only: bool = False
) -> Snapshot:
    survey = lock_survey(member, closed_ok=True)
    last = snapshots.latest(survey)
    if draft.close_to(last) and not confirmed:
        raise Refused(f"{TOO_CLOSE} Wait for more papers, or confirm that you want to publish it.")
    token = last.public_token if last else ""
    if token and team_only:
        raise Refused("The report has been given a public link meanwhile, where anybody would read the new one.")
    survey.snapshots.update(public_token="")
    where = "to the team and at its public link" if token else "to the team"
    event(member, Event.Kind.REPORT_PUBLISHED, f"published the report {where}").save()
    return survey.snapshots.create(html=html, papers=draft.papers, public_token=token)


@transaction.atomic
def withdraw(member: Membership) -> None:
    survey = lock_survey(member, closed_ok=True)
    snapshot = snapshots.latest(survey)
    if snapshot is None or snapshot.withdrawn_at:
        raise Refused("No report is published, so there is none to withdraw.")
    snapshot.withdrawn_at = timezone.now()
    snapshot.save(update_fields=["withdrawn_at"])
    event(member, Event.Kind.REPORT_WITHDRAWN, "withdrew the published report").save()
    _revoke(member, snapshot)


@transaction.atomic
def make_public_link(member: Membership) -> Snapshot:
    """Lets anybody who has the link read the published report. A link that it already has stays."""
    snapshot = snapshots.latest(lock_survey(member, closed_ok=True))
    if snapshot is None or snapshot.withdrawn_at:
        raise Refused("No report is published. Publish one to the team, and then give it a link.")
    if not access.may_see_snapshot(member, snapshot):
        raise Refused("This report counts a paper that is hidden from you. Ask another chair to give it a link.")
    if not snapshot.public_token:
        snapshot.public_token = secrets.token_urlsafe(24)
        snapshot.save(update_fields=["public_token"])
        event(member, Event.Kind.PUBLIC_LINK_MADE, "gave the published report a public link").save()
    return snapshot


@transaction.atomic
def revoke_public_link(member: Membership) -> None:
    """For good: a later link has another address."""
    if snapshot := snapshots.latest(lock_survey(member, closed_ok=True)):
        _revoke(member, snapshot)


def _revoke(member: Membership, snapshot: Snapshot) -> None:
    if snapshot.public_token:
        snapshot.public_token = ""
        snapshot.save(update_fields=["public_token"])
        event(member, Event.Kind.PUBLIC_LINK_REVOKED, "revoked the report’s public link").save()
