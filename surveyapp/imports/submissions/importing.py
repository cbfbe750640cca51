"""Importing HotCRP's exports. A submission is known by venue, year and id, so importing again updates it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import uuid4

from django.core.files.base import ContentFile
from django.db.models import F, OuterRef, Subquery

from surveyapp import access
from surveyapp.actions import history
from surveyapp.actions.history import event
from surveyapp.actions.team import conflicts
from surveyapp.actions.team import members as team_actions
from surveyapp.db.locks import lock_survey
from surveyapp.errors import Problem, Refused
from surveyapp.formats import hotcrp
from surveyapp.formats.hotcrp import Export
from surveyapp.formats.people import Person
from surveyapp.imports.references import importing, report
from surveyapp.imports.submissions.attachments import Pdfs
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import ReferencesResult, SubmissionsParams, SubmissionsResult
from surveyapp.models import Event, Job, Membership, Paper, VenueSpelling
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import titles_alike
from surveyapp.queries.papers.import_plan import Step
from surveyapp.text import listing, plural

IMPORT = importing.HOTCRP
STRANGERS = 3  # so many known ids with other titles, if they are also the most, mean another site


@dataclass(frozen=True)
class _Known:
    pk: int
    title: str
    decision: str


@dataclass
class _Edition:
    """The submissions that the survey has under a venue and a year, those hidden from the importer included."""

    member: Membership
    venue: str
    year: int | None
    known: dict[str, list[_Known]] = field(default_factory=dict)

    def load(self) -> "_Edition":
        rows = Paper.objects.filter(survey_id=self.member.survey_id, follows=None).exclude(submission_id="")
        rows = rows.filter(year=self.year) if self.year else rows
        self.known = {}
        for pid, venue, pk, merged_into, title, decision in rows.values_list(
            "submission_id", "venue", "pk", "merged_into", "title", "decision"
        ):
            if not self.venue or title_key(venue) == title_key(self.venue):
                self.known.setdefault(pid, []).append(_Known(merged_into or pk, title, decision))
        return self

    def paper_ids(self, pid: str, title: str) -> list[int]:
        """Without both venue and year, the title tells editions apart."""
        found = self.known.get(pid, [])
        return [each.pk for each in found if (self.venue and self.year) or title_key(each.title) == title_key(title)]


def run(job: Job) -> None:
    member = job.member
    params: SubmissionsParams = job.params
    access.require_chair(member)
    jobs.progress(job, 2, "Reading the file")
    merged = VenueSpelling.objects.filter(survey=member.survey, spelling=params["venue"]).first()
    edition = _Edition(member, merged.venue if merged else params["venue"], params["year"]).load()
    with job.upload.open("rb") as upload:
        export = hotcrp.read(upload)
        if export.references.records:
            _check_edition(edition, export.references.records)
        known = {pid: found[0].pk for pid, found in edition.known.items()}
        with Pdfs(job, export, known, finals=params["finals"]) as pdfs, jobs.finishing(job):
            lock_survey(member)
            _store(job, export, edition.load(), pdfs)
    job.upload.delete()  # a second copy of every confidential PDF


def _check_edition(edition: _Edition, records: Sequence[Record]) -> None:
    if not (edition.venue and edition.year):
        raise Refused("HotCRP’s files do not name their edition, and ids repeat. Give both the venue and the year.")
    pairs = [(each.title, record.title) for record in records for each in edition.known.get(record.submission_id, [])]
    strangers = sum(not titles_alike(old, new) for old, new in pairs)
    if strangers >= STRANGERS and 2 * strangers > len(pairs):
        raise Refused(
            f"{edition.venue} {edition.year} already has these ids, for papers with other titles. "
            "Check the year, or give another submission cycle a venue of its own, such as “CCS fall”."
        )


def _store(job: Job, export: Export, edition: _Edition, pdfs: Pdfs) -> None:
    member, references = job.member, export.references
    steps = _store_papers(job, export, edition) if references.records else []
    edition.load()
    pdfs.attach({step.record.submission_id: step.target.paper_id for step in steps if step.target})
    lines = pdfs.lines() + _store_committee(member, export) + _store_conflicts(member, export, edition)
    visible = set(access.papers(member).exclude(status=Paper.Status.EXCLUDED).values_list("pk", flat=True))
    for pid in export.withdrawn:
        if edition.venue and edition.year and visible.intersection(edition.paper_ids(pid, "")):
            text = f"#{pid} is now withdrawn. It stays in this survey until you exclude it."
            references.warnings.append(Problem(None, text))

    left_out = export.left_out.total()
    counts = report.counts(references, steps)
    if steps or left_out:
        lines.insert(0, _papers_line(counts, export))
    counts["records"] += left_out
    counts["skipped"] += left_out
    job.result = SubmissionsResult(**counts, left_out=dict(export.left_out), lines=lines)
    rows = json.dumps(report.details(references, steps))
    job.output.save(f"{uuid4().hex}.json", ContentFile(rows.encode()), save=False)


def _papers_line(counts: ReferencesResult, export: Export) -> str:
    line = f"{plural(counts['added'], 'paper')} added, {counts['duplicates']:,} already here"
    line += f", of which {counts['updated']:,} updated." if counts["updated"] else "."
    skipped = [f"{count:,} {reason}" for reason, count in sorted(export.left_out.items())]
    if export.references.skipped:
        skipped.append(f"{len(export.references.skipped):,} faulty")
    return f"{line} Skipped: {listing(skipped)}." if skipped else line


def _store_papers(job: Job, export: Export, edition: _Edition) -> list[Step]:
    """The importer's conflicted papers are left as they are, whatever their titles have become."""
    member, hidden = job.member, access.conflicted_ids(job.member)
    records, steps = [], []
    for record in export.references.records:
        known = edition.known.get(record.submission_id, [])
        if any(each.pk in hidden for each in known):
            steps.append(Step(record, None))
        elif known and known[0].decision.endswith(f"({record.decision})"):  # data.csv lacks the side that JSON gave
            records.append(replace(record, decision=known[0].decision))
        else:
            records.append(record)
    visible = replace(export.references, records=records)
    steps += importing.store(member, visible, job.params["file_name"], year=edition.year, venue=edition.venue)
    if unseen := [f"#{step.record.submission_id}" for step in steps if step.target is None]:
        text = f"Left as they are, because you have a conflict: {listing(unseen)}. Another chair can import them."
        export.references.warnings.append(Problem(None, text))
    decided = [step.target.paper_id for step in steps if step.target and "decision" in step.changes]
    decision = Subquery(Paper.objects.filter(pk=OuterRef("follows")).values("decision"))
    Paper.objects.filter(follows__in=decided).update(decision=decision, version=F("version") + 1)
    return steps


