from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveyapp.checklist.edits import edited
from surveyapp.checklist.kinds import kind_of
from surveyapp.errors import BadFile, Refused
from surveyapp.formats.checklist_toml import built_in, read_checklist, write_checklist
from tests.questions import QUESTIONS, QUESTIONS_TOML

SPECS = {criterion.code: criterion for criterion in QUESTIONS.criteria}
KINDS = {code: kind_of(criterion) for code, criterion in SPECS.items()}


@pytest.mark.parametrize(
    ("code", "given", "stored", "shown"),
    [
        ("eval", " measured ", "Measured", "Measured"),
        ("eval", "Other:a  proof; short", "other: a proof; short", "Other: a proof; short"),
        ("suites", "own;spec; SPEC", "SPEC; Own", "SPEC; Own"),
        ("suites", "other: NAS; LINPACK; Own", "Own; other: NAS; LINPACK", "Own; Other: NAS; LINPACK"),
        ("overhead", "12.50 %", "12.5", "12.5%"),
        ("overhead", "12,5", "12.5", "12.5%"),
        ("overhead", "1,200.0", "1200", "1200%"),
        ("overhead", "1e3", "1000", "1000%"),
        ("overhead", "−0", "0", "0%"),
        ("overhead", "Not Reported", "not reported", "Not reported"),
        ("remark", " Two\r\nlines ", "Two\nlines", "Two\nlines"),
        ("platform", "n/a", "n/a", "N/A"),
    ],
)
def test_an_answer_has_one_stored_form(code, given, stored, shown):
    assert KINDS[code].parse(given) == KINDS[code].parse(stored) == stored
    assert KINDS[code].show(stored).name == shown


@pytest.mark.parametrize(
    ("code", "given", "why"),
    [
        ("eval", "Guessed", "Choose from: Measured, Simulated, None, or write “other: ”"),
        ("eval", "other: ", "not an option"),
        ("eval", "other: " + "x" * 501, "at most 500"),
        ("suites", "SPEC; NAS", "“NAS” is not an option"),
        ("suites", ";", "not an option"),
        ("overhead", "1,200", "could be 1200 or 1.200"),
        ("overhead", "-1", "at least 0"),
        ("overhead", "5 to 7", "one number in %"),
        ("overhead", "nan", "one number"),
        ("platform", "Measured", "not a label"),
    ],
)
def test_a_wrong_answer_is_refused_with_what_is_allowed(code, given, why):
    with pytest.raises(Refused, match=why):
        KINDS[code].parse(given)


@pytest.mark.parametrize(
    ("code", "first", "second", "final"),
    [
        ("eval", "other: Proof", "other: proof", "other: Proof"),
        ("eval", "other: proof", "other: model", None),
        ("suites", "SPEC; Own", "SPEC", None),
        ("overhead", "0.1", "0.6", "0.1"),
        ("overhead", "0.1", "0.61", None),
        ("overhead", "0", "not reported", None),
        ("remark", "One", "Two", "One\n\nTwo"),
    ],
)
def test_agreement(code, first, second, final):
    assert KINDS[code].final_of(first, second) == final


def test_sets_offer_their_union_and_what_they_share():
    assert KINDS["suites"].compromises("SPEC; Own", "PARSEC; Own; other: NAS") == {
        "Both together": "SPEC; PARSEC; Own; other: NAS",
        "What they share": "Own",
    }
    assert list(KINDS["suites"].compromises("SPEC", "Own")) == ["Both together"]


def test_an_adopted_write_in_counts_as_its_option_and_keeps_its_words():
    kind = kind_of(replace(SPECS["suites"], adopted={"parsec 3": "PARSEC"}))
    assert kind.categories_of("SPEC; other: Parsec 3") == ["SPEC", "PARSEC"]
    assert kind.final_of("other: Parsec 3", "PARSEC") == "other: Parsec 3"
    assert kind.anonymous("Own; other: heron-41") == "Own; other: withheld"


@given(st.sampled_from(["eval", "suites"]), st.text("ab;: ", min_size=1, max_size=12))
def test_a_stored_write_in_reads_back_as_itself(code, words):
    stored = KINDS[code].parse(f"other: x{words}")
    assert KINDS[code].parse(stored) == stored
    assert KINDS[code].categories_of(stored) == ["other"]


def test_a_checklist_is_written_in_the_earliest_format_that_holds_it():
    assert read_checklist(write_checklist(QUESTIONS).encode()) == QUESTIONS
    assert write_checklist(QUESTIONS).startswith("format_version = 2")
    assert write_checklist(built_in()).startswith("format_version = 1")


def test_a_new_kind_drops_the_keys_of_the_old_one():
    assert edited(SPECS["subset"], {"kind": "number", "unit": "s"}).high_impact is False
    assert edited(SPECS["eval"], {"kind": "choices"}).options == SPECS["eval"].options


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('kind = "text"', 'kind = "essay"', "Line 42: “essay” is not a kind"),
        ('kind = "text"', 'kind = "text"\nunit = "s"', "“unit” is only for: number"),
        ('kind = "text"', 'kind = "choice"', "needs 2 to 100 options"),
        ('"PARSEC"', '"spec"', "twice"),
        ('"PARSEC"', '"A; B"', "semicolon"),
        ('"PARSEC"', '"Other"', "marks a write-in"),
        ("min = 0", "min = 2\nmax = 1", "above its “max”"),
        ("min = 0", 'min = "0"', "must be a number"),
        (
            'code = "suites", is',
            'code = "remark", is',
            "Line 24: subset is asked depending on remark, so remark must come",
        ),
        ('code = "suites", is', 'code = "nope", is', "would not be in the checklist"),
        ('is = ["SPEC"]', 'is = ["NAS"]', "would not be among its answers: SPEC, PARSEC, Own, other"),
        ('is = ["SPEC"]', 'equals = "SPEC"', "“equals” is not a key of “asked_if”. Allowed: code, is"),
        ('["subset", "platform"]', '["eval"]', "counts eval, which would not be a verdict"),
    ],
)
def test_a_fault_in_format_2_is_named(old, new, message):
    with pytest.raises(BadFile) as refusal:
        read_checklist(QUESTIONS_TOML.replace(old, new).encode())
    assert message in str(refusal.value)
