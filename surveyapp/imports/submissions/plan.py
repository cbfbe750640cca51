"""What importing a HotCRP export would do. Planning writes nothing, and leaves the export as it was."""

from dataclasses import dataclass, field, replace

from surveyapp.errors import Problem, Refused
from surveyapp.formats.hotcrp import LIST_FORMAT, Conflict, Export
from surveyapp.imports.submissions.editions import Edition, Known
from surveyapp.models import Membership, Paper
from surveyapp.paper.record import Record, References
from surveyapp.queries.papers import import_plan
from surveyapp.queries.papers.import_plan import Step
from surveyapp.text import listing


@dataclass
class Plan:
    export: Export
    edition: Edition
    records: list[Record] = field(default_factory=list)  # to be stored
    unseen: list[Step] = field(default_factory=list)  # for the other records, whose papers are hidden from the importer
    steps: list[Step] = field(default_factory=list)  # for both
    merged: dict[str, str] = field(default_factory=dict)  # submission id -> the one that it was merged into
    guarded: dict[str, set[int]] = field(default_factory=dict)  # submission id -> stored papers that its conflicts bind
    twins: list[Known] = field(default_factory=list)  # of other editions, whose conflicts the new papers take over
    warnings: list[Problem] = field(default_factory=list)

    @property
    def stored(self) -> dict[str, int]:
        """The paper of each of the file's submissions that the survey already holds."""
        ids = (step.record.submission_id for step in self.steps)
        known = {pid: found[0].pk for pid in ids if (found := self.edition.submissions(pid))}
        return known | {s.record.submission_id: s.target.paper_id for s in self.steps if s.target and s.target.paper_id}


def plan(member: Membership, export: Export, venue: str, year: int | None, *, new_edition: bool = False) -> Plan:
    """Refuses a file that does not fit the edition. `new_edition` answers `WhichEdition`."""
    edition, records = Edition(member, venue, year), export.references.records
    named = [*export.conflicts, *export.authors]
    titles = {each.submission_id: each.title for each in named} | {each.submission_id: each.title for each in records}
    if records and not edition.is_named:
        raise Refused("HotCRP’s files do not name their edition, and ids repeat. Give both the venue and the year.")
    if edition.is_named:
        edition.refuse_strangers(titles)
        if not new_edition:
            edition.ask_about_twins(titles)
    planned = Plan(export, edition, guarded={pid: edition.papers_to_guard(pid, title) for pid, title in titles.items()})
    if records:
        visible, planned.unseen = _visible_and_unseen(edition, export.references)
        ids = (record.submission_id for record in visible)
        planned.merged = {pid: successor for pid in ids if (successor := edition.successor(pid))}
        planned.records = [record for record in visible if record.submission_id not in planned.merged]
        planned.steps = planned.unseen + import_plan.plan(member, planned.records, edition.year, edition.venue)
        planned.twins = edition.twins(titles)
        planned.warnings += _about_hidden_papers(planned.steps) + _about_merged_papers(planned.merged)
    elif named:
        planned.warnings += _about_missing_papers(named, planned.guarded)
    planned.warnings += _about_withdrawn_papers(edition, export.withdrawn)
    return planned


def _visible_and_unseen(edition: Edition, references: References) -> tuple[list[Record], list[Step]]:
    """The importer's conflicted papers are left as they are, whatever their titles have become."""
    visible, unseen = [], []
    for record in references.records:
        known = edition.submissions(record.submission_id)
        if any(each.pk in edition.hidden for each in known):
            unseen.append(Step(record, None))
        elif references.format == LIST_FORMAT and known and known[0].decision.endswith(f"({record.decision})"):
            visible.append(replace(record, decision=known[0].decision))  # data.csv lacks the side that JSON gave
        else:
            visible.append(record)
    return visible, unseen


def _about_hidden_papers(steps: list[Step]) -> list[Problem]:
    unseen = [f"#{step.record.submission_id}" for step in steps if step.target is None]
    text = f"Left as they are, because you have a conflict: {listing(unseen)}. Another chair can import them."
    return [Problem(None, text)] if unseen else []


def _about_merged_papers(merged: dict[str, str]) -> list[Problem]:
    text = "#{0} was merged into #{1}, so it brings only its conflicts. The paper has the decision and PDF of #{1}."
    return [Problem(None, text.format(pid, successor)) for pid, successor in merged.items()]


def _about_missing_papers(named: list[Conflict], guarded: dict[str, set[int]]) -> list[Problem]:
    if not any(guarded.values()):
        raise Refused("None of these papers is in the survey. Import the papers first, and check venue and year.")
    lines = {each.submission_id: each.line for each in reversed(named) if not guarded[each.submission_id]}
    text = "#{} is not in this survey. If you add it later, import its conflicts again."
    return [Problem(line, text.format(pid)) for pid, line in lines.items()]


def _about_withdrawn_papers(edition: Edition, withdrawn: list[str]) -> list[Problem]:
    own = [pid for pid in withdrawn if edition.is_named and not edition.successor(pid)]
    ids = {each.pk: pid for pid in own for each in edition.submissions(pid)}
    staying = Paper.objects.filter(pk__in=ids.keys() - edition.hidden).exclude(status=Paper.Status.EXCLUDED)
    text = "#{} is now withdrawn. It stays in this survey until you exclude it."
    return [Problem(None, text.format(ids[pk])) for pk in staying.order_by("pk").values_list("pk", flat=True)]