def _store_committee(member: Membership, export: Export) -> list[str]:
    """Adds the committee without inviting it. Members whom somebody has invited or edited stay as they are."""
    if not export.people:
        return []
    members = team_actions.add_members(member, [Person(person.name, person.email) for person in export.people])
    untouched = Membership.objects.team().filter(
        survey_id=member.survey_id, user=None, invitations=None, takes_reviews=False, version=1
    )
    fresh = set(untouched.values_list("pk", flat=True))
    events, chairs = [], 0
    for person in {person.email: person for person in export.people}.values():
        if (found := members[person.email][0]).pk in fresh:
            role = Membership.Role.CHAIR if person.is_chair else Membership.Role.REVIEWER
            changes = {"name": person.name or found.name, "role": role, "takes_reviews": not person.is_chair}
            Membership.objects.filter(pk=found.pk).update(**changes, version=F("version") + 1)
            events.append(event(member, Event.Kind.ROLE_CHANGED, f"imported {{subject}} as {role}", subject=found))
            chairs += person.is_chair
    history.save_events(events)
    added = f"{plural(len(events) - chairs, 'reviewer')} and {plural(chairs, 'chair')} added"
    known = len({person.email for person in export.people}) - len(events)
    return [f"{added}, {known:,} already on the team. Nobody can sign in until you invite them on the team page."]


def _store_conflicts(member: Membership, export: Export, edition: _Edition) -> list[str]:
    """Records the conflicts, and counts them as the file has them: what is new could tell about a hidden paper."""
    if not export.conflicts:
        return []
    placed = [(each, edition.paper_ids(each.submission_id, each.title)) for each in export.conflicts]
    if not export.references.records:
        unknown = {each.submission_id: each.line for each, paper_ids in reversed(placed) if not paper_ids}
        if len(unknown) == len({each.submission_id for each in export.conflicts}):
            raise Refused("None of these papers is in the survey. Import the papers first, and check venue and year.")
        text = "#{} is not in this survey. If you add it later, import its conflicts again."
        export.references.warnings += [Problem(line, text.format(pid)) for pid, line in unknown.items()]
    placed = [(each, paper_ids) for each, paper_ids in placed if paper_ids]
    members = team_actions.add_members(member, [Person(each.person.name, each.person.email) for each, _ in placed])
    conflicts.record(
        member,
        [(person.pk, pk) for each, paper_ids in placed for pk in paper_ids for person in members[each.person.email]],
    )
    count = len({(each.submission_id, each.person.email) for each, _ in placed})
    return [f"{plural(count, 'conflict')} in force, also for people who join later."]
