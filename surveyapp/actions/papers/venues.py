"""Merging the spellings of a venue, and removing such a merge."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q

from surveyapp.actions.history import event, record_event_on_each
from surveyapp.actions.papers.editing import checked_text, locked
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Refused, Stale
from surveyapp.models import Event, Membership, Paper, VenueSpelling
from surveyapp.queries.papers.venues import merged_papers, merges
from surveyapp.text import tidy


@transaction.atomic
def merge_venues(member: Membership, spellings: Iterable[str], venue: str) -> int:
    """Later imports follow the merge. Each paper remembers its own spelling. Returns how many changed."""
    venue = checked_text("venue", venue, required=True)
    others = {tidy(spelling) for spelling in spellings} - {venue, ""}
    if not others:
        raise Refused("Choose the spellings to merge, and the name they should have.")
    changing = locked(member, Paper.objects.filter(venue__in=others))
    known = VenueSpelling.objects.filter(survey=member.survey)
    merged_before = Q(pk=None)
    for earlier in known.filter(venue__in=others):
        merged_before |= Q(venue=earlier.venue, written_venue=earlier.spelling)
    changing.exclude(merged_before).update(written_venue=F("venue"))
    record_event_on_each(member, changing, Event.Kind.PAPER_EDITED, f"set the venue to “{venue}”")
    changed = changing.update(venue=venue, version=F("version") + 1)
    known.filter(spelling__in={venue, *others}).delete()
    known.filter(venue__in=others).update(venue=venue)
    VenueSpelling.objects.bulk_create(VenueSpelling(survey=member.survey, spelling=old, venue=venue) for old in others)
    return changed


@transaction.atomic
def remove_merge(member: Membership, merge_id: int) -> int:
    """Imports no longer follow it, and its papers get their own spelling back. Returns how many did."""
    lock_survey(member)
    merge = merges(member).filter(pk=merge_id).first()
    if merge is None:
        raise Stale("That merge has been removed or changed in the meantime.")
    papers = locked(member, merged_papers(member, merge))
    record_event_on_each(member, papers, Event.Kind.PAPER_EDITED, f"set the venue back to “{merge.spelling}”")
    restored = papers.update(venue=merge.spelling, written_venue="", version=F("version") + 1)
    event(member, Event.Kind.VENUE_MERGE_REMOVED, "removed a merge of venues").save()
    merge.delete()
    return restored
