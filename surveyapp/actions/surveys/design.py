"""Changing how a running survey is read: by one reviewer or two, and who settles disputes."""

from typing import Any

from django.db import transaction
from django.db.models import F

from surveyapp.actions import assignments, second_share, states
from surveyapp.actions.history import event
from surveyapp.db.bulk import batches
from surveyapp.db.locks import lock_papers, lock_survey, require_version
from surveyapp.errors import Stale
from surveyapp.models import Event, Membership, Review, Survey
from surveyapp.queries.reviews.drafts import is_begun
from surveyapp.queries.second_share import Design
from surveyapp.queries.surveys.design import DesignChange, design_change, disputes_between_two, unclaimed_by_arbiters


@transaction.atomic
def change_design(member: Membership, *, version: int, fingerprint: str | None = None, **wanted: Any) -> DesignChange:
    """Does what `design_change` plans for `wanted`. With a preview's `fingerprint`, does that or nothing."""
    survey = lock_survey(member)
    require_version(survey.version, version, "The survey’s settings")
    lock_papers(survey.papers.all())  # waits for verdicts that are being saved, which begin a paper
    change = design_change(member, **wanted)
    if fingerprint not in (None, change.fingerprint):
        raise Stale("Nothing has changed yet: the team has worked on since the preview. Look at the new one.")
    told = []
    if change.design != Design.of(survey):
        _reseat(member, change)
        told.append(f"changed the design to {change.design}")
    if change.straight_to_arbiter != survey.straight_to_arbiter:
        _redirect_disputes(survey, change.straight_to_arbiter)
        told.append(f"turned {'on' if change.straight_to_arbiter else 'off'} sending disputes straight to an arbiter")
    if told:
        Survey.objects.filter(pk=survey.pk).update(
            **vars(change.design), straight_to_arbiter=change.straight_to_arbiter, version=version + 1
        )
        survey.refresh_from_db()
        event(member, Event.Kind.SETTINGS_CHANGED, "; ".join(told)).save()
    return change


def _reseat(member: Membership, change: DesignChange) -> None:
    papers = member.survey.papers
    begun, unbegun = papers.filter(is_begun()), papers.exclude(is_begun())
    begun.update(in_share=None)  # the new share is one of the other papers
    if change.allotted:
        for batch in batches(change.leaving):
            assignments.unseat(member, Review.objects.filter(pk__in=batch))
        second_share.store(unbegun, change.allotted)
        Review.objects.seated().filter(paper__in=unbegun.filter(seats=1), seat=2).update(seat=1)
        states.refresh(unbegun)
    if member.survey.reviewers == 1 and begun.exists():
        Survey.objects.filter(pk=member.survey_id).update(had_single_papers=True)


def _redirect_disputes(survey: Survey, straight_to_arbiter: bool) -> None:
    if straight_to_arbiter:
        disputes_between_two(survey).update(
            arbiter_called=True, proposed_label="", proposed_by=None, reason="", version=F("version") + 1
        )
    else:
        unclaimed_by_arbiters(survey).update(arbiter_called=False, version=F("version") + 1)
