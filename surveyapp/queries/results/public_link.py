"""The public link of a published report."""

from django.conf import settings
from django.urls import reverse

from surveyapp import access
from surveyapp.models import Membership, Snapshot
from surveyapp.queries.results import snapshots


def address(member: Membership) -> str:
    """For a chair. Empty if there is no link, or if they may not open the report."""
    access.require_chair(member)
    snapshot = snapshots.published(member)
    if snapshot is None or not snapshot.public_token:
        return ""
    return settings.BASE_URL + reverse("public-report", args=[snapshot.public_token])


def snapshot_or_404(token: str) -> Snapshot:
    linked = Snapshot.objects.filter(withdrawn_at=None).exclude(public_token="")
    return access.one_or_404(linked.select_related("survey"), public_token=token)
