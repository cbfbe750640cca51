"""What every reader needs first: the size limits, bytes as text, and ZIP files that are safe to unpack."""

import io
import zipfile
import zlib
from typing import IO

from surveyapp.errors import BadFile

MB = 1024 * 1024
MAX_BYTES = 100 * MB
MAX_RECORDS = 100_000
MAX_UNPACKED_BYTES = 500 * MB
MAX_ZIP_ENTRIES = 20_000

# Latin-1 stands for Windows-1252 where a file has one of the five bytes that it lacks, as pasted UTF-8 has.
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16",
    "utf_16_be": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252",
    "latin_1": "Windows-1252",
}
# As charset-normalizer measures it. Pasted UTF-8 looks like noise until it is mended.
_MOST_NOISE, _MOST_NOISE_WHEN_MENDED = 2.0, 0.3
_UNREADABLE = "The file is damaged, binary, or not in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8."
_NOT_TEXT = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP file or an office document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected office document",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise BadFile(f"The file is larger than the limit of {limit // MB:,} MB. Split it and import each part.")


def check_records(count: int, limit: int = MAX_RECORDS) -> None:
    if count > limit:
        raise BadFile(f"The file has more than the limit of {limit:,} records. Split it and import each part.")


def read_limited(file: IO[bytes], limit: int = MAX_BYTES) -> bytes:
    """All of an open file, without ever holding more than the limit."""
    data = file.read(limit + 1)
    check_size(len(data), limit)
    return data


def decode(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with no byte-order mark or NUL, and lines that end in \\n."""
    return decode_with_encoding(data)[0]


def decode_with_encoding(data: bytes) -> tuple[str, str]:
    """The text as `decode` gives it, and the name of the encoding in which it was read."""
    import charset_normalizer
    from charset_normalizer.md import mess_ratio

    check_size(len(data))
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise BadFile(f"The file is {kind}, not text.")
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=list(_ENCODINGS), threshold=_MOST_NOISE, preemptive_behaviour=False
    )
    if not readings:
        raise BadFile(_UNREADABLE)
    reading = min(readings, key=lambda each: each.encoding != "utf_8")  # the best, but UTF-8 is never by chance
    text = str(reading)
    if not reading.encoding.startswith("utf"):
        import ftfy

        text = ftfy.fix_encoding(text)
        if mess_ratio(text[:65_536]) > _MOST_NOISE_WHEN_MENDED:
            raise BadFile(_UNREADABLE)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\ufeff", "").replace("\0", "")  # files joined end to end have marks in the middle too
    return text, _ENCODINGS[reading.encoding]


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(source: bytes | IO[bytes], max_unpacked: int = MAX_UNPACKED_BYTES) -> zipfile.ZipFile:
    """A ZIP file whose entries, read with `read_entry`, unpack to at most `max_unpacked` bytes in all."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        raise BadFile("The file is not a whole ZIP file or workbook. Save or download it again.") from None
    entries = archive.infolist()
    if len(entries) > MAX_ZIP_ENTRIES:
        raise BadFile(f"The ZIP file has more than the limit of {MAX_ZIP_ENTRIES:,} entries. Split it.")
    if sum(entry.file_size for entry in entries) > max_unpacked:
        raise BadFile(f"The file unpacks to more than the limit of {max_unpacked // MB:,} MB. Split it.")
    if any(entry.flag_bits & 1 for entry in entries):
        raise BadFile("The ZIP file is protected by a password. Pack it again without one.")
    # Python bounds what one read unpacks for these two methods only.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise BadFile("The ZIP file uses an unusual compression method. Pack it again as an ordinary ZIP file.")
    return archive


def read_entry(archive: zipfile.ZipFile, entry: str | zipfile.ZipInfo, limit: int = MAX_BYTES) -> bytes:
    """One entry. If it lies about its size, it is cut at that size and fails its checksum."""
    try:
        info = archive.getinfo(entry) if isinstance(entry, str) else entry
    except KeyError:
        raise BadFile(f"The ZIP file has no {entry}.") from None
    if info.file_size > limit:
        raise BadFile(f"{info.filename} unpacks to more than the limit of {limit // MB:,} MB.")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
        raise BadFile(f"{info.filename} in the ZIP file is damaged. Save or download the file again.") from None
