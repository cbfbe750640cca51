"""Undoing an import of papers, so that what the other files and the team gave is left."""

from collections import defaultdict
from typing import Any

from django.db import transaction
from django.db.models import F, Q

from surveyapp import access
from surveyapp.actions.history import event
from surveyapp.actions.papers import editing
from surveyapp.db import bulk
from surveyapp.db.locks import lock_papers, lock_survey
from surveyapp.errors import Refused
from surveyapp.imports.references.provenance import first_record, given_by
from surveyapp.models import Event, FirstRecord, Membership, Paper, PaperImport, Repeat, Tag, VenueSpelling
from surveyapp.paper.matching import title_key
from surveyapp.queries.papers.import_plan import DESCRIPTION, record_from

_EMPTY: dict[str, Any] = {"year": None, "authors": []}  # the other fields are texts


@transaction.atomic
def undo(member: Membership, paper_import_id: int) -> int:
    """Delete the papers that only this import brought, and take back what it gave others. Returns how many went."""
    lock_survey(member)
    source = access.one_or_404(PaperImport.objects.filter(member__survey=member.survey), pk=paper_import_id)
    hidden = access.conflicted_ids(member)
    if source.papers.filter(pk__in=hidden).exists() or source.repeats.filter(paper__in=hidden).exists():
        raise Refused("You have a conflict on a paper of this import. Ask another chair to undo it.")
    shared = Repeat.objects.filter(paper__paper_import=source).exclude(paper_import=source)
    filled_in = source.repeats.exclude(changes={}, added_tags=[])
    staying = Paper.objects.filter(Q(pk__in=shared.values("paper")) | Q(pk__in=filled_in.values("paper")))
    lock_papers(staying)
    spellings = dict(VenueSpelling.objects.filter(survey=member.survey).values_list("spelling", "venue"))
    for batch in bulk.batches(list(staying.values_list("pk", flat=True))):
        _withdraw_from(batch, source, spellings)
    deleted = editing.delete_unjudged(member, source.papers.all())
    source.delete()
    event(member, Event.Kind.IMPORT_UNDONE, f"undid the import of “{source.file_name}”: {deleted:,} deleted").save()
    return deleted


def _withdraw_from(paper_ids: list[int], source: PaperImport, spellings: dict[str, str]) -> None:
    """A paper that another file also held stays, as that import's."""
    repeats: defaultdict[int, list[Repeat]] = defaultdict(list)
    for repeat in Repeat.objects.filter(paper__in=paper_ids).order_by("pk"):
        repeats[repeat.paper_id].append(repeat)
    firsts = FirstRecord.objects.filter(paper__in=paper_ids)
    first_given = dict(firsts.values_list("paper", "given"))
    heirs: defaultdict[int, list[Repeat]] = defaultdict(list)
    for paper in Paper.objects.filter(pk__in=paper_ids):
        others = [repeat for repeat in repeats[paper.pk] if repeat.paper_import_id != source.pk]
        for repeat in reversed(repeats[paper.pk]):
            if repeat.paper_import_id == source.pk:
                later = [other for other in others if other.pk > repeat.pk]
                _take_back(paper, repeat.changes, repeat.added_tags, later, spellings)
        if paper.paper_import_id == source.pk and others:
            heirs[others[0].paper_import_id].append(others[0])
            if others[0].given:  # release 1.0.0 did not keep it
                given = first_given.get(paper.pk) or _unedited(paper)
                changes = {name: [_EMPTY.get(name, ""), given[name]] for name in DESCRIPTION if name in given}
                _take_back(paper, changes, given.get("tags", []), others, spellings)
    gone = {heir.pk for inherited in heirs.values() for heir in inherited}
    remaining = [r for rows in repeats.values() for r in rows if r.paper_import_id != source.pk and r.pk not in gone]
    Repeat.objects.bulk_update(remaining, ["changes", "added_tags"], bulk.BATCH)
    for import_id, inherited in heirs.items():
        papers = [heir.paper_id for heir in inherited]
        Paper.objects.filter(pk__in=papers).update(paper_import=import_id)
        Repeat.objects.filter(pk__in=[heir.pk for heir in inherited]).delete()
        firsts.filter(paper__in=papers).delete()
        FirstRecord.objects.bulk_create(first_record(heir.paper_id, heir.given) for heir in inherited if heir.given)


def _unedited(paper: Paper) -> dict[str, Any]:
    """What a paper from release 1.0.0 came with, if that can still be told."""
    return first_record(paper.pk, given_by(record_from(vars(paper)))).given if paper.version == 1 else {}


def _take_back(
    paper: Paper, changes: dict[str, list[Any]], tags: list[str], later: list[Repeat], spellings: dict[str, str]
) -> None:
    """Each value goes to what the later records would have made it. One that somebody has edited since stays."""

    def spelt(name: str, value: Any) -> Any:
        return spellings.get(value, value) if name == "venue" else value

    restored = {}
    for name, (before, after) in changes.items():
        value, now = _replayed(name, before, after, later), getattr(paper, name)
        if now in (after, spelt(name, after)) and now != spelt(name, value):
            restored[name] = spelt(name, value)
            if name == "venue":
                restored["written_venue"] = value
    if "title" in restored:
        restored["title_key"] = title_key(restored["title"])
    dropped = []
    for tag in tags:
        if giver := next((repeat for repeat in later if tag in repeat.given.get("tags", ())), None):
            giver.added_tags.append(tag)
        else:
            dropped.append(tag)
    if restored or dropped:
        vars(paper).update(restored)
        Paper.objects.filter(pk=paper.pk).update(**restored, version=F("version") + 1)
        Tag.objects.filter(paper=paper, name__in=dropped).delete()
    if "decision" in restored:
        editing.pass_decisions_on([paper.pk])


def _replayed(name: str, before: Any, after: Any, later: list[Repeat]) -> Any:
    """The value without the withdrawn one. The record that now supplies it notes so, for its own undoing."""
    for repeat in later:
        if name in repeat.changes:
            if repeat.changes[name][0] == after:
                repeat.changes[name] = [before, repeat.changes[name][1]]
            break
        if (given := repeat.given.get(name)) and (not before or given == after):
            repeat.changes[name] = [before, given]
            return given
    return before
