"""Who is on the team, and as what. These actions also work in a closed survey, whose data still needs guarding."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from surveyapp import access
from surveyapp.actions.accounts import links
from surveyapp.actions.assignments import unseat
from surveyapp.actions.checklists import calibrations
from surveyapp.actions.history import event
from surveyapp.actions.team import authors, invitation_mail, merging
from surveyapp.actions.team.addresses import bound_at, members_at, take_on_conflicts
from surveyapp.db.locks import lock_survey, require_version
from surveyapp.errors import Refused
from surveyapp.formats.people import Person
from surveyapp.models import Event, Invitation, Membership, Paper, Review
from surveyapp.queries import team as team_queries
from surveyapp.queries.reviews.drafts import has_unrevealed_work
from surveyapp.text import storable

MAX_INVITED = 1_000
MAX_CAP = 100_000
MAX_NAME = 254
UNNAMED_CHAIR = "Chair"  # until they join

Role = Membership.Role


class Listed(NamedTuple):
    person: Person
    member: Membership | None  # if the team has them already
    needs_link: bool


@dataclass(frozen=True)
class Invited:
    member: Membership
    link: str  # a path, known only now; empty if they have joined, or hold a link that still works


@transaction.atomic
def invite(member: Membership, email: str = "", name: str = "", role: str | None = None) -> Invited:
    """Adds a member, who can be given papers before they join. With no address, the chair passes the link on."""
    return invite_many(member, [Person(name, email)], role)[0]


@transaction.atomic
def invite_many(
    member: Membership, people: Iterable[Person], role: str | None = None, *, confirmed: Collection[int] = ()
) -> list[Invited]:
    """All or nobody. With no `role`, newcomers become reviewers. A link that still works is kept, for the new role.

    Of those who have joined, only the `confirmed` members change their role: anyone can claim an address or a name.
    """
    lock_survey(member, closed_ok=True)
    role = None if role is None else _checked_role(role)
    invited = []
    for (name, email), person, needs_link in recognize(member, people):
        if person and not needs_link:
            if role and role != person.role and (not person.user_id or person.pk in confirmed):
                takes = person.takes_reviews or role == Role.REVIEWER
                person = change(member, person, role=role, takes_reviews=takes, cap=person.cap, version=person.version)
            invited.append(Invited(person, ""))
            continue
        person = person or _enrol(member, name, email)
        given = role or person.role
        _apply(member, person, given, takes_reviews=given == Role.REVIEWER, cap=person.cap)
        event(member, Event.Kind.INVITED, f"invited {{subject}} as {given}", subject=person).save()
        invited.append(Invited(person, links.issue_link(person)))
    return invited


def recognize(member: Membership, people: Iterable[Person]) -> list[Listed]:
    """Checks a list of people to invite, and finds those whom the team has, by address or by lone name."""
    listed = _checked_people(people)
    if not 0 < len(listed) <= MAX_INVITED:
        raise Refused(f"List between 1 and {MAX_INVITED:,} people, by e-mail address or by name.")
    known = members_at(member.survey_id)
    known |= {m.name.casefold(): [m] for m in team_queries.team(member) if "@" not in m.name}
    live = Invitation.objects.filter(
        membership__survey_id=member.survey_id, used_at=None, expires_at__gt=timezone.now()
    )
    waiting = set(live.values_list("membership", flat=True))
    found: dict[Membership | Person, Listed] = {}
    for one in listed:
        person = next((m for m in known.get(one.email or one.name.casefold(), []) if not m.removed_at), None)
        found.setdefault(person or one, Listed(one, person, not (person and (person.user_id or person.pk in waiting))))
    return list(found.values())


@transaction.atomic
def renew_link(member: Membership, person: Membership, email: str = "") -> Invited:
    """A fresh link for a member who has not joined, such as an imported reviewer. Their earlier links stop working."""
    person = _locked(member, person)
    if person.user_id:
        raise Refused(f"{person} has already joined.")
    email = _checked_people([Person(person.name, email)])[0].email
    if email and email != person.email:
        if person.email:
            raise Refused(f"{person} is invited at {person.email}. To use another address, invite them anew.")
        if other := next((m for m in members_at(member.survey_id).get(email, []) if not m.removed_at), None):
            raise Refused(f"{email} is the address of {other}. If they are the same person, link the two.")
        _give_address(member, person, email)
    if person.role == Role.REVIEWER and not (person.invitations.exists() or person.reviews.exists()):
        _apply(member, person, person.role, takes_reviews=True, cap=person.cap)  # their first invitation
    event(member, Event.Kind.INVITED, "made a new invitation link for {subject}", subject=person).save()
    return Invited(person, links.issue_link(person))


@transaction.atomic
def add_chair(member: Membership, email: str = "", *, promote: bool = False) -> Invited:
    """Invite a chair, or give an invited one a fresh link. `promote` allows it to be a member who has joined."""
    lock_survey(member, closed_ok=True)
    if email.strip():
        invited = invite(member, email, role=Role.CHAIR)
        if invited.link:
            return invited
        person = invited.member
    else:  # never by name, which members choose themselves
        unnamed = team_queries.team(member).filter(
            role=Role.CHAIR, user=None, email="", name=UNNAMED_CHAIR, reviews=None
        )
        if (found := unnamed.first()) is None:
            found = _enrol(member, UNNAMED_CHAIR, "")
            _apply(member, found, Role.CHAIR, takes_reviews=False, cap=None)
        person = found
    if person.user_id and not person.is_chair and not promote:
        raise Refused(
            f"{person} is on the team with this address, which nobody has verified. If you mean them, add --promote."
        )
    change(member, person, role=Role.CHAIR, takes_reviews=person.takes_reviews, cap=person.cap, version=person.version)
    return Invited(person, "") if person.user_id else renew_link(member, person)


def add_members(member: Membership, people: Iterable[Person]) -> dict[str, list[Membership]]:
    """A step of an import: address -> every member whom its conflicts must bind, removed ones too.

    An unknown address becomes a reviewer with no account, who gets no papers until a chair invites them.
    """
    listed = {email: name for name, email in _checked_people(people) if email}
    known = bound_at(member.survey_id, listed)
    added = Membership.objects.bulk_create(
        Membership(survey_id=member.survey_id, name=name or email, email=email, role=Role.REVIEWER, takes_reviews=False)
        for email, name in listed.items()
        if email not in known
    )
    if added:
        event(member, Event.Kind.MEMBERS_ADDED, f"added {len(added):,} to the team without inviting them").save()
    newcomers = {person.email: [person] for person in added}
    authors.bind(member, newcomers)
    return known | newcomers


@transaction.atomic
def change(
    member: Membership, person: Membership, *, role: str, takes_reviews: bool, cap: int | None, version: int
) -> Membership:
    """Sets a member's role and load. A lower cap takes no paper away; becoming an observer ends their reviews."""
    person = _locked(member, person)
    require_version(person.version, version, f"The membership of {person}")
    role = _checked_role(role)
    if cap is not None and not 0 <= cap <= MAX_CAP:
        raise Refused(f"A cap is a number of papers from 0 to {MAX_CAP:,}. Leave it empty for no cap.")
    if role != Role.CHAIR:
        _require_another_chair(person)
    if role != person.role:
        event(member, Event.Kind.ROLE_CHANGED, f"changed the role of {{subject}} to {role}", subject=person).save()
    if (takes_reviews, cap) != (person.takes_reviews, person.cap):
        share = "no papers" if not takes_reviews else "papers" if cap is None else f"papers, with a cap of {cap:,},"
        event(member, Event.Kind.LOAD_CHANGED, f"set {{subject}} to get {share} automatically", subject=person).save()
    _apply(member, person, role, takes_reviews=takes_reviews, cap=cap)
    return person


