"""What importing some records would do. The preview shows this plan, and the import carries it out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from surveyapp import access
from surveyapp.models import FirstRecord, Membership, Paper, Tag, VenueSpelling
from surveyapp.paper.identifiers import lacks
from surveyapp.paper.matching import title_key
from surveyapp.paper.record import Record
from surveyapp.planning.duplicates import Index

COMPARED = ("title", "authors", "year", "venue", "volume", "pages", "doi", "submission_id")
DESCRIPTION = (*COMPARED, "url", "abstract", "decision")


@dataclass(slots=True)
class Target:
    """A paper that records end up in, as it will be afterwards. A new one has no `paper_id` until it is stored."""

    record: Record
    paper_id: int | None = None
    is_new: bool = False


@dataclass(slots=True)
class Step:
    """`target` is None for a record that has the title of a paper on which the member has a conflict."""

    record: Record
    target: Target | None
    adds: bool = False
    changes: dict[str, list[Any]] = field(default_factory=dict)  # field -> [before, after]
    added_tags: tuple[str, ...] = ()


def record_from(values: Mapping[str, Any], tags: Iterable[str] = ()) -> Record:
    """The values of a paper's fields, in the shape that the duplicate finder compares."""
    described = {name: values[name] for name in DESCRIPTION if name in values and name != "authors"}
    return Record(**described, authors=tuple(values.get("authors", ())), tags=tuple(tags))


def description_of(record: Record) -> dict[str, Any]:
    values = {name: getattr(record, name) for name in DESCRIPTION}
    return values | {"authors": list(record.authors), "title_key": title_key(record.title)}


def plan(member: Membership, records: Iterable[Record], year: int | None = None, venue: str = "") -> list[Step]:
    """One step for each record, in order. `year` and `venue` serve records that have none."""
    index = _stored_papers(member)
    spellings = dict(VenueSpelling.objects.filter(survey=member.survey).values_list("spelling", "venue"))
    # Only the title may decide this, or the answer would tell the member more about the paper.
    hidden = set(Paper.objects.filter(pk__in=access.conflicted_ids(member)).values_list("title_key", flat=True))
    steps = []
    for written in records:
        spelt = written.venue or venue
        record = replace(written, year=written.year or year, venue=spellings.get(spelt, spelt))
        if target := index.find(record):
            steps.append(_merge(index, record, target))
        elif hidden and title_key(record.title) in hidden:
            steps.append(Step(record, None))
        else:
            target = Target(record, is_new=True)
            index.add(record, target)
            steps.append(Step(record, target, adds=True))
    return steps


def _stored_papers(member: Membership) -> Index[Target]:
    papers = access.papers(member).filter(follows=None)
    tags: dict[int, list[str]] = {}
    for paper_id, name in Tag.objects.filter(paper__in=papers).values_list("paper", "name"):
        tags.setdefault(paper_id, []).append(name)
    rows = list(papers.order_by("pk").values("pk", "merged_into", *DESCRIPTION))
    targets = {row["pk"]: Target(record_from(row, tags.get(row["pk"], ())), row["pk"]) for row in rows}
    index = Index[Target]()
    for row in sorted(rows, key=lambda row: row["merged_into"] is not None):
        own = targets[row["pk"]]
        index.add(own.record, targets.get(row["merged_into"], own))
    # A file still finds its papers after somebody has corrected their year or venue.
    firsts = FirstRecord.objects.filter(paper__in=papers).values_list("paper", "paper__merged_into", "given")
    for paper_id, merged_into, given in firsts:
        if paper_id not in targets:
            continue  # added while a preview was reading
        own = targets[paper_id]
        year, venue = given.get("year", own.record.year), given.get("venue", own.record.venue)
        if (year, venue) != (own.record.year, own.record.venue):
            index.add(replace(own.record, year=year, venue=venue), targets.get(merged_into, own))
    return index


def _merge(index: Index[Target], record: Record, target: Target) -> Step:
    """A duplicate fills in what its paper lacks. Only a submission's decision replaces a value."""
    known = target.record
    changes = {
        name: [getattr(known, name), new]
        for name in DESCRIPTION
        if (new := getattr(record, name))
        and new != getattr(known, name)
        and (lacks(known, name) or (name == "decision" and record.submission_id))
    }
    added_tags = tuple(tag for tag in record.tags if tag not in known.tags)
    if changes or added_tags:
        values = {name: after for name, (_, after) in changes.items()}
        target.record = replace(known, tags=known.tags + added_tags, **values)
        index.replace(known, target.record, target)
    return Step(record, target, changes=changes, added_tags=added_tags)


def status_of_new_papers(member: Membership) -> Paper.Status:
    return Paper.Status.CANDIDATE if member.survey.screening else Paper.Status.INCLUDED
