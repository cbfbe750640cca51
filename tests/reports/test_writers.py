import io
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pypdfium2
import pytest
from pylatexenc.latexencode import get_builtin_uni2latex_dict
from python_calamine import CalamineWorkbook

from surveyapp.checklist.types import CountsAs, CriterionSpec, Label
from surveyapp.reports import figures, latex, numbers
from surveyapp.reports.explanations import explain
from surveyapp.reports.findings import findings
from surveyapp.reports.tables import TABLES
from surveyapp.reports.writers import KINDS, WriteUp
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import View
from tests.stats.surveys import demo_survey, random_survey, survey_of

AWKWARD = r"50% of $x_1 & \input{y}"


def report_of(data, **view):
    return build_report(data, View(**view))


@pytest.fixture(scope="module")
def demo():
    return report_of(demo_survey())


@pytest.fixture(scope="module")
def awkward():
    data = random_survey(12, 3)
    names = [("[1]*", AWKWARD), ("=1+1", "=SUM(A1) | <b>$x^$ \x0b\x02"), ("C2", "Łódź ą 中文 --")]
    criteria = [replace(each, code=code, name=name) for each, (code, name) in zip(data.criteria, names, strict=True)]
    papers = [replace(paper, venue=["$a_$", "=V"][paper.id % 2]) for paper in data.papers]
    return report_of(replace(data, criteria=tuple(criteria), papers=tuple(papers)), by="venue")


@pytest.fixture
def pdflatex(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not on PATH")

    def text_of(source):
        (tmp_path / "doc.tex").write_bytes(source)
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "doc.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout[-1500:]
        assert "Overfull" not in run.stdout
        assert "too large" not in run.stdout
        with pypdfium2.PdfDocument(tmp_path / "doc.pdf") as pdf:
            return " ".join(" ".join(page.get_textpage().get_text_range() for page in pdf).split())

    return text_of


def test_rows_read_as_the_paper_prints_them(demo):
    rows = {row[0].text: [cell.text for cell in row[2:]] for row in TABLES["counts"](demo).all_rows}
    assert rows["C1"] == ["16", "2 (13%)", "0 (0%)", "34", "3 (9%)", "0 (0%)"]
    assert rows["C3"] == ["0", "0", "0", "5", "1 (20%)", "3 (60%)"]
    assert rows["Total"][:3] == ["255", "69 (27%)", "8 (3%)"]


def test_labels_that_count_alike_get_a_table_of_their_own(demo):
    kinds = {"Open": CountsAs.CORRECT, "Missing": CountsAs.FLAWED, "Described": CountsAs.FLAWED}
    criteria = [CriterionSpec("data", "No data", scale=tuple(Label(name[0], name, kinds[name]) for name in kinds))]
    papers = [("f", {"year": 2010}), ("u", {"year": 2010}), ("u", {}), (".", {})]
    report = report_of(survey_of(*papers, criteria=criteria))
    assert [[cell.text for cell in row[1:]] for row in TABLES["labels"](report).rows] == [
        ["Open", "0 (0%)", "0 (0%)", "0 (0%)"],
        ["Missing", "1 (50%)", "0 (0%)", "1 (33%)"],
        ["Described", "1 (50%)", "1 (100%)", "2 (67%)"],
    ]
    assert "Counted as flawed: “Missing”, “Described”." in TABLES["counts"](report).notes
    assert (TABLES["labels"](demo), demo.own_labels) == (None, [])


def test_rounding_never_misleads():
    assert [numbers.percent(rate) for rate in (0, 0.001, 0.125, 0.999, 1)] == ["0%", "<1%", "13%", ">99%", "100%"]
    assert [numbers.p_value(p) for p in (0.04996, 0.05, 0.00084, 1e-9)] == ["0.0499", "0.050", "0.00084", "<0.0001"]
    assert (numbers.decimal(-0.001), numbers.points(-0.001), numbers.points(-0.375)) == ("0.00", "0", "−38")


def test_the_findings_name_only_what_survives_holm(demo):
    (difference,) = [str(finding) for finding in findings(demo) if finding.topic == "tests"]
    assert "1 of 20" in difference
    counted = "the share of applicable papers that are flawed or underspecified"
    assert f"(E1): {counted} is 38% in 2010 against 0% in 2015 (Holm's p = 0.017)" in difference
    assert "not evidence" in explain(demo.criteria[0], "year")[0]
    assert "Yates' correction, because the smallest expected count is 2.8" in explain(demo.criteria[1], "year")[1]

    rows = [("ff", {"year": 2010})] * 3 + [("cc", {"year": 2010})] * 1 + [("cc", {})] * 7
    lucky = report_of(survey_of(*rows))
    assert lucky.criteria[0].test.p < 0.05 < lucky.criteria[0].test.p_holm
    assert "No significant difference by year." in [finding.headline for finding in findings(lucky)]


@pytest.mark.parametrize("resample", [True, False])
def test_one_paper_in_a_small_year_is_no_finding(resample):
    rows = [("f", {"year": 2000})] + [("c", {"year": year}) for year in (2015, 2016) for _ in range(6)]
    report = build_report(survey_of(*rows), View(), resample=resample)
    test, trend = report.criteria[0].test, report.criteria[0].trend
    assert max(test.p_holm, trend.p_holm) < 0.002
    assert (test.p_monte_carlo, trend.p_monte_carlo) == pytest.approx((1 / 13, 1 / 13), abs=0.01)
    assert [finding.headline for finding in findings(report)][2:] == ["No significant difference by year."]


def test_poor_agreement_is_pointed_out_but_a_rare_label_is_not():
    rows = [("fc cc cc", {}), ("cc fc cc", {})] * 5 + [("cf cc cc", {})] + [("cc cc cc", {})] * 9
    report = report_of(survey_of(*rows))
    assert report.criteria[1].agreement.krippendorff_alpha == pytest.approx(0)
    assert "The wording of C1 may need work" in findings(report)[-1].detail


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("rows", [[("..", {"finished": False})], [("fc cc ..", {"finished": False})], [("n.", {})]])
def test_surveys_with_almost_nothing_still_write(kind, rows):
    written = KINDS[kind].report(WriteUp("Sparse", report_of(survey_of(*rows))))
    assert {"csv": b"criterion,year", "xlsx": b"xl/workbook.xml"}.get(kind, b"Sparse") in written


def test_text_stays_text_in_markdown_and_spreadsheets(awkward):
    table = TABLES["counts"](awkward)
    assert rb"| =SUM(A1) \| \<b\>\$x^\$ |" in KINDS["markdown"].table(table)
    assert b"\n'=1+1,\"'=SUM(A1)" in KINDS["csv"].table(table)
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(KINDS["xlsx"].report(WriteUp("t", awkward)))).get_sheet_by_index(
        0
    )
    header, first, second, *_ = sheet.to_python()
    count = awkward.criteria[0].counts[0]
    assert (first[1], second[0], header[4]) == (AWKWARD, "=1+1", "$a_$ (6 papers): Flawed share")
    assert first[2:5] == pytest.approx([count.applicable, count.flawed, count.flawed / count.applicable])