@transaction.atomic
def remove(member: Membership, person: Membership) -> None:
    """Their verdicts and conflicts stay, and their seats become vacant."""
    person = _locked(member, person)
    _require_another_chair(person)
    depart(member, person)
    event(member, Event.Kind.MEMBER_REMOVED, "removed {subject} from the team", subject=person).save()


def depart(member: Membership, person: Membership) -> None:
    """A step of removing a member, and of deleting an account."""
    unseat(member, Review.objects.filter(reviewer=person))
    Paper.objects.filter(arbiter=person).update(arbiter=None)
    Invitation.objects.filter(membership=person, used_at=None).delete()
    Membership.objects.filter(pk=person.pk).update(removed_at=timezone.now(), version=F("version") + 1)


@transaction.atomic
def restore(member: Membership, person: Membership) -> None:
    """Undo a removal. Their calibration reviews come back. No seat does, but one given again has their draft."""
    lock_survey(member, closed_ok=True)
    person = access.one_or_404(Membership.objects.former().filter(survey_id=member.survey_id), pk=person.pk)
    Membership.objects.filter(pk=person.pk).update(removed_at=None)
    calibrations.resume(person)
    event(member, Event.Kind.MEMBER_RESTORED, "brought {subject} back to the team", subject=person).save()


@transaction.atomic
def link(member: Membership, person: Membership, account: Membership) -> None:
    """Say that a member with no account, such as an imported reviewer, is the same person as one who has joined."""
    person, account = _locked(member, person), _locked(member, account)
    if person.user_id or not account.user_id:
        raise Refused("Only a member who has no account can be linked, and only to a member who has joined.")
    if account.pk == member.pk and has_unrevealed_work(person):
        raise Refused(
            f"{person} has unrevealed work, which linking would show you. Ask another chair to link you, "
            f"or first replace {person} on the papers that are not revealed."
        )
    if account.role == Role.OBSERVER and Review.objects.ongoing().filter(reviewer=person).exists():
        raise Refused(f"{person} has papers, and {account} is an observer. Make {account} a reviewer first.")
    merging.merge(member, person, into=account)
    event(member, Event.Kind.MEMBER_LINKED, f"linked “{person}” to the account of {{subject}}", subject=account).save()


