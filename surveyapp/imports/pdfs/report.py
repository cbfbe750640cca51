"""What became of each file in an upload of PDFs."""

from typing import Any

from django.db.models import F, QuerySet

from surveyapp import access
from surveyapp.models import Job, Membership, Paper


def papers_without_pdf(member: Membership) -> QuerySet[Paper]:
    return access.papers(member).exclude(status=Paper.Status.EXCLUDED).filter(document=None).order_by("title_key", "pk")


def files(member: Membership, job: Job) -> dict[str, list[dict[str, Any]]]:
    """The files by outcome, with those of their papers that the member may see now."""
    rows = job.result.get("files", [])
    named = {pk for row in rows for pk in (row.get("paper"), *row.get("suggestions", ())) if pk}
    papers = access.papers(member).only("title", "year").annotate(pdf_sha256=F("document__sha256")).in_bulk(named)
    found: dict[str, list[dict[str, Any]]] = {"attached": [], "doubtful": [], "unreadable": []}
    for row in rows:
        suggestions = [papers[pk] for pk in row.get("suggestions", ()) if pk in papers]
        found[row["outcome"]].append(row | {"paper": papers.get(row.get("paper")), "suggestions": suggestions})
    return found
