"""What a HotCRP import did or would do, kept with its job."""

import json
from dataclasses import replace
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile

from surveyapp.formats.hotcrp import Export
from surveyapp.imports.references import report
from surveyapp.imports.submissions.plan import Plan
from surveyapp.imports.submissions.store import Stored
from surveyapp.jobs.shapes import ReferencesResult, SubmissionsResult
from surveyapp.models import Job
from surveyapp.text import listing, plural


def keep(job: Job, planned: Plan, stored: Stored, changes: list[dict[str, Any]]) -> None:
    """Sets the job's result and output, for its transaction to save."""
    export, lines = planned.export, stored.lines
    references = replace(export.references, warnings=export.references.warnings + planned.warnings)
    left_out = export.left_out.total()
    counts = report.counts(references, stored.steps)
    if stored.steps or left_out or (references.skipped and not lines):
        lines = [_papers_line(counts, export), *lines]
    if stored.steps and planned.edition.venue != job.params["venue"]:
        lines = [*lines, f"The venue is spelt “{planned.edition.venue}”, as it already is in this survey."]
    counts["records"] += left_out
    counts["skipped"] += left_out
    job.result = job.result | SubmissionsResult(**counts, left_out=dict(export.left_out), lines=lines)
    rows = json.dumps(report.details(references, stored.steps) | {"changes": changes})
    job.output.save(f"{uuid4().hex}.json", ContentFile(rows.encode()), save=False)


def problems(job: Job) -> list[dict[str, Any]]:
    """Those of the file or the site's list, and then those of the PDFs that a sync fetched."""
    fetching = job.result.get("pdfs", {}).get("warnings", [])
    return [*report.summary(job)["problems"], *({"line": None, "message": text, "skipped": False} for text in fetching)]


def _papers_line(counts: ReferencesResult, export: Export) -> str:
    line = f"{plural(counts['added'], 'paper')} added, {counts['duplicates']:,} already here"
    line += f", of which {counts['updated']:,} updated." if counts["updated"] else "."
    skipped = [f"{count:,} {reason}" for reason, count in sorted(export.left_out.items())]
    if export.references.skipped:
        skipped.append(f"{len(export.references.skipped):,} that cannot be used")
    return f"{line} Skipped: {listing(skipped)}." if skipped else line
