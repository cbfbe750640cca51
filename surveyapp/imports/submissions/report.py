"""What a HotCRP import did or would do, kept with its job."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile

from surveyapp.imports.references import report
from surveyapp.imports.submissions.plan import Plan
from surveyapp.imports.submissions.store import Stored
from surveyapp.jobs.shapes import ReferencesResult, SubmissionsResult
from surveyapp.models import Job
from surveyapp.text import listing, plural


def keep(job: Job, planned: Plan, stored: Stored, changes: list[dict[str, Any]]) -> None:
    """Sets the job's result and output, for its transaction to save."""
    export, lines = planned.export, stored.lines
    records, warnings = [step.record for step in stored.steps], export.references.warnings + planned.warnings
    references = replace(export.references, records=records, warnings=warnings)
    reasons = export.left_out + Counter(merged=len(planned.merged))
    left_out = reasons.total()
    counts = report.counts(references, stored.steps)
    if stored.steps or left_out or (references.skipped and not lines):
        lines = [_papers_line(counts, reasons), *lines]
    if stored.steps and planned.edition.venue != job.params["venue"]:
        lines = [*lines, f"The venue is spelt “{planned.edition.venue}”, as it already is in this survey."]
    counts["records"] = export.references.entries + export.left_out.total()
    counts["skipped"] += left_out
    job.result = job.result | SubmissionsResult(**counts, left_out=dict(reasons), lines=lines)
    rows = json.dumps(report.details(references, stored.steps) | {"changes": changes})
    job.output.save(f"{uuid4().hex}.json", ContentFile(rows.encode()), save=False)


def problems(job: Job) -> list[dict[str, Any]]:
    """Those of the file or the site's list, and then those of the PDFs that a sync fetched."""
    fetching = job.result.get("pdfs", {}).get("warnings", [])
    return [*report.summary(job)["problems"], *({"line": None, "message": text, "skipped": False} for text in fetching)]


def _papers_line(counts: ReferencesResult, left_out: Counter[str]) -> str:
    line = f"{plural(counts['added'], 'paper')} added, {counts['duplicates']:,} already here"
    line += f", of which {counts['updated']:,} updated." if counts["updated"] else "."
    skipped = [f"{count:,} {reason}" for reason, count in sorted(left_out.items())]
    if counts["skipped"]:
        skipped.append(f"{counts['skipped']:,} that cannot be used")
    return f"{line} Skipped: {listing(skipped)}." if skipped else line
