"""The merges of venues that a survey has made."""

from django.db.models import Count, QuerySet

from surveyapp import access
from surveyapp.models import Membership, Paper, VenueSpelling


def merges(member: Membership) -> QuerySet[VenueSpelling]:
    """Not those whose spelling only the member's conflicted papers had, which would tell where these appeared."""
    access.require_chair(member)
    hidden = Paper.objects.filter(pk__in=access.conflicted_ids(member))
    secret = hidden.exclude(written_venue__in=access.papers(member).values("written_venue")).values("written_venue")
    return VenueSpelling.objects.filter(survey=member.survey).exclude(spelling__in=secret).order_by("venue", "spelling")


def merged_papers(member: Membership, merge: VenueSpelling) -> QuerySet[Paper]:
    """Those that have their venue from this merge."""
    return access.papers(member).filter(written_venue=merge.spelling, venue=merge.venue)


def merges_with_counts(member: Membership) -> list[tuple[VenueSpelling, int]]:
    rows = access.papers(member).exclude(written_venue="").values_list("written_venue", "venue").annotate(Count("pk"))
    counts = {(spelling, venue): papers for spelling, venue, papers in rows}
    return [(merge, counts.get((merge.spelling, merge.venue), 0)) for merge in merges(member)]