def _locked(member: Membership, person: Membership) -> Membership:
    lock_survey(member, closed_ok=True)
    return access.one_or_404(access.team(member), pk=person.pk)


def _enrol(member: Membership, name: str, email: str) -> Membership:
    """Always a new membership: whoever was removed from this address may have been the wrong person."""
    person = Membership.objects.create(survey_id=member.survey_id, name=name or email, role=Role.REVIEWER)
    if email:
        _give_address(member, person, email)
    return person


def _give_address(member: Membership, person: Membership, email: str) -> None:
    """Moves an address and its conflicts to this person. Only removed members may still hold it."""
    take_on_conflicts(member, person, [email])
    Membership.objects.filter(survey_id=member.survey_id, email=email).update(email="")
    person.email = email
    person.save(update_fields=["email"])


def _apply(member: Membership, person: Membership, role: str, *, takes_reviews: bool, cap: int | None) -> None:
    was_observer = person.role == Role.OBSERVER
    if role == Role.OBSERVER and not was_observer:
        unseat(member, Review.objects.filter(reviewer=person))
        Paper.objects.filter(arbiter=person).update(arbiter=None)
    person.role, person.takes_reviews, person.cap = role, takes_reviews and role != Role.OBSERVER, cap
    person.version += 1
    person.save(update_fields=["role", "takes_reviews", "cap", "version"])
    if was_observer:
        calibrations.resume(person)


def _require_another_chair(person: Membership) -> None:
    if person.is_chair and person.user_id and not access.other_chairs(person).exists():
        raise Refused("A survey always keeps a chair. First make another member who has joined a chair.")


def _checked_role(role: str) -> str:
    if role not in Role.values:
        raise Refused(f"“{role}” is not a role. Choose from: {', '.join(Role.values)}.")
    return str(role)


def _checked_people(people: Iterable[Person]) -> list[Person]:
    """Tidied, with each address or lone name once."""
    checked: dict[str, Person] = {}
    problems = []
    for raw_name, raw_email in people:
        name, email = " ".join(storable(raw_name).split()), storable(raw_email).strip().lower()
        if email and not links.is_address(email):
            problems.append(f"“{email[:MAX_NAME]}” is not an e-mail address.")
        elif len(name) > MAX_NAME:
            problems.append(f"The name “{name[:40]}…” has more than {MAX_NAME} characters.")
        elif name or email:
            checked.setdefault(email or name.casefold(), Person(name, email))
    if problems:
        raise Refused("\n".join(problems))
    return list(checked.values())


def send_invitations(member: Membership, invited: Iterable[Invited]) -> set[str]:
    """Mails the links, and returns the addresses reached."""
    return invitation_mail.send(member, {one.member: one.link for one in invited})
