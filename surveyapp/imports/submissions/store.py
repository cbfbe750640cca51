"""Carrying out the plan of a HotCRP import, in the transaction and under the lock in which it was made."""

from dataclasses import dataclass, replace

from django.db.models import F

from surveyapp.actions import history
from surveyapp.actions.history import event
from surveyapp.actions.papers import editing
from surveyapp.actions.team import authors, conflicts, members
from surveyapp.actions.team.addresses import bound_at
from surveyapp.formats.hotcrp import Export
from surveyapp.formats.people import Person
from surveyapp.imports.references import importing
from surveyapp.imports.submissions.attachments import Pdfs
from surveyapp.imports.submissions.plan import Plan
from surveyapp.models import Conflict, Event, Membership, Paper
from surveyapp.queries.papers.import_plan import Step
from surveyapp.text import listing, plural


@dataclass(frozen=True)
class Stored:
    steps: list[Step]  # as the plan's, now each with its paper
    lines: list[str]  # what was done, besides papers


def store(member: Membership, plan: Plan, file_name: str, pdfs: Pdfs) -> Stored:
    steps = _store_papers(member, plan, file_name) if plan.steps else []
    papers = {step.record.submission_id: step.target.paper_id for step in steps if step.target and step.target.paper_id}
    pdfs.attach(papers)
    guarded = {pid: known | {papers[pid]} if pid in papers else known for pid, known in plan.guarded.items()}
    lines = pdfs.lines() + _move_into_edition(member, steps, plan.edition.venue)
    lines += _store_committee(member, plan.export) + _stop_disabled(member, plan.export)
    lines += _store_conflicts(member, plan.export, guarded) + _store_authors(member, plan.export, guarded)
    _inherit(member, [(twin.pk, papers[twin.submission_id]) for twin in plan.twins if twin.submission_id in papers])
    return Stored(steps, lines)


def _inherit(member: Membership, twins: list[tuple[int, int]]) -> None:
    """The same paper in a new edition has the authors and conflicts that it had in the old one."""
    for old, new in twins:
        authors.share(old, new)
    new_of = dict(twins)
    if inherited := Conflict.objects.filter(paper__in=new_of).values_list("member", "paper"):
        conflicts.record(member, [(member_id, new_of[old]) for member_id, old in inherited])


def _store_papers(member: Membership, plan: Plan, file_name: str) -> list[Step]:
    visible = replace(plan.export.references, records=plan.records)
    steps = importing.store(member, visible, file_name, year=plan.edition.year, venue=plan.edition.venue)
    decided = [step.target.paper_id for step in steps if step.target and "decision" in step.changes]
    editing.pass_decisions_on([paper_id for paper_id in decided if paper_id])
    return plan.unseen + steps


def _move_into_edition(member: Membership, steps: list[Step], venue: str) -> list[str]:
    """A paper that has just got its submission id needs the edition's venue, or no later import would know it."""
    numbered = [step.target.paper_id for step in steps if step.target and "submission_id" in step.changes]
    strays = Paper.objects.filter(pk__in=numbered).exclude(venue=venue)
    if not strays.exists():
        return []
    moved = editing.set_field(member, strays, "venue", venue)
    counted = plural(moved, "paper that was already here now has", "papers that were already here now have")
    return [f"{counted} the venue “{venue}”."]


def _store_committee(member: Membership, export: Export) -> list[str]:
    """Adds the committee without inviting it. Members whom somebody has invited or edited stay as they are."""
    if not export.people:
        return []
    members_at = members.add_members(member, [Person(person.name, person.email) for person in export.people])
    untouched = Membership.objects.team().filter(
        survey_id=member.survey_id, user=None, invitations=None, takes_reviews=False, version=1
    )
    fresh = set(untouched.values_list("pk", flat=True))
    events, chairs = [], 0
    for person in {person.email: person for person in export.people}.values():
        if (found := members_at[person.email][0]).pk in fresh:
            role = Membership.Role.CHAIR if person.is_chair else Membership.Role.REVIEWER
            changes = {"name": person.name or found.name, "role": role, "takes_reviews": not person.is_chair}
            Membership.objects.filter(pk=found.pk).update(**changes, version=F("version") + 1)
            events.append(event(member, Event.Kind.ROLE_CHANGED, f"imported {{subject}} as {role}", subject=found))
            chairs += person.is_chair
    history.save_events(events)
    added = f"{plural(len(events) - chairs, 'reviewer')} and {plural(chairs, 'chair')} added"
    known = len({person.email for person in export.people}) - len(events)
    advice = " Nobody who was added can sign in until you invite them on the team page." if events else ""
    return [f"{added}, {known:,} already on the team.{advice}"]


def _stop_disabled(member: Membership, export: Export) -> list[str]:
    """Whoever HotCRP has disabled since an earlier import gets no more papers, unless a chair has invited them."""
    members_at = bound_at(member.survey_id, export.disabled) if export.disabled else {}
    stopped, invited = [], []
    for person in (each for email in export.disabled for each in members_at.get(email, []) if not each.removed_at):
        if person.has_joined or person.invitations.exists():
            invited.append(person.name)
        elif person.takes_reviews:
            members.change(
                member, person, role=person.role, takes_reviews=False, cap=person.cap, version=person.version
            )
            stopped.append(person.name)
    lines = [
        (stopped, "Disabled in HotCRP, and given no more papers here: {}."),
        (invited, "Disabled in HotCRP, but invited here: {}. Remove them on the team page if they have left."),
    ]
    return [text.format(listing(names)) for names, text in lines if names]


def _store_conflicts(member: Membership, export: Export, guarded: dict[str, set[int]]) -> list[str]:
    """Records the conflicts, and counts them as the file has them: what is new could tell about a hidden paper."""
    if not (placed := [each for each in export.conflicts if guarded[each.submission_id]]):
        return []
    members_at = members.add_members(member, [Person(each.person.name, each.person.email) for each in placed])
    bound = [(each.person.email, pk) for each in placed for pk in guarded[each.submission_id]]
    conflicts.record(member, [(person.pk, pk) for email, pk in bound for person in members_at[email]])
    count = len({(each.submission_id, each.person.email) for each in placed})
    return [f"{plural(count, 'conflict')} in force, also for people who join later."]


def _store_authors(member: Membership, export: Export, guarded: dict[str, set[int]]) -> list[str]:
    addresses = [(each.person.email, pk) for each in export.authors for pk in guarded[each.submission_id]]
    if not (emails := {email for email, _ in addresses}):
        return []
    authors.remember(addresses)
    authors.bind(member, bound_at(member.survey_id, emails))
    counted = plural(len(emails), "address of an author or contact", "addresses of authors and contacts")
    return [f"{counted} noted: none of them can be given their own paper, also if they join later."]
