import io
import zipfile

import pytest

from surveyapp.errors import BadFile
from surveyapp.formats.files import MAX_BYTES, decode, open_zip, read_entry, read_limited

TEXT = "title,year\n“Naïve” caches – Martínez,2015\n"


def zipped(content, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        archive.writestr("a.txt", content)
    return out.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_every_encoding_and_line_ending_gives_the_same_text(encoding, ending):
    assert decode(TEXT.replace("\n", ending).encode(encoding)) == TEXT


@pytest.mark.parametrize("text", ["x,✓\ny,✗\nz,✓✓✓", "性能评估方法研究", "Оценка", "§§§ ±±± ©®™", "cafÃ© \x91"])
def test_utf_8_is_read_as_it_stands_however_odd_it_looks(text):
    assert decode(f"title\n{text}".encode()) == f"title\n{text}"


def test_a_windows_line_pasted_into_utf8_spoils_neither():
    assert decode("Djerić, Martínez\n".encode() + "Müller".encode("cp1252")) == "Djerić, Martínez\nMüller"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("title\nОценка производительности".encode("cp1251"), "not in UTF-8, UTF-16 or Windows-1252"),
        (b"%PDF-1.7", "is a PDF"),
        (bytes(range(256)) * 4, "binary|not in UTF-8"),
        ("title".encode("utf-16")[:-1], "damaged"),
    ],
)
def test_what_is_not_readable_text_is_refused_with_its_cause(data, cause):
    with pytest.raises(BadFile, match=cause):
        decode(data)


def test_size_limits():
    assert read_limited(io.BytesIO(b"abc"), limit=3) == b"abc"
    with pytest.raises(BadFile, match="limit"):
        read_limited(io.BytesIO(b"abcd"), limit=3)
    with pytest.raises(BadFile, match="100 MB"):
        decode(bytes(MAX_BYTES + 1))


def test_a_zip_is_bounded_by_its_unpacked_size():
    assert read_entry(open_zip(zipped("x" * 1000), max_unpacked=1000), "a.txt") == b"x" * 1000
    with pytest.raises(BadFile, match="unpacks to more"):
        open_zip(zipped("x" * 1001), max_unpacked=1000)
    with pytest.raises(BadFile, match="compression method"):
        open_zip(zipped("x", zipfile.ZIP_BZIP2))


def test_a_zip_that_understates_its_size_is_damaged():
    data = zipped("x" * 70_000).replace((70_000).to_bytes(4, "little"), (10).to_bytes(4, "little"))
    with pytest.raises(BadFile, match="damaged"):
        read_entry(open_zip(data), "a.txt")


def test_a_cut_zip_is_refused():
    with pytest.raises(BadFile, match="not a whole ZIP"):
        open_zip(zipped("x")[:-30])
