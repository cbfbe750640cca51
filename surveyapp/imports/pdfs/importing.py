"""Many PDFs at once: a job attaches those that match for certain, and a second one those that a chair has chosen."""

import hashlib
import tempfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from surveyapp import access
from surveyapp.actions.papers import documents
from surveyapp.db.locks import lock_survey, require_open
from surveyapp.errors import BadFile, Refused
from surveyapp.formats.files import MB, is_zip, open_zip, read_entry
from surveyapp.jobs import rows as jobs
from surveyapp.jobs.shapes import PdfChoiceParams, PdfFile, PdfsResult
from surveyapp.models import Document, Job, Membership
from surveyapp.paper.record import Record
from surveyapp.pdf import layout, reader
from surveyapp.planning.pdf_matching import Matcher
from surveyapp.text import tidy

MATCH, ATTACH = "pdfs-match", "pdfs-attach"
MAX_BYTES = 4000 * MB  # of one upload, packed and unpacked


def start(member: Membership, uploads: Sequence["File[Any]"]) -> Job:
    """Each upload is a PDF, or a ZIP file of them."""
    access.require_chair(member)
    require_open(member.survey)
    if not uploads:
        raise Refused("Choose PDFs, or a ZIP file of them.")
    if sum(upload.size for upload in uploads) > MAX_BYTES:
        raise BadFile(f"One upload may have {MAX_BYTES // MB:,} MB. Upload the files in several parts.")
    with tempfile.TemporaryFile() as packed:
        _pack(uploads, packed)
        return jobs.start(member, MATCH, upload=File(packed, name="pdfs.zip"))


@transaction.atomic
def choose(member: Membership, job_id: int, choices: Mapping[int, int]) -> Job:
    """Attach doubtful files of a finished upload. `choices` gives a paper's id for a file's number."""
    lock_survey(member)
    matched = access.one_or_404(access.jobs(member), pk=job_id, kind=MATCH, state=Job.State.DONE)
    doubtful = {row["number"] for row in matched.result["files"] if row["outcome"] == "doubtful"}
    if not choices or not doubtful.issuperset(choices):
        raise Refused("Choose a paper for at least one of the doubtful files.")
    if len(set(choices.values())) < len(choices):
        raise Refused("Two files are chosen for the same paper. A paper has one PDF.")
    for paper_id in choices.values():
        access.paper_or_404(member, paper_id)
    return jobs.start(member, ATTACH, PdfChoiceParams(upload=matched.pk, choices=list(choices.items())))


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
                files.append(_match(job.member, matcher, _file(archive, entry), number))
            except BadFile as error:
                files.append(PdfFile(number=number, name=name, outcome="unreadable", reason=str(error)))
    with jobs.finishing(job):
        job.result = PdfsResult(files=files)


def run_attach(job: Job) -> None:
    access.require_chair(job.member)
    params: PdfChoiceParams = job.params
    matched, choices = Job.objects.get(pk=params["upload"]), dict(params["choices"])
    with _opened(matched) as archive:
        for done, (number, paper_id) in enumerate(choices.items()):
            jobs.progress(job, 100 * done // len(choices), "Attaching")
            _attach(job.member, paper_id, _file(archive, archive.infolist()[number]))
    with jobs.finishing(job):
        matched = Job.objects.select_for_update().get(pk=matched.pk)
        for number, paper_id in choices.items():
            matched.result["files"][number] |= {"outcome": "attached", "paper": paper_id, "reason": "your choice"}
        matched.save(update_fields=["result"])


def _pack(uploads: Sequence["File[Any]"], target: IO[bytes]) -> None:
    """One flat ZIP file, in which each name follows a number, since names repeat."""
    with zipfile.ZipFile(target, "w") as packed:
        for number, (name, data) in enumerate(file for upload in uploads for file in _unpacked(upload)):
            packed.writestr(f"{number}/{tidy(PurePosixPath(name).name)[-250:]}", data)
            if target.tell() > MAX_BYTES:
                raise BadFile(f"The files unpack to more than {MAX_BYTES // MB:,} MB. Upload them in several parts.")
        if not packed.infolist():
            raise BadFile("The ZIP file holds no PDF.")


def _unpacked(upload: "File[Any]") -> Iterator[tuple[str, bytes]]:
    upload.seek(0)
    zipped = is_zip(upload.read(4)) and not (upload.name or "").lower().endswith((".docx", ".pptx", ".xlsx", ".odt"))
    upload.seek(0)
    if not zipped:
        yield upload.name or "paper.pdf", upload.read(reader.MAX_BYTES + 1)  # enough for the reader to refuse it
        return
    with open_zip(upload, MAX_BYTES) as archive:
        for entry in archive.infolist():
            name = entry.filename.replace("\\", "/")
            if name.lower().endswith(".pdf") and not PurePosixPath(name).name.startswith("._"):  # macOS adds those
                yield name, read_entry(archive, entry)


@contextmanager
def _opened(job: Job) -> Iterator[zipfile.ZipFile]:
    if not job.upload:
        raise Refused("The uploaded files have expired. Upload them again.")
    with job.upload.open("rb") as file, zipfile.ZipFile(file) as archive:
        yield archive


def _file(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> "ContentFile[bytes]":
    return ContentFile(archive.read(entry), name=entry.filename.partition("/")[2] or "paper.pdf")


def _match(member: Membership, matcher: Matcher, file: "ContentFile[bytes]", number: int) -> PdfFile:
    data = file.read()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "upload.pdf"
        path.write_bytes(data)
        reader.inspect(path)
        first_page = layout.text_of(reader.page_lines(path, 1))
    match = matcher.match(str(file.name), first_page)
    row = PdfFile(number=number, name=str(file.name), outcome="doubtful", reason=match.reason)
    opening = tidy(first_page)[:160]
    if match.paper_id is None:
        return row | {"opening": opening, "suggestions": list(match.suggestions)}
    if Document.objects.filter(paper=match.paper_id).exclude(sha256=hashlib.sha256(data).hexdigest()).exists():
        return row | {
            "opening": opening,
            "reason": "Its paper already has another PDF.",
            "suggestions": [match.paper_id],
        }
    _attach(member, match.paper_id, file)
    return row | {"outcome": "attached", "paper": match.paper_id}


def _attach(member: Membership, paper_id: int, file: "File[Any]") -> None:
    documents.attach(member, access.paper_or_404(member, paper_id), file)
