"""A confirmed import or sync does what its preview showed, or stores nothing and becomes a new preview."""

import hashlib
import json
from typing import Any

from surveyapp.imports.submissions.attachments import Pdfs, version_name
from surveyapp.jobs.shapes import Shown
from surveyapp.models import Job


class Outdated(Exception):
    """Takes back the transaction of an import that did something else than its preview showed."""


def described(lines: list[str], rows: list[dict[str, Any]], pdfs: Pdfs) -> Shown:
    """The PDFs stand apart, since a preview cannot know which of them will open. `rows` must leave them out."""
    about_pdfs = pdfs.lines()
    said = json.dumps([[line for line in lines if line not in about_pdfs], rows])
    return Shown(digest=hashlib.sha256(said.encode()).hexdigest(), pdfs=[version_name(each) for each in pdfs.taken])


def require_same(shown: Shown, done: Shown, pdfs: Pdfs) -> None:
    other_pdfs = set(shown["pdfs"]) ^ set(done["pdfs"])
    if shown["digest"] != done["digest"] or other_pdfs - pdfs.damaged:
        raise Outdated


def shown_by(asked: Job) -> Shown | None:
    """What the answer to this job is held to. A question about the edition passes on the preview before it."""
    shown: Shown | None = asked.result.get("shown") or asked.params.get("shown")
    return shown
