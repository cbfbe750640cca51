import io
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageOps

from surveyapp.errors import BadFile
from surveyapp.pdf import layout, pdfium_pool
from surveyapp.pdf import reader as pdf
from surveyapp.pdf.layout import Word
from surveyapp.pdf.typeset import assemble, typeset

PLAIN = typeset("First page.\n\n---\n\nSecond page.")
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'11' * 32}> /U <{'22' * 32}> >> /Root".encode()
SLOW = assemble(["0 0 m 612 792 l 0 792 l 612 0 l B\n" * 200_000])


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / f"pâper {len(list(tmp_path.iterdir()))}.pdf"
        path.write_bytes(content)
        return path

    return write


def at(x, y, text):
    return f"BT /Times-Roman 10 Tf {x} {y} Td ({text}) Tj ET\n"


def test_pages_are_measured_and_read(file):
    path = file(PLAIN)
    assert pdf.inspect(path).sizes == ((612, 792), (612, 792))
    assert pdf.page_texts(path) == ["First page.", "Second page."]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"PK\x03\x04 a Word file", "not a PDF"),
        (b"<!DOCTYPE html><title>Sign in</title>", "a web page, not a PDF"),
        (PLAIN[:200], "damaged"),
        (assemble([]), "damaged"),
        (PLAIN.replace(b"/Root", LOCK), "encrypted"),
        (assemble([""] * 1001), "1,001 pages; the limit is 1,000"),
    ],
    ids=["empty", "zip", "html", "cut", "no pages", "encrypted", "long"],
)
def test_a_useless_file_is_refused_with_its_cause(file, content, message):
    with pytest.raises(BadFile, match=message):
        pdf.inspect(file(content))


def test_the_limits_are_inclusive(file):
    assert len(pdf.inspect(file(assemble([""] * 1000))).sizes) == 1000
    pdf.check_size(100_000_000)
    path = file(PLAIN)
    os.truncate(path, 100_000_001)
    with pytest.raises(BadFile, match="100 MB"):
        pdf.inspect(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(BadFile, match=r"gone\.pdf cannot be opened"):
        pdf.page_texts(tmp_path / "gone.pdf")


def test_a_page_without_text_still_renders(file):
    path = file(assemble(["0 0 306 792 re f"]))
    assert pdf.page_texts(path) == [""]
    image = Image.open(io.BytesIO(pdf.page_image(path, 1, 612)))
    assert (image.format, image.size) == ("WEBP", (612, 792))
    assert (image.getpixel((100, 100)), image.getpixel((500, 100))) == ((0, 0, 0), (255, 255, 255))


def test_a_very_tall_page_gives_an_image_of_bounded_size(file):
    path = file(assemble([""], "/MediaBox [0 0 100 14000]"))
    assert Image.open(io.BytesIO(pdf.page_image(path, 1, 1600))).height <= 16_383


def test_a_broken_word_keeps_its_hyphen_and_line_break(file):
    path = file(assemble([at(72, 700, "the geo-") + at(72, 688, "metric mean")]))
    assert pdf.page_texts(path) == ["the geo-\nmetric mean"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_a_words_box_lies_on_its_ink_on_cropped_and_turned_pages(file, rotation):
    entries = f"/MediaBox [0 0 612 792] /CropBox [40 100 500 760] /Rotate {rotation}"
    path = file(assemble([at(72, 700, "Highlight")], entries))
    [[word]] = pdf.page_lines(path, 1)
    image = Image.open(io.BytesIO(pdf.page_image(path, 1, round(pdf.inspect(path).sizes[0][0]))))
    assert word[1:] == pytest.approx(ImageOps.invert(image).getbbox(), abs=4)


@pytest.mark.parametrize("drop", [0, 6], ids=["level", "staggered"])
def test_columns_stored_row_by_row_are_read_one_after_the_other(file, drop):
    left = [f"Left line {n} goes on for the whole width of its column" for n in range(8)]
    right = [f"Right line {n} goes on for the whole width of a column" for n in range(8)]
    rows = "".join(at(60, 700 - 12 * n, left[n]) + at(320, 700 - 12 * n - drop, right[n]) for n in range(8))
    assert pdf.page_texts(file(assemble([rows])))[0].splitlines() == left + right


def test_a_jump_across_the_page_ends_a_line():
    lines = [[Word("foot", 60, 700, 80, 710), Word("figure", 400, 90, 430, 100)]]
    assert layout.text_of(layout.in_reading_order(lines, 612)) == "foot\nfigure"


def test_a_wide_table_is_read_across(file):
    rows = "".join(at(60 + 62 * cell, 700 - 12 * row, f"{row}.{cell}") for row in range(8) for cell in range(9))
    assert pdf.page_texts(file(assemble([rows])))[0].startswith("0.0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8\n1.0")


def test_threads_get_their_own_answers(file):
    paths = [file(typeset(f"Paper {n}")) for n in range(12)]
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(pdf.page_texts, paths)) == [[f"Paper {n}"] for n in range(12)]


def test_a_slow_page_is_cut_off_and_the_next_file_works(file, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(pdf, "PAGE_SECONDS", 0.5)
        with pytest.raises(BadFile, match="takes too long"):
            pdf.page_image(file(SLOW), 1, 1600)
    assert len(pdf.inspect(file(PLAIN)).sizes) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_a_greedy_page_is_cut_off(file, monkeypatch):
    pdfium_pool.stop_idle()
    monkeypatch.setattr(pdfium_pool, "MEMORY_BYTES", 300 * 2**20)
    assert pdf.page_texts(file(PLAIN))
    with pytest.raises(BadFile, match="too much memory"):
        pdf.page_lines(file(assemble(["0 0 1 1 re f\n" * 1_500_000])), 1)


def test_a_busy_child_follows_a_killed_parent(file):
    program = (
        "import sys, pathlib; from surveyapp.reading import pdf; path = pathlib.Path(sys.argv[1]);"
        "pdf.inspect(path); print('pypdfium2' in sys.modules, flush=True); pdf.page_image(path, 1, 1600)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, file(SLOW)], **pipes) as parent:
        assert parent.stdout.readline().strip() == b"False"
        time.sleep(0.3)
        assert parent.poll() is None
        parent.kill()
        parent.communicate(timeout=5)  # The child shares standard error, which closes only when both are gone.
