"""An upload of PDFs and ZIP files as one flat ZIP file, which a job works through.

A file that is passed over is in it too, empty, with the reason as its comment.
"""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple

from django.core.files import File

from surveyapp.errors import BadFile, Problem
from surveyapp.formats.files import MB, is_zip, open_zip, read_entry
from surveyapp.pdf import reader
from surveyapp.text import tidy

MAX_BYTES = 4000 * MB  # of one upload, packed and unpacked
_OFFICE = (".docx", ".pptx", ".xlsx", ".odt")


class _Found(NamedTuple):
    name: str
    data: bytes = b""
    why_not: str = ""


def pack(uploads: Sequence["File[Any]"], target: IO[bytes]) -> None:
    """Each name follows a number, since names repeat."""
    passed_over = []
    with zipfile.ZipFile(target, "w") as packed:
        for number, found in enumerate(file for upload in uploads for file in _unpacked(upload)):
            name, why_not = tidy(PurePosixPath(found.name).name)[-250:], tidy(found.why_not)[-500:]
            entry = zipfile.ZipInfo(f"{number}/{name}")
            entry.comment = why_not.encode()
            packed.writestr(entry, found.data)
            if why_not:
                passed_over.append(Problem(None, f"{name}: {why_not}"))
            if target.tell() > MAX_BYTES:
                raise BadFile(f"The files unpack to more than {MAX_BYTES // MB:,} MB. Upload them in several parts.")
        if len(passed_over) == len(packed.infolist()):
            raise BadFile([Problem(None, "The ZIP file holds no PDF that can be read."), *passed_over])


def require_usable(entry: zipfile.ZipInfo) -> None:
    if entry.comment:
        raise BadFile(entry.comment.decode())


def _unpacked(upload: "File[Any]") -> Iterator[_Found]:
    name = upload.name or "paper.pdf"
    upload.seek(0)
    zipped = _is_archive(name, upload.read(4))
    upload.seek(0)
    if not zipped:
        yield _Found(name, upload.read(reader.MAX_BYTES + 1))  # enough for the reader to refuse it
        return
    try:
        archive = open_zip(upload, MAX_BYTES)
    except BadFile as error:
        yield _Found(name, why_not=str(error))
        return
    with archive:
        yield from (_entry(archive, entry) for entry in archive.infolist() if not entry.filename.endswith(("/", "\\")))


def _entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> _Found:
    name = entry.filename.replace("\\", "/")
    if PurePosixPath(name).name.startswith("._"):
        return _Found(name, why_not="macOS adds such a file beside each real one. It is not a PDF.")
    try:
        data = read_entry(archive, entry)
    except BadFile as error:
        return _Found(name, why_not=str(error))
    if _is_archive(name, data):
        return _Found(name, why_not="This is a ZIP file inside a ZIP file. Upload it by itself.")
    if name.lower().endswith(".pdf") or reader.starts_like_pdf(data):
        return _Found(name, data)
    return _Found(name, why_not="This file is not a PDF.")


def _is_archive(name: str, start: bytes) -> bool:
    return is_zip(start) and not name.lower().endswith(_OFFICE)
