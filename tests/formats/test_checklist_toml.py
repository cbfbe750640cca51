import codecs
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveyapp.checklist.types import DEFAULT_SCALE, CountsAs, Label
from surveyapp.checklist.validation import checklist_from, criterion_from
from surveyapp.errors import BadFile, Refused
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.formats.checklist_toml import built_in, built_in_names, named_or_file, read_checklist, write_checklist

FILE = """name = "Café"
scale = [
  { label = "ok", counts_as = "correct" },
  { label = "NA", name = "Not applicable", counts_as = "not_applicable" },
]

[[criteria]]
code = "data"
name = "No data"
guidance = \"\"\"
Two
lines.
\"\"\"
when.ok = "It is there."

[[criteria]]
code = "code"
name = "No code"
scale = [{ label = "y", counts_as = "correct" }, { label = "n", counts_as = "flawed" }]
"""


def test_scales_come_from_the_criterion_the_file_or_the_default():
    data, code = read_checklist(FILE.encode()).criteria
    assert data.scale == (Label("ok", "ok", CountsAs.CORRECT), Label("NA", "Not applicable", CountsAs.NOT_APPLICABLE))
    assert (data.guidance, data.when) == ("Two\nlines.", {"ok": "It is there."})
    assert [label.label for label in code.scale] == ["y", "n"]
    assert criterion_from({"code": "A", "name": "B"}).scale == DEFAULT_SCALE


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + FILE.encode(),
        FILE.encode("utf-16"),
        FILE.encode("cp1252"),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("\n", "\r").encode(),
    ],
)
def test_encodings_and_line_ends_do_not_matter(data):
    assert read_checklist(data) == read_checklist(FILE.encode())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('name = "No code"', "name = No code", "Line 18: This is not valid TOML"),
        ('name = "No code"', "name = “No code”", "Use straight quotes"),
        ('name = "No code"', 'name =\xa0"No code"', "no-break space"),
        ('name = "No code"', 'nmae = "No code"', "Line 18: “nmae” is not a key of a criterion. Allowed: code, name"),
        ('name = "No code"', 'name = " "', "Line 16: “name” is missing"),
        ('code = "code"', 'code = "DATA"', "Line 17: The code “DATA” is used twice"),
        ('code = "code"', "code = 7", "Line 17: “code” is 7, but must be text in quotes"),
        ('code = "code"', 'code = "Year"', "ratings files use"),
        ('code = "code"', 'code = "=SUM(A1)"', "cannot be a code"),
        ('"flawed"', '"bad"', "Line 19: A label cannot count as “bad”. Allowed: correct, flawed"),
        ('label = "n"', 'label = "Y"', "in the scale twice"),
        (', { label = "n", counts_as = "flawed" }', "", "needs 2 to 20 labels"),
        ("when.ok", "when.okay", "Line 14: “when” of data has “okay”"),
        ("It is there.", r"\u0000", "NUL"),
        ("It is there.", "x" * 20_001, "at most 20,000"),
        ('name = "No code"', 'name = "x"\nchecks = ["magic"]', "“magic” is not a number check. Allowed: overhead"),
        ('name = "No code"', f'name = "x"\ncues = ["{"x" * 301}"]', "at most 300 characters"),
        ('name = "No code"', 'name = "x"\ncues = [1]', "must be a list of texts"),
        ('name = "Café"', "format_version = 3\nnovelty = 1", "newer release"),
        ('name = "Café"', "format_version = " + "9" * 5000, "not valid TOML"),
        (FILE, "", "“name” is missing from the checklist"),
        (FILE, "#" * 3_000_000, "at most 2 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_its_line(old, new, message):
    with pytest.raises(BadFile) as refusal:
        read_checklist(FILE.replace(old, new).encode())
    assert message in str(refusal.value)


def test_every_faulty_criterion_is_listed():
    with pytest.raises(BadFile) as refusal:
        read_checklist(FILE.replace("code =", "kode =").encode())
    assert [problem.line for problem in refusal.value.problems] == [8, 17]


@pytest.mark.parametrize("name", built_in_names())
def test_built_in_checklists_survive_a_round_trip(name):
    assert read_checklist(write_checklist(built_in(name)).encode()) == built_in(name)


def test_an_unknown_name_lists_the_built_in_ones():
    with pytest.raises(Refused, match="benchmarking-flaws"):
        named_or_file("nothing-of-the-kind")


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("\"'\\\n\r[]#\x01\ufeff"))
names = texts.map(lambda text: f"x{text}")
labels = st.lists(st.sampled_from(["a", "n/a", 'say "no"', "1.5", "é\\"]), min_size=2, unique=True)


@st.composite
def criteria(draw, code):
    chosen = draw(labels)
    scale = [
        {"label": label, "name": draw(texts), "counts_as": str(draw(st.sampled_from(CountsAs)))} for label in chosen
    ]
    values = {"code": code, "name": draw(names), "guidance": draw(texts), "cues": draw(st.lists(texts, max_size=2))}
    return values | {"scale": scale, "when": {chosen[0]: draw(texts)}, "high_impact": draw(st.booleans())}


@given(names, texts, criteria("A"), criteria("b 2"))
def test_any_checklist_survives_a_round_trip(name, description, one, other):
    checklist = checklist_from({"name": name, "description": description + "\ufeff", "criteria": [one, other]})
    assert read_checklist(write_checklist(checklist).encode()) == checklist


def test_the_manual_gives_a_valid_example_and_every_number_check():
    manual = (Path(__file__).parents[2] / "docs/checklists.md").read_text()
    example = read_checklist(manual.split("```toml")[1].split("```")[0].encode())
    assert example.criteria[0].when["n/a"] == "Nothing was built."
    assert [name for name in CHECKS if f"`{name}`" not in manual] == []
