"""What each file said of a paper, kept so that undoing one import leaves what the others gave."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from surveyapp.db import bulk
from surveyapp.models import FirstRecord, Paper
from surveyapp.paper.record import Record
from surveyapp.queries.papers.import_plan import DESCRIPTION, Step, description_of


def fingerprint(records: Iterable[Record], year: int | None = None, venue: str = "") -> str:
    """Of the records as written, so that merging venues does not make a file look new."""
    digest = hashlib.sha256()
    for record in records:
        digest.update(f"{record.title}\t{record.year or year}\t{record.venue or venue}\n".encode())
    return digest.hexdigest()


def given_by(record: Record) -> dict[str, Any]:
    """The values that a record has, and its tags."""
    described = description_of(record)
    return {name: described[name] for name in DESCRIPTION if described[name]} | {"tags": list(record.tags)}


def first_record(paper_id: int, given: dict[str, Any]) -> FirstRecord:
    return FirstRecord(paper_id=paper_id, given={name: value for name, value in given.items() if name != "abstract"})


def remember(written: Sequence[Record], steps: Sequence[Step], venue: str) -> None:
    """Once the steps are stored: what the new papers came with, and the spellings that a venue merge replaced."""
    firsts = []
    respelt: defaultdict[str, list[int]] = defaultdict(list)
    for record, step in zip(written, steps, strict=True):
        if not step.target or not (paper_id := step.target.paper_id):
            continue
        if step.adds:
            firsts.append(first_record(paper_id, given_by(step.target.record)))
        spelling = record.venue or venue
        if spelling != step.record.venue and (step.adds or "venue" in step.changes):
            respelt[spelling].append(paper_id)
    bulk.create(firsts)
    for spelling, paper_ids in respelt.items():
        for batch in bulk.batches(paper_ids):
            Paper.objects.filter(pk__in=batch).update(written_venue=spelling)
