"""Expected figures are those of the sources named in docs/evidence.md, or SciPy's and statsmodels'."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from surveyapp.checklist.types import NUMBER_CHECKS
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.evidence.checks.pasted import Unclear


def run(name, **texts):
    return CHECKS[name].as_evidence(CHECKS[name].run(texts))


def question(name, **texts):
    with pytest.raises(Unclear) as raised:
        run(name, **texts)
    return raised.value


def interval(text, after):
    found = re.search(re.escape(after) + r".*?\(([^,]+), ([^)]+)\)", text)
    return [float(end.replace("−", "-")) for end in found.groups()]


def test_five_to_twenty_seconds_is_300_per_cent_not_75():
    text = run("overhead", baseline="5 s", system="20,000.0 ms")
    assert "Overhead: 300% (4×" in text
    assert "would give 75%" in text


def test_halved_throughput_doubles_the_time_for_each_unit_of_work():
    text = run("overhead", baseline="1 Gbps", system="500 Mbps")
    assert "throughput: −50%" in text
    assert "work: 100% (2×)" in text


def test_bare_numbers_get_a_question_about_what_they_measure():
    asked = question("overhead", baseline="5", system="20")
    assert (asked.field, [value for _, value in asked.answers]) == ("direction", ["cost", "rate"])
    assert "Overhead: 300%" in run("overhead", baseline="5", system="20", direction="cost")


def test_ten_against_twenty_per_cent_is_twice_as_much():
    text = run("points", first="10%", second="1.2×")
    assert "10 percentage points" in text
    assert "2× the first: 100% more" in text
    assert question("points", first="10", second="20%").field == "first"


def test_equal_throughput_at_twice_the_load_costs_twice_as_much():
    rates = {"baseline": "900 req/s", "system": "900 req/s"}
    text = run("cost", **rates, baseline_load="10%", system_load="20%")
    assert "throughput: 0%" in text
    assert "work: 100% (2×)" in text
    assert ("40%", "40%") in question("cost", **rates, baseline_load="0.4", system_load="20%").answers


def test_means_of_0_and_300_per_cent():
    text = run("means", values="0% 300%")
    assert "Geometric mean: 100%" in text
    assert "Arithmetic mean: 150%" in text


@pytest.mark.parametrize(
    ("reported", "finding"),
    [
        ("100%", "matches the geometric mean."),
        ("2.0x", "matches the geometric mean."),
        ("183%", "matches the arithmetic mean."),
        ("183.6%", "is within rounding of the arithmetic mean."),
        ("50%", "matches none"),
    ],
)
def test_which_mean_the_paper_used(reported, finding):
    assert finding in run("means", values="-50% 300% 300%", reported=reported)


def test_means_that_are_close_are_not_told_apart():
    assert "cannot tell them apart" in run("means", values="1% 2% 6%", reported="3%")


@pytest.mark.parametrize("values", ["1.05 1.2", "104% 112%", "5% 1.2x", "5 s 7 s", "a 3% b 5% geomean 4%", "-100% 4%"])
def test_unclear_values_to_average(values):
    assert "?" in str(question("means", values=values))


def test_the_published_intervals_of_502_gcc():
    text = run("paired-summary", n="32", mean="23.888 s", sd="91.41 s")
    assert "normal (−7.78, 55.56): no significant difference" in text
    assert "normal (−17.74, 65.51): no significant difference" in text
    expected = stats.t.interval(0.99, 31, 23.888, 91.41 / 32**0.5)
    assert interval(text, "99% interval: t") == pytest.approx(expected, abs=0.005)


def test_paired_runs_agree_with_scipy():
    a, b = np.array([12.1, 30.4, 8.2, 19.5, 44.0]), np.array([13.0, 31.8, 8.9, 21.0, 45.2])
    text = run("paired-runs", a=" ".join(map(str, a)), b="\n".join(map(str, b)))
    assert interval(text, "95% interval: t") == pytest.approx(stats.ttest_rel(b, a).confidence_interval(), abs=0.005)
    assert interval(text, "A / B") == pytest.approx(stats.ttest_1samp(a / b, 1).confidence_interval(), abs=0.0005)
    assert text.count("B is higher") == 2
    assert "Swapping" not in text


def test_ratios_that_make_each_system_the_slower_one():
    text = run("paired-runs", a="1 4 " * 10, b="4 1 " * 10)
    assert "B is higher" in text
    assert "A is higher" in text
    assert "Swapping the baseline changes the conclusion" in text


def test_unpaired_runs_get_a_question():
    assert "A has 3 results and B has 2" in str(question("paired-runs", a="1 2 3", b="1 2"))


def test_the_published_scores_of_klee():
    text = run("detection", total="226", processed="221", unaltered="53", detected="50")
    assert "raw 22.12% (50/226), processed 22.62% (50/221), unaltered 94.34% (50/53)" in text


def test_the_gain_depends_on_the_denominator():
    text = run("detection", total="226", detected="144", unaltered="204", other_detected="107", other_unaltered="200")
    assert "raw score: 34.6%" in text
    assert "unaltered score: 31.9%" in text
    assert question("detection", total="226", unaltered="53", detected="60").field == "detected"


def test_the_three_windows_kernels_do_not_differ():
    text = run("outcomes", counts="182/66/304, 188/63/301 and 172/63/317")
    assert "df 4, p = 0.863" in text
    low, high = proportion_confint(182, 552, method="wilson")
    assert f"552 runs: 33% ({100 * low:.1f}–{100 * high:.0f}%)" in text


def test_outcomes_warn_of_small_counts_and_ask_about_ragged_lines():
    assert "below 5" in run("outcomes", counts="a 1 9\nb 3 7")
    assert "colon" in str(question("outcomes", counts="Windows NT 182 66\nWindows 2000 188 63"))


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_the_examples_in_the_form_work(check):
    assert check.run({field.name: field.example for field in check.fields}).lines


PIECES = [*"017.,-−%x/:±sk()²\u0663  \n", "00", "250", "e9", "e-29", "e29", "ms"]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(list(CHECKS.values())), st.data())
def test_any_input_gives_a_finite_result_or_a_question(check, data):
    junk = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
    texts = {field.name: data.draw(st.just(field.example) | junk) for field in check.fields}
    try:
        lines = check.run(texts).lines
    except Unclear:
        assert any(texts[field.name] != field.example for field in check.fields), "its own example must be read"
        return
    assert not re.search(r"\b(nan|inf)\b", " ".join(lines))


def test_a_checklist_can_name_every_check_and_no_other():
    assert tuple(CHECKS) == NUMBER_CHECKS
