"""A survey's settings, and the end of its life: closing, copying, purging and deleting."""

from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import F, Q
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import evidence
from surveyapp.actions.history import event
from surveyapp.actions.papers import documents
from surveyapp.actions.surveys import creating, remains
from surveyapp.db import maintenance
from surveyapp.db.locks import lock_papers, lock_survey, require_version
from surveyapp.errors import Refused
from surveyapp.models import (
    Baseline,
    Connection,
    Document,
    Event,
    Invitation,
    Job,
    Membership,
    Repeat,
    Snapshot,
    Survey,
)
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.results import baseline_guard
from surveyapp.text import storable

MAX_DESCRIPTION = 10_000
SWITCHES = {
    "hide_authors": "hiding authors",
    "require_reason": "requiring a note or a quote",
    "evidence_finder": "the evidence finder",
    "require_second_factor": "requiring a second factor",
}
DEADLINES = {"review_deadline": "the deadline for reviews", "reconcile_deadline": "the deadline for reconciling"}
TEXTS = {"name": creating.MAX_NAME, "description": MAX_DESCRIPTION}
COPIED = ["description", *SWITCHES, "screening", "screeners", "inclusion_criteria", "exclusion_reasons", "keywords"]
COPIED += ["reviewers", "second_share", "straight_to_arbiter"]  # with a seed of its own


@transaction.atomic
def change_settings(member: Membership, *, version: int, **values: Any) -> Survey:
    """Takes any of the keys of `TEXTS`, `SWITCHES` and `DEADLINES`; the others stay."""
    survey = lock_survey(member, closed_ok=True)
    require_version(survey.version, version, "The survey’s settings")
    checked = {key: _checked(key, value) for key, value in values.items()}
    changed = {key: value for key, value in checked.items() if value != getattr(survey, key)}
    reviews, reconciling = (checked.get(key, getattr(survey, key)) for key in DEADLINES)
    if reviews and reconciling and reconciling < reviews:
        raise Refused("The deadline for reconciling cannot come before the deadline for reviews.")
    if changed.get("require_second_factor") and member.user and access.lacks_second_factor(member.user):
        raise Refused("First set up your own second factor, under “My account”, or this would shut you out.")
    if changed:
        Survey.objects.filter(pk=survey.pk).update(**changed, version=version + 1)
        survey.refresh_from_db()
        event(
            member, Event.Kind.SETTINGS_CHANGED, "; ".join(_told(key, value) for key, value in changed.items())
        ).save()
    if changed.get("evidence_finder"):
        evidence.queue(survey.pk)
    return survey


@transaction.atomic
def close(member: Membership) -> None:
    survey = lock_survey(member, closed_ok=True)
    if not survey.closed_at:
        lock_papers(survey.papers.all())  # waits for verdicts that are being saved
        survey.closed_at = timezone.now()
        survey.save(update_fields=["closed_at"])
        event(member, Event.Kind.SURVEY_CLOSED, "closed the survey").save()


@transaction.atomic
def reopen(member: Membership) -> None:
    survey = lock_survey(member, closed_ok=True)
    if survey.closed_at:
        survey.closed_at = None
        survey.save(update_fields=["closed_at"])
        event(member, Event.Kind.SURVEY_REOPENED, "reopened the survey").save()


@transaction.atomic
def copy_set_up(member: Membership, slug: str, name: str, *, with_team: bool = False) -> Membership:
    """A new survey with the same checklist, settings and baselines, and no papers. Returns the member's place in it."""
    source = lock_survey(member, closed_ok=True)
    chair = creating.create_survey(member.user, slug, checklist_of(source), name=_checked("name", name))
    Survey.objects.filter(pk=chair.survey_id).update(**{field: getattr(source, field) for field in COPIED})
    chair.survey.refresh_from_db()
    Baseline.objects.bulk_create(
        Baseline(
            survey=chair.survey, name=baseline.name, counts=baseline.counts, papers=baseline_guard.papers_of(baseline)
        )
        for baseline in baseline_guard.open_baselines(member)
    )
    if with_team:
        joined = Membership.objects.team().filter(survey=source, user__is_active=True)
        Membership.objects.filter(pk=chair.pk).update(email=member.email, takes_reviews=member.takes_reviews)
        Membership.objects.bulk_create(
            Membership(survey=chair.survey, **row)
            for row in joined.exclude(pk=member.pk).values("user_id", "name", "email", "role", "takes_reviews", "cap")
        )
    copied = "the set-up and the team" if with_team else "the set-up"
    event(chair, Event.Kind.SURVEY_COPIED, f"copied {copied} of “{source}”").save()
    return chair


