"""Whom an address stands for. It may be unverified, so it brings its conflicts with it, and never any rights."""

from collections import defaultdict
from collections.abc import Collection

from surveyapp.actions.team import authors, conflicts
from surveyapp.models import Conflict, Membership
from surveyapp.models.team import trace


def members_at(survey_id: int) -> dict[str, list[Membership]]:
    """Address -> the members who were invited at it or sign in with it, the former first."""
    return _by_address(_present(_everyone(survey_id)))


def bound_at(survey_id: int, addresses: Collection[str]) -> dict[str, list[Membership]]:
    """Each of these addresses -> the members whom its conflicts bind: who have it, then who had it."""
    everyone, by_trace = _everyone(survey_id), {trace(address): address for address in addresses}
    pairs = _present(everyone)
    for each in everyone.values():
        had = [by_trace[known] for known in each.traces if known in by_trace]
        if each.user:
            had += each.user.former_addresses
        pairs += [(address, everyone[each.merged_into_id or each.pk]) for address in had]
    wanted = set(addresses)
    return _by_address([pair for pair in pairs if pair[0] in wanted])


def take_on_conflicts(actor: Membership, person: Membership, addresses: Collection[str]) -> None:
    """A step of actions that hold the survey's lock: all that binds these addresses now binds this person."""
    holders = {holder for found in bound_at(person.survey_id, addresses).values() for holder in found} - {person}
    reason = "It came with an email address."
    if holders:
        conflicts.copy(actor, Conflict.objects.filter(member__in=holders), to=person, reason=reason)
    authors.bind(actor, {address: [person] for address in addresses}, reason)


def _everyone(survey_id: int) -> dict[int, Membership]:
    return Membership.objects.filter(survey_id=survey_id).select_related("user").order_by("pk").in_bulk()


def _present(everyone: dict[int, Membership]) -> list[tuple[str, Membership]]:
    invited = [(m.email, everyone[m.merged_into_id or m.pk]) for m in everyone.values() if m.email]
    return invited + [(m.user.email.lower(), m) for m in everyone.values() if m.user]


def _by_address(pairs: list[tuple[str, Membership]]) -> dict[str, list[Membership]]:
    found: defaultdict[str, list[Membership]] = defaultdict(list)
    for address, person in dict.fromkeys(pairs):
        found[address].append(person)
    return dict(found)
