import io
import re
from dataclasses import replace
from pathlib import Path

import pytest

from surveyapp.checklist.types import Gate, Score
from surveyapp.errors import BadFile
from surveyapp.formats import checklist_cells
from surveyapp.formats.checklist_sheet import read_sheet
from surveyapp.formats.checklist_toml import EMPTY, built_in
from surveyapp.formats.sheets import Sheet, write_xlsx
from tests.questions import QUESTIONS

SHEET = """\
Coding scheme (draft 3),,,,,,,,,,
ID,Criterion,Answer type,Choices,Unit,Min,Tolerance,Only if,High impact?,Score,Owner
eval,Is there an evaluation,Single choice,"Measured, Simulated, None, Other (please specify)",,,,,,,Ann
suites,Benchmark suites,Select all that apply,"SPEC
PARSEC
Own
Other",,,,EVAL = measured or simulated,,,
subset,Only a part of SPEC,,,,,,"If Benchmark suites includes ""SPEC""\",x,Care,
overhead,Claimed overhead,,,%,0,"0,5",eval: Measured,,,
platform,No platform,Verdict,Correct / Flawed / Underspecified / N/A,,,,always,no,Care,
remark,What stands out,Free text,,,,,,,,
"""


def read(text, current=None, keep_others=True, **options):
    return read_sheet(text.encode(), current or built_in(EMPTY), keep_others=keep_others, **options).checklist


def test_a_sheet_as_people_write_it_gives_what_its_toml_does():
    sheet = read_sheet(SHEET.encode(), built_in(EMPTY), keep_others=True)
    assert replace(sheet.checklist, name=QUESTIONS.name) == QUESTIONS
    assert sheet.unread_columns == ["Owner"]
    assert read(SHEET, QUESTIONS) == QUESTIONS


def test_a_workbook_with_headings_and_without_codes():
    rows = [
        ("Data", "", ""),
        ("", "Is data shared?", "Yes/No"),
        ("", "Where?", "text"),
        ("Code", "Is it shared?", "y/n"),
    ]
    write_xlsx(out := io.BytesIO(), [Sheet("Draft", ("Section", "Question", "Type"), rows)])
    checklist = read_sheet(out.getvalue(), built_in(EMPTY), keep_others=True, taken=["q2"]).checklist
    assert [(each.code, each.group, each.name, each.options) for each in checklist.criteria] == [
        ("Q1", "Data", "Is data shared?", ("Yes", "No")),
        ("Q3", "Data", "Where?", ()),
        ("Q4", "Code", "Is it shared?", ("Yes", "No")),
    ]
    assert read_sheet(out.getvalue(), checklist, keep_others=True).checklist == checklist


def test_a_known_code_keeps_what_the_sheet_has_no_column_for():
    *_, overhead, _, _, added = read("code\tname\nOVERHEAD\tSlowdown\nnew\tNo artefact", QUESTIONS).criteria
    assert (overhead, added.code) == (replace(QUESTIONS.criteria[3], name="Slowdown"), "new")
    alone = read("code,name\nplatform,No platform", QUESTIONS, keep_others=False)
    assert (len(alone.criteria), alone.scores) == (1, (Score("Care", ("platform",)),))


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("Yes/No/N/A", ["Yes", "No", "N/A"]),
        ("C/C++, Java (8, 11)", ["C/C++", "Java (8, 11)"]),
        ("Yes, fully; No", ["Yes, fully", "No"]),
        ("- a;\n- b", ["a", "b"]),
    ],
)
def test_a_list_splits_at_its_strongest_separator(cell, items):
    assert checklist_cells.items(cell) == items


def test_the_manuals_example():
    text = re.search(r"```csv\n(.*?)```", (Path(__file__).parents[2] / "docs/checklists.md").read_text(), re.DOTALL)[1]
    assert read(text).criteria[2].asked_if == Gate("eval", ("Measured", "Simulated"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Free text", "Multiple choice", "Line 11: “Multiple choice” could mean one answer or several"),
        ("Free text", "Essay", "Line 11: “Essay” is not a kind"),
        ("eval: Measured", "eval: Guessed", "Line 9: “Guessed” is not an answer of eval: Measured, Simulated"),
        ("eval: Measured", "remark = Yes", "Line 9: “remark = Yes” names no earlier criterion"),
        ("always", "overhead = 5", "Line 10: overhead has no labels or options"),
        ('"0,5"', '"1,500"', "could be 1500 or 1.500"),
        (",x,", ",maybe,", "Line 8: “high_impact” is “maybe”"),
        ("remark,", "EVAL,", "Line 11: The code “EVAL” is also on line 3"),
        ("What stands out", "", "Line 11: “remark” has no name"),
        ("Free text,,,,,,,,", "Free text,,,,,,,,,stray", "Line 11: “stray” stands beyond the last column"),
        ("Criterion", "Thing", "needs a header with a column “name” or “question”"),
        (SHEET, "name\n", "no criteria under it"),
        (SHEET, "name\n" + "".join(f"Flaw {n}\n" for n in range(501)), "at most 500 criteria"),
    ],
    ids=lambda text: text[:16],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(BadFile, match=re.escape(message)):
        read(SHEET.replace(old, new))
