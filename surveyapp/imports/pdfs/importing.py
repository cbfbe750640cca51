"""Many PDFs at once: a job attaches those that match for certain, and a second one those that a chair has chosen."""

import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.db.locks import lock_survey, require_open
from surveyapp.errors import BadFile, Refused, Stale
from surveyapp.formats.files import MB
from surveyapp.imports.pdfs.packing import MAX_BYTES, pack, require_usable
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import PdfChoiceParams, PdfFile, PdfsResult
from surveyapp.models import Document, Job, Membership
from surveyapp.paper.record import Record
from surveyapp.pdf.first_page import FirstPage
from surveyapp.planning.pdf_matching import Matcher

MATCH, ATTACH = "pdfs-match", "pdfs-attach"


def start(member: Membership, uploads: Sequence["File[Any]"]) -> Job:
    """Each upload is a PDF, or a ZIP file of them."""
    access.require_chair(member)
    require_open(member.survey)
    if not uploads:
        raise Refused("Choose PDFs, or a ZIP file of them.")
    if sum(upload.size for upload in uploads) > MAX_BYTES:
        raise BadFile(f"One upload may have {MAX_BYTES // MB:,} MB. Upload the files in several parts.")
    with tempfile.TemporaryFile() as packed:
        pack(uploads, packed)
        return jobs.start(member, MATCH, upload=File(packed, name="pdfs.zip"))


@transaction.atomic
def choose(
    member: Membership, job_id: int, choices: Mapping[int, int], *, replaces: Mapping[int, str] | None = None
) -> Job:
    """Attach doubtful files of a finished upload. `choices` gives a paper's id for a file's number.

    `replaces` gives, for a paper's id, the SHA-256 of the PDF that the chair saw on it. Any other PDF then stays.
    """
    lock_survey(member)
    matched = access.one_or_404(access.jobs(member), pk=job_id, kind=MATCH, state=Job.State.DONE)
    doubtful = {row["number"] for row in matched.result["files"] if row["outcome"] == "doubtful"}
    if not choices or not doubtful.issuperset(choices):
        raise Refused("Choose a paper for at least one of the doubtful files.")
    if len(set(choices.values())) < len(choices):
        raise Refused("Two files are chosen for the same paper. A paper has one PDF.")
    present = dict(Document.objects.filter(paper__in=list(choices.values())).values_list("paper", "sha256"))
    for paper_id in choices.values():
        seen = None if replaces is None else replaces.get(paper_id, "")
        documents.require_seen(access.paper_or_404(member, paper_id), present.get(paper_id, ""), seen)
    params = PdfChoiceParams(upload=matched.pk, choices=list(choices.items()), replaces=list(present.items()))
    return jobs.start(member, ATTACH, params)


def run_match(job: Job) -> None:
    """Each file is attached by itself, so that reviewers never wait for the whole upload. A repeat finds it there."""
    access.require_chair(job.member)
    papers = access.papers(job.member).filter(follows=None, merged_into=None)
    described = papers.values_list("pk", "title", "doi", "submission_id")
    matcher = Matcher({pk: Record(title, doi=doi, submission_id=number) for pk, title, doi, number in described})
    files = []
    with _opened(job) as archive:
        entries = archive.infolist()
        for number, entry in enumerate(entries):
            jobs.progress(job, 100 * number // len(entries), f"Reading file {number + 1:,} of {len(entries):,}")
            name = entry.filename.partition("/")[2]
            try:
                require_usable(entry)
                files.append(_match(job.member, matcher, _file(archive, entry), number))
            except BadFile as error:
                files.append(PdfFile(number=number, name=name, outcome="unreadable", reason=str(error)))
    with jobs.finishing(job):
        job.result = PdfsResult(files=files)


def run_attach(job: Job) -> None:
    access.require_chair(job.member)
    params: PdfChoiceParams = job.params
    matched, choices = Job.objects.get(pk=params["upload"]), dict(params["choices"])
    replaces = dict(params.get("replaces", []))
    results: dict[int, dict[str, Any]] = {}
    with _opened(matched) as archive:
        for done, (number, paper_id) in enumerate(choices.items()):
            jobs.progress(job, 100 * done // len(choices), "Attaching")
            if _attach(job.member, paper_id, _file(archive, archive.infolist()[number]), replaces.get(paper_id, "")):
                results[number] = {"outcome": "attached", "paper": paper_id, "reason": "your choice"}
            else:
                results[number] = {"reason": "Its paper got a newer PDF after you chose.", "suggestions": [paper_id]}
    with jobs.finishing(job):
        matched = Job.objects.select_for_update().get(pk=matched.pk)
        for number, result in results.items():
            matched.result["files"][number] |= result
        matched.save(update_fields=["result"])


@contextmanager
def _opened(job: Job) -> Iterator[zipfile.ZipFile]:
    if not job.upload:
        raise Refused("The uploaded files have expired. Upload them again.")
    with job.upload.open("rb") as file, zipfile.ZipFile(file) as archive:
        yield archive


def _file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> "ContentFile[bytes]":
    return ContentFile(archive.read(entry), name=entry.filename.partition("/")[2] or "paper.pdf")


def _match(member: Membership, matcher: Matcher, file: "ContentFile[bytes]", number: int) -> PdfFile:
    first_page = FirstPage.of(file.read())
    match = matcher.match(str(file.name), first_page.text, first_page.headline)
    row = PdfFile(number=number, name=str(file.name), outcome="doubtful", reason=match.reason)
    opening = first_page.opening
    if match.paper_id is None:
        return row | {"opening": opening, "suggestions": list(match.suggestions)}
    if not _attach(member, match.paper_id, file, replaces=""):
        return row | {
            "opening": opening,
            "reason": "Its paper already has another PDF.",
            "suggestions": [match.paper_id],
        }
    return row | {"outcome": "attached", "paper": match.paper_id}


def _attach(member: Membership, paper_id: int, file: "File[Any]", replaces: str) -> bool:
    """False if the paper has a PDF other than this file and the one that it replaces."""
    try:
        documents.attach(member, access.paper_or_404(member, paper_id), file, replaces=replaces)
    except Stale:
        return False
    return True
