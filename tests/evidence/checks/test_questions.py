"""Where two readings are plausible, a check asks, and each answer gives its reading."""

import pytest

from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.evidence.checks.pasted import Unclear


def readings(name, **texts):
    """By answer, the result that it leads to."""
    check = CHECKS[name]
    with pytest.raises(Unclear) as raised:
        check.run(texts)
    field = raised.value.field
    return {label: check.as_evidence(check.run(texts | {field: text})) for label, text in raised.value.answers}


@pytest.mark.parametrize(
    ("counts", "as_name", "as_count"),
    [
        ("Windows 2000 10 20\nWindows 2003 12 18", "Windows 2000, 30 runs", "Windows, 2030 runs"),
        ("Debian 11 10 20\nUbuntu 22 12 18", "Ubuntu 22, 30 runs", "Ubuntu, 52 runs"),
        ("2000 10 20\n2003 12 18", "2000, 30 runs", "System 1, 2030 runs"),
    ],
)
def test_a_number_after_a_name(counts, as_name, as_count):
    results = readings("outcomes", counts=counts)
    assert as_name in results["It is part of the name"]
    assert as_count in results["It is a count"]


@pytest.mark.parametrize("end", [": ", "\t"])
def test_a_colon_or_a_tab_ends_a_name(end):
    result = CHECKS["outcomes"].run({"counts": f"Windows 2000{end}10 20 5\nWindows 2003{end}12 18 5"})
    assert result.lines[0].startswith("Windows 2000, 35 runs")


def test_a_year_in_a_series():
    results = readings("means", values="Windows 2000 1.1 1.3", kind="ratio")
    assert "2 values" in results["It is part of the name"]
    assert "3 values" in results["It is a result"]


@pytest.mark.parametrize(("values", "mean"), [("79% 102% 110% 105%", 99), ("60% 70%", 65), ("20% 100%", 60)])
def test_percentages_that_may_be_normalized(values, mean):
    results = readings("means", values=values)
    assert f"Arithmetic mean: {mean}%" in results["Overheads in per cent"]
    assert f"Arithmetic mean: −{100 - mean}%" in results["Per cent of the baseline"]


def test_a_reported_percentage_beside_ratios():
    results = readings("means", values="1.00x 1.21x", reported="110.0%")
    assert "1.100× matches the geometric mean" in results["Per cent of the baseline"]
    assert "2.100× matches none" in results["An overhead"]