def test_latex_compiles_and_keeps_text_as_text(pdflatex, awkward):
    text = pdflatex(KINDS["latex"].report(WriteUp(AWKWARD, awkward)))
    assert "50% of $x 1 & \\input{y}" in text.replace("_", " ")  # the default font draws an underscore as a rule
    assert "[1]*" in text
    assert "[U+4E2D]" in text


def test_one_table_needs_only_booktabs_and_fits_a_two_column_paper(pdflatex, demo):
    tables = b"".join(KINDS["latex"].table(TABLES[name](demo)) for name in ("counts", "tests", "agreement"))
    preamble = rb"\documentclass[twocolumn]{article}\textwidth=7in\textheight=9in\usepackage{booktabs}"
    text = pdflatex(preamble + b"\\begin{document}\n" + tables + rb"\end{document}")
    assert "Bad math 16 1 (6%) 1 (6%) 34 8 (24%) 1 (3%)" in text
    assert "(part" not in text


def test_a_table_too_large_for_a_page_is_cut_into_pieces(pdflatex):
    table = TABLES["counts"](build_report(random_survey(150, 80, years=15), View(), resample=False))
    text = pdflatex(latex.document("Large", [], [table]).encode())
    assert "2014 (10 papers)" in text
    assert text.count("Made-up flaw number 79") == text.count("Total") > 1


def test_no_character_stops_latex(pdflatex):
    characters = [chr(code) for code in {*range(0x250), *get_builtin_uni2latex_dict(), 0x1F600}]
    assert "end" in pdflatex(latex.document("All", [("", [*characters, "end"])], []).encode())


@pytest.mark.parametrize("key", ["prevalence", "rates"])
def test_figure_labels_stay_text(awkward, key):
    svg = ElementTree.fromstring(figures.report_figure(awkward, key, "svg", remark="Synthetic data."))
    texts = [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]
    assert any("50% of $x_1 &" in text for text in texts)
    assert "Synthetic data." in texts


def test_figures_repeat_byte_for_byte_and_embed_no_type_3_font(demo):
    svg, pdf = (figures.report_figure(demo, "histogram", kind) for kind in ("svg", "pdf"))
    assert svg == figures.report_figure(demo, "histogram", "svg")
    assert b"Mean 5.1, n = 50" in svg
    assert b"/FontFile2" in pdf
    assert b"Type3" not in pdf
