"""What an import did or would do, for its page and for the command."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from surveyapp import access
from surveyapp.jobs.shapes import ReferencesResult
from surveyapp.models import Job, Membership, Paper, PaperImport, Repeat
from surveyapp.paper.record import Record, References
from surveyapp.planning.duplicates import likely_duplicates
from surveyapp.queries.papers.bulk_edits import DECIDED
from surveyapp.queries.papers.import_plan import COMPARED, Step, record_from
from surveyapp.queries.papers.listing import short_authors
from surveyapp.text import plural

KINDS = ("added", "duplicates", "skipped", "warnings")


def counts(references: References, steps: Sequence[Step]) -> ReferencesResult:
    added = sum(step.adds for step in steps)
    return {
        "format": references.format,
        "records": references.entries,
        "added": added,
        "duplicates": len(steps) - added,
        "skipped": len(references.skipped),
        "warnings": len(references.warnings),
        "updated": len({id(step.target) for step in steps if _updates_stored_paper(step)}),
    }


def details(references: References, steps: Sequence[Step]) -> dict[str, list[dict[str, Any]]]:
    """The rows behind each count."""
    return {
        "added": [
            _added_row(written, step) for written, step in zip(references.records, steps, strict=True) if step.adds
        ],
        "duplicates": [_row(step) | {"message": _why_duplicate(step)} for step in steps if not step.adds],
        "skipped": [asdict(problem) for problem in references.skipped],
        "warnings": [asdict(problem) for problem in references.warnings],
    }


def likely_count(member: Membership, steps: Sequence[Step]) -> int:
    """How many likely duplicates the new papers would bring."""
    stored = access.papers(member).filter(follows=None, merged_into=None).values(*COMPARED)
    old = [record_from(row) for row in stored]
    new = [step.target.record for step in steps if step.adds and step.target]
    return sum(pair.second >= len(old) for pair in likely_duplicates(old + new)) if new else 0


def stored_details(job: Job) -> dict[str, list[dict[str, Any]]]:
    """Empty once the job's files have expired."""
    if not job.output:
        return {}
    with job.output.open("rb") as file:
        return dict(json.load(file))


def summary(job: Job) -> dict[str, Any]:
    """The counts of a finished import, and all its problems in the order of the file."""
    rows = stored_details(job)
    problems = [row | {"skipped": kind == "skipped"} for kind in ("skipped", "warnings") for row in rows.get(kind, [])]
    return {**job.result, "problems": sorted(problems, key=lambda problem: problem["line"] or 0)}


def past_imports(member: Membership) -> list[dict[str, Any]]:
    """Newest first, counted over the papers that the member may see."""
    papers = access.papers(member)
    added = dict(papers.values_list("paper_import").annotate(Count("pk")))
    repeats = dict(Repeat.objects.filter(paper__in=papers).values_list("paper_import").annotate(Count("pk")))
    judged = set(access.with_verdicts(papers).values_list("paper_import", flat=True).distinct())
    undoing = _deleted_by_undoing(papers)
    imports = PaperImport.objects.filter(member__survey=member.survey).select_related("member").order_by("-pk")
    return [
        {
            "row": row,
            "added": added.get(row.pk, 0),
            "duplicates": repeats.get(row.pk, 0),
            "judged": row.pk in judged,
            "question": _undo_question(row, *undoing.get(row.pk, (0, 0, 0))),
        }
        for row in imports
    ]


def _deleted_by_undoing(papers: QuerySet[Paper]) -> dict[int, list[int]]:
    """For each import, the papers that no other file held, and what goes with them."""
    shared = Repeat.objects.filter(paper=OuterRef("pk")).exclude(paper_import=OuterRef("paper_import"))
    others = Paper.objects.filter(merged_into=OuterRef("pk")).exclude(paper_import=OuterRef("paper_import"))
    lost = Q(has_heir=False)
    counts = (
        papers.filter(~Exists(shared))
        .exclude(paper_import=None)
        .alias(has_heir=Exists(others))
        .values_list("paper_import")
        .annotate(
            papers=Count("pk"),
            pdfs=Count("document", filter=lost) + Count("follow_up__document", filter=lost),
            decisions=Count("pk", filter=lost & DECIDED & Q(merged_into=None)),
        )
    )
    return {pk: numbers for pk, *numbers in counts}


def _undo_question(row: PaperImport, papers: int, pdfs: int, decisions: int) -> str:
    return (
        f"Take back what “{row.file_name}” filled in, and delete the {plural(papers, 'paper')} that only it brought, "
        f"with {plural(pdfs, 'PDF')}, {plural(decisions, 'decision')} to include or exclude, and their assignments?"
    )


def _updates_stored_paper(step: Step) -> bool:
    return bool(step.target and not step.target.is_new and (step.changes or step.added_tags))


def _row(step: Step) -> dict[str, Any]:
    record = step.record
    authors = short_authors(record.authors)
    return {"line": record.line, "title": record.title, "authors": authors, "year": record.year, "venue": record.venue}


def _added_row(written: Record, step: Step) -> dict[str, Any]:
    if written.venue in ("", step.record.venue):
        return _row(step)
    return _row(step) | {"venue": f"{step.record.venue}, merged from “{written.venue}”"}


def _why_duplicate(step: Step) -> str:
    if step.target is None:
        return "You have a conflict on a paper with this title, so this record is left out."
    known = step.target.record
    if step.target.is_new:
        where = f"line {known.line}" if known.line != step.record.line else "an earlier record"
    else:
        where = "a paper in the survey"
    text = f"Same as {where}." if known.title == step.record.title else f"Same as {where}, “{known.title}”."
    brings = [name.replace("_", " ").replace("doi", "DOI") for name in step.changes]
    if step.added_tags:
        brings.append("tags")
    return f"{text} It brings its {', '.join(brings)}." if brings else text
