"""What every reader needs first: the size limits, bytes as text, and ZIP files that are safe to unpack."""

import codecs
import io
import re
import zipfile
import zlib
from typing import IO

from surveyapp.errors import BadFile

MB = 1024 * 1024
MAX_BYTES = 100 * MB
MAX_RECORDS = 100_000
MAX_UNPACKED_BYTES = 500 * MB
MAX_ZIP_ENTRIES = 20_000

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"%PDF-": "a PDF",
    b"PK\x03\x04": "a ZIP file or an office document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected office document",
    b"\x1f\x8b": "a compressed file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
}
_SAMPLE = 65_536
# Python reads a byte that is not UTF-8 as a lone surrogate; this gives its meaning in Windows-1252.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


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
    check_size(len(data))
    for start, kind in _NOT_TEXT.items():
        if data.startswith(start):
            raise BadFile(f"The file is {kind}, not text.")
    text = _decode_wide(data, encoding) if (encoding := _wide_encoding(data)) else _decode_narrow(data)
    sample = text[:_SAMPLE]
    if len(re.findall(r"[\x00-\x08\x0e-\x1f]", sample)) > max(8, len(sample) // 20):
        raise BadFile("The file holds binary data, not text.")
    # Files that were joined end to end have marks in the middle too.
    return re.sub(r"\r{1,2}\n|\r", "\n", text).replace("\ufeff", "").replace("\0", "")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero in every second byte.
    even, odd = data[0:_SAMPLE:2], data[1:_SAMPLE:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "utf-16-le"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "utf-16-be"
    return None


def _decode_wide(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise BadFile(
            f"The file starts as {encoding.upper()} but is damaged at byte {error.start:,}. Save it again as UTF-8."
        ) from None


def _decode_narrow(data: bytes) -> str:
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        text = data.decode("utf-8", "surrogateescape")
    stray = len(text) - len(data.decode("utf-8", "ignore"))
    not_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if not_ascii - stray >= stray or data.startswith(codecs.BOM_UTF8):
        return text.translate(_STRAY_BYTES)  # UTF-8 with pieces pasted from a Windows file
    # Western languages have few accents in a row; Cyrillic, Greek or Chinese code pages have little else.
    high = len(data) - len(data.decode("ascii", "ignore"))
    if sum(run.end() - run.start() for run in re.finditer(rb"[\xa1-\xff]{4,}", data)) > high / 2:
        raise BadFile("The file is not in UTF-8, UTF-16 or Windows-1252. Save it again as UTF-8.")
    return data.decode("cp1252", "replace")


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
