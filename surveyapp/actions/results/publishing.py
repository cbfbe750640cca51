"""Publishing the anonymous report to the team, and withdrawing it."""

from django.db import transaction
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused
from surveyapp.models import Event, Membership, Snapshot
from surveyapp.queries.results import snapshots
from surveyapp.queries.results.live import Results
from surveyapp.stats.anonymity import DEFAULT_K

TOO_CLOSE = (
    f"This report differs from the last published one by fewer than {DEFAULT_K} papers, in all or in one year. "
    "Anyone who has both can subtract them and learn those papers’ flaws."
)


def publish(member: Membership, *, confirmed: bool = False) -> Snapshot:
    """`confirmed` says that the chair has read the warning `TOO_CLOSE`."""
    access.require_chair(member)
    draft = snapshots.draft(Results(member))
    html = draft.html  # drawn before the lock, which reviewers would otherwise wait for
    with transaction.atomic():
        survey = lock_survey(member, closed_ok=True)
        if draft.close_to(snapshots.latest(survey)) and not confirmed:
            raise Refused(f"{TOO_CLOSE} Wait for more papers, or confirm that you want to publish it.")
        event(member, Event.Kind.REPORT_PUBLISHED, "published the report to the team").save()
        return survey.snapshots.create(html=html, papers=draft.papers)


@transaction.atomic
def withdraw(member: Membership) -> None:
    survey = lock_survey(member, closed_ok=True)
    snapshot = snapshots.latest(survey)
    if snapshot is None or snapshot.withdrawn_at:
        raise Refused("No report is published, so there is none to withdraw.")
    snapshot.withdrawn_at = timezone.now()
    snapshot.save(update_fields=["withdrawn_at"])
    event(member, Event.Kind.REPORT_WITHDRAWN, "withdrew the published report").save()
