"""An author has a conflict on their own paper, whenever they come to the team. Steps of actions that hold its lock."""

from collections.abc import Iterable, Mapping, Sequence

from surveyapp.actions.team import conflicts
from surveyapp.db.bulk import BATCH
from surveyapp.models import AuthorAddress, Membership


def remember(addresses: Iterable[tuple[str, int]]) -> None:
    """Keeps each (address, paper id), and adds nobody to the team."""
    rows = (AuthorAddress(email=email, paper_id=paper_id) for email, paper_id in set(addresses))
    AuthorAddress.objects.bulk_create(rows, BATCH, ignore_conflicts=True)


def bind(actor: Membership, members_at: Mapping[str, Sequence[Membership]], reason: str = "") -> None:
    """Gives the members at each address a conflict on the papers of that address."""
    written = AuthorAddress.objects.filter(paper__survey=actor.survey_id, email__in=list(members_at))
    pairs = [(person.pk, pk) for email, pk in written.values_list("email", "paper") for person in members_at[email]]
    if pairs:
        conflicts.record(actor, pairs, reason)


def share(*paper_ids: int) -> None:
    """Papers that are one work have the authors of all, even if one is later deleted or parted from the others."""
    emails = AuthorAddress.objects.filter(paper__in=paper_ids).values_list("email", flat=True)
    remember((email, pk) for email in emails for pk in paper_ids)
