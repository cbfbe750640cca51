import pytest

from surveyapp.pdf import reader
from surveyapp.pdf.typeset import assemble
from tests.figures import FIGURES


@pytest.fixture
def outline_of(tmp_path):
    def read(content):
        (tmp_path / "paper.pdf").write_bytes(content)
        return reader.outline_of(tmp_path / "paper.pdf")

    return read


def test_headings_are_the_numbered_lines_that_come_in_turn(outline_of):
    found = [(each["title"], each["level"], each["page"]) for each in outline_of(FIGURES)["sections"]]
    assert found == [("1 Introduction", 0, 1), ("2 Evaluation", 0, 2), ("2.1 Sizes", 1, 3)]


def test_a_figure_lies_above_its_caption_and_a_table_where_there_is_room(outline_of):
    figure, table = outline_of(FIGURES)["figures"]
    assert (figure["name"], figure["title"], figure["page"]) == ("Figure 5", "Overhead without error bars", 2)
    assert 122 < figure["box"].top < 200
    assert 330 < figure["box"].bottom < 360
    assert (table["name"], table["page"]) == ("Table 1", 3)
    assert 130 < table["box"].top < 145
    assert 192 < table["box"].bottom < 260


def test_links_lead_into_the_paper_or_to_the_web(outline_of):
    assert outline_of(FIGURES)["links"][0] == [
        {"box": [72, 672, 172, 692], "target": {"page": 3, "top": 300}},
        {"box": [200, 672, 300, 692], "url": "https://example.org/data"},
    ]


def test_a_scan_has_an_empty_outline(outline_of):
    assert outline_of(assemble([""])) == {"sections": [], "figures": [], "links": [[]]}
