from surveyapp.pdf import reader
from surveyapp.pdf.typeset import assemble

PROSE = "a made-up line of running text with 12 words or so"


def text_of(tmp_path, *placed):
    page = "\n".join(f"BT /Helvetica 10 Tf {x} {700 - 12 * row} Td ({text}) Tj ET" for x, row, text in placed)
    (tmp_path / "paper.pdf").write_bytes(assemble([page]))
    return reader.page_texts(tmp_path / "paper.pdf")[0]


def test_numbers_in_either_margin_are_dropped(tmp_path):
    rows = [[(30, row, 95 + row), (60, row, PROSE), (560, row, 140 + row)] for row in range(12)]
    assert text_of(tmp_path, *(each for row in rows for each in row)).splitlines() == [PROSE] * 12


def test_the_index_of_a_table_stays(tmp_path):
    prose = [(60, row, f"Prose, {PROSE}") for row in range(8)]
    table = [each for row in range(12) for each in [(62, 9 + row, row), (100, 9 + row, "case")]]
    assert "11 case" in text_of(tmp_path, *prose, *table)
