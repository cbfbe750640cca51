"""Attaching a PDF to a paper."""

import hashlib
import tempfile
import uuid
from pathlib import Path, PurePath
from typing import Any

from django.core.files import File
from django.db import transaction

from surveyapp import access
from surveyapp.actions import evidence
from surveyapp.actions.history import event
from surveyapp.actions.papers.statuses import change_status
from surveyapp.db.locks import lock_paper
from surveyapp.errors import Forbidden, Stale
from surveyapp.models import Document, Event, Membership, Paper
from surveyapp.pdf import reader
from surveyapp.queries.papers.documents import forget
from surveyapp.text import storable


def attach(
    member: Membership,
    paper: Paper,
    upload: "File[Any]",
    *,
    replaces: str | None = None,
    source: str = "",
    preprint: bool | None = None,
) -> Document:
    """Anyone who may see a paper may give it a PDF; only a chair may replace one. The same file changes nothing.

    `replaces` is the SHA-256 of the PDF that the member saw, or empty if they saw none. Any other PDF then stays.
    `source` is the link that it was fetched from. A paper that could not be retrieved is included again.
    """
    access.paper_or_404(member, paper.pk)
    document = stored(upload)  # slow, so before the locks
    document.source, document.preprint = source, preprint
    try:
        attached = _attach(member, paper.pk, document, replaces)
    except BaseException:
        document.file.delete(save=False)
        raise
    if attached is not document:
        document.file.delete(save=False)
    return attached


def require_seen(paper: Paper, sha256: str, seen: str | None) -> None:
    """Refuses to replace a paper's PDF, which has this digest, if the member saw another or none."""
    if sha256 and seen not in (None, sha256):
        raise Stale(
            f"“{paper.title}” got a newer PDF in the meantime, which stays. Reload the page to see or replace it.",
            {"sha256": sha256},
        )


def stored(upload: "File[Any]") -> Document:
    """Checks a PDF and stores its file. The document has no paper yet, and is not saved. Raises BadFile."""
    reader.check_size(upload.size)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload.pdf"
        with path.open("wb") as copy:
            copy.writelines(upload.chunks())
        sizes = [list(size) for size in reader.inspect(path).sizes]
        name = storable(PurePath(upload.name or "paper.pdf").name)
        with path.open("rb") as copy:
            sha256 = hashlib.file_digest(copy, "sha256").hexdigest()
            document = Document(name=name, sha256=sha256, size=upload.size, page_sizes=sizes)
            copy.seek(0)
            # Storages differ in what they do with a name that is taken, and two papers may have the same PDF.
            document.file.save(f"{uuid.uuid4().hex}.pdf", File(copy), save=False)
    return document


def discard_file(document: Document) -> None:
    """Once the transaction commits, removes the file of a deleted document and the pages made from it."""

    def remove() -> None:
        document.file.delete(save=False)
        forget(document)

    transaction.on_commit(remove, robust=True)


@transaction.atomic
def _attach(member: Membership, paper_id: int, document: Document, replaces: str | None) -> Document:
    paper = lock_paper(member, paper_id, chair=False)
    old = Document.objects.filter(paper=paper).first()
    if old:
        if old.sha256 == document.sha256 and old.file.storage.exists(str(old.file.name)):
            return old
        if not member.is_chair:
            raise Forbidden("This paper already has a PDF: reload the page to see it. Only a chair can replace it.")
        require_seen(paper, old.sha256, replaces)
        old.delete()
        discard_file(old)
    document.paper, document.by_hand = paper, not document.source
    document.save()
    text = "replaced the PDF" if old else "attached a PDF"
    if document.source:
        text = "fetched a preprint’s PDF" if document.preprint else "fetched a PDF"
    event(member, Event.Kind.PDF_ATTACHED, text, paper_id=paper.pk, audience=Event.Audience.PAPER).save()
    if paper.not_retrieved:
        change_status(member, Paper.objects.filter(pk=paper.pk), Paper.Status.INCLUDED)
    evidence.queue(member.survey_id)
    return document