@transaction.atomic
def purge(member: Membership, confirmation: str) -> None:
    """Delete every PDF and abstract, wherever a copy is kept. It says nothing of how many, so conflicts do not bind it.

    Verdicts stay as they are, with their notes and quotes.
    """
    survey = _confirmed(member, confirmation)
    _delete_files(survey)
    survey.papers.exclude(abstract="").update(abstract="", version=F("version") + 1)
    with_abstract = Q(changes__has_key="abstract") | Q(given__has_key="abstract")
    repeats = list(Repeat.objects.filter(with_abstract, paper__survey=survey))
    for repeat in repeats:
        repeat.changes.pop("abstract", None)
        repeat.given.pop("abstract", None)
    Repeat.objects.bulk_update(repeats, ["changes", "given"], batch_size=500)
    Connection.objects.filter(member__survey=survey).delete()  # a sync would bring it all back
    event(member, Event.Kind.SURVEY_PURGED, "purged all PDFs and abstracts").save()


def delete(member: Membership, confirmation: str) -> None:
    """Destroys the survey. One transaction takes its files, frees its address and closes every way into it."""
    with transaction.atomic():
        survey, now = _confirmed(member, confirmation), timezone.now()
        _delete_files(survey)
        Snapshot.objects.filter(survey=survey).delete()
        Invitation.objects.filter(membership__survey=survey).delete()
        Connection.objects.filter(member__survey=survey).delete()
        survey.members.update(user=None, email="", removed_at=now)
        # Closing it refuses the saves that are on their way. No real address has a slash.
        Survey.objects.filter(pk=survey.pk).update(deleted_at=now, closed_at=now, slug=f"/{survey.pk}")
    with suppress(OperationalError):  # it is deleted all the same, and its remains go within the hour
        remains.clear(survey.pk)


def _confirmed(member: Membership, confirmation: str) -> Survey:
    survey = lock_survey(member, closed_ok=True)
    if confirmation.strip() != survey.slug:
        raise Refused(f"Nothing was deleted. To confirm, type the survey’s address: {survey.slug}")
    lock_papers(survey.papers.all())
    return survey


def _delete_files(survey: Survey) -> None:
    """Jobs go too: their uploads, previews and exports hold PDFs and abstracts."""
    pdfs, jobs = Document.objects.filter(paper__survey=survey), Job.objects.filter(member__survey=survey)
    for document in pdfs.only("file", "sha256"):
        documents.discard_file(document)
    for job in jobs.only("upload", "output"):
        for file in filter(None, (job.upload, job.output)):
            transaction.on_commit(partial(file.storage.delete, file.name), robust=True)
    pdfs.delete()
    jobs.delete()
    transaction.on_commit(maintenance.empty_log, robust=True)


def _checked(key: str, value: Any) -> Any:
    if key in TEXTS and isinstance(value, str):
        text = " ".join(storable(value).split()) if key == "name" else storable(value).strip()
        if len(text) > TEXTS[key]:
            raise Refused(f"A survey’s {key} can have at most {TEXTS[key]:,} characters.")
        if key == "name" and not text:
            raise Refused("A survey needs a name.")
        return text
    if (key in SWITCHES and isinstance(value, bool)) or (key in DEADLINES and isinstance(value, date | None)):
        return value
    raise Refused(f"“{key}” is not a setting, or cannot have that value.")


def _told(key: str, value: Any) -> str:
    if key in SWITCHES:
        return f"turned {'on' if value else 'off'} {SWITCHES[key]}"
    if key in DEADLINES:
        return f"set {DEADLINES[key]} to {value}" if value else f"removed {DEADLINES[key]}"
    return f"changed the survey’s {key}"
