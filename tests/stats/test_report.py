import json
from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from surveyapp.checklist.types import CountsAs, CriterionSpec, Label
from surveyapp.reports.as_json import as_data
from surveyapp.stats.baseline import compare_with_baseline
from surveyapp.stats.counts import CountRow, Counts
from surveyapp.stats.report import build_report
from surveyapp.stats.selection import GROUPINGS, View
from tests.stats.surveys import REFERENCE, demo_survey, mismatches, random_survey, survey_of


def report_of(*papers, criteria=None, **view):
    return build_report(survey_of(*papers, criteria=criteria), View(**view))


def counts(report, column=0):
    return {c.group: (c.applicable, c.flawed, c.underspecified) for c in report.criteria[column].counts}


def nulls_without_reason(data):
    if isinstance(data, list):
        return [key for item in data for key in nulls_without_reason(item)]
    if not isinstance(data, dict):
        return []
    bare = [key for key, value in data.items() if value is None and not data.get(f"{key}_reason")]
    return bare + nulls_without_reason(list(data.values()))


def test_the_demo_matches_the_reference_report():
    found = as_data(build_report(demo_survey(), View()))
    assert mismatches(REFERENCE, found) == []
    assert mismatches(REFERENCE, found | {"papers": 49}) == ["report.papers: expected 50, found 49"]


def test_flawed_only_moves_tests_and_histograms_but_not_counts():
    report = build_report(demo_survey(), View(flawed_only=True), resample=False)
    c2 = next(each for each in report.criteria if each.code == "C2")
    assert c2.test.p == approx(stats.chi2_contingency([[0, 16], [8, 26]]).pvalue)
    assert c2.overall.underspecified == 2
    assert (report.per_paper.all.counted_mean, report.per_paper.all.mean) == approx((4.66, 5.12))


papers = st.tuples(
    st.lists(st.text("cfun.", min_size=2, max_size=2), min_size=3, max_size=3).map(" ".join),
    st.fixed_dictionaries(
        {
            "year": st.sampled_from([None, 2010, 2015, 2016]),
            "tags": st.sets(st.sampled_from("ab")).map(tuple),
            "finished": st.booleans(),
        }
    ),
)
TWO = [CriterionSpec("A", "a", "Group", high_impact=True), CriterionSpec("B", "b", requirements=("sound",))]


@given(st.lists(papers, max_size=14), st.sampled_from(GROUPINGS))
def test_any_survey_gives_valid_json_and_the_alpha_of_the_krippendorff_library(rows, by):
    data = survey_of(*rows, criteria=TWO)
    report = build_report(data, View(by=by))
    assert nulls_without_reason(json.loads(json.dumps(as_data(report), allow_nan=False))) == []
    if by == "version":
        assert report.papers == 0
        return
    assert report.overall.flawed == sum(text[-2:].count("f") for text, facts in rows if facts["finished"])
    both = (data.first >= 0) & (data.second >= 0)
    labels = np.array([data.first[both], data.second[both]])
    if len(np.unique(labels)) > 1:
        expected = krippendorff.alpha(labels, level_of_measurement="nominal")
        assert report.agreement.overall.krippendorff_alpha == approx(expected)


def test_an_empty_survey_has_reasons_in_place_of_numbers():
    data = as_data(report_of(criteria=TWO))
    assert (data["papers"], data["totals"], data["per_paper"]["all"]["histogram"]) == (0, [], [])
    assert data["per_paper"]["all"]["mean"] is data["criteria"][0]["test"] is data["reconciliation"] is None
    assert nulls_without_reason(data) == []


@pytest.mark.parametrize("size", [1, 6])
def test_one_year_an_all_na_criterion_and_a_single_label(size):
    flawed, never = report_of(*[("fn fn fn", {})] * size).criteria
    assert "Fewer than two groups" in flawed.test.reason
    assert (flawed.overall.rate.value, never.overall.applicable) == (1, 0)
    assert "no paper" in never.overall.rate.reason
    assert (flawed.agreement.observed, flawed.agreement.gwet_ac1) == (1, 1)
    assert "one label" in flawed.agreement.cohen_kappa.reason
    assert "one label" in flawed.agreement.krippendorff_alpha.reason
    assert not flawed.agreement.cohen_kappa_interval


def test_the_unknown_group_is_shown_last_and_stays_out_of_tests():
    known = [("f", {"year": 2010}), ("c", {"year": 2015}), ("u", {"year": 2015})]
    report = report_of(("f", {"year": None}), *known)
    assert counts(report) == {"2010": (1, 1, 0), "2015": (2, 0, 1), "unknown": (1, 1, 0)}
    assert report.criteria[0].test == report_of(*known).criteria[0].test
    assert report.criteria[0].difference.value == -0.5


def test_overlapping_tags_get_no_test_until_a_filter_parts_them():
    rows = [("f", {"tags": ("a", "x")}), ("c", {"tags": ("b", "x")}), ("c", {})]
    report = report_of(*rows, by="tag")
    assert (report.papers, report.overall.applicable, counts(report)["x"]) == (3, 3, (2, 1, 0))
    assert "more than one" in report.criteria[0].test.reason
    parted = report_of(*rows, by="tag", filters={"tag": ("a", "b")})
    assert (list(counts(parted)), parted.criteria[0].test.method) == (["a", "b"], "yates")
    assert report_of(*rows, filters={"tag": ("unknown",)}).papers == 1


def test_which_papers_count_where():
    report = report_of(
        ("ff", {}),  # imported with final labels only
        ("fc cc .c", {"finished": False}),  # in dispute
        (".. .. ..", {"finished": False}),  # unrevealed
        ("f. f. f.", {}),  # its second criterion awaits a recheck
        ("uc cc fc", {"calibration": True}),
    )
    assert (report.papers, report.pending, report.awaiting_recheck) == (3, 2, 1)
    assert [(each.overall.applicable, each.awaiting_recheck) for each in report.criteria] == [(3, 0), (2, 1)]
    assert report.per_paper.all.histogram == [0, 1, 1]
    assert [each.agreement.pairs for each in report.criteria] == [2, 1]
    assert (report.reconciliation.disagreements, report.reconciliation.flaws_missed_by_one) == (1, 0)


def test_versions_count_once_and_are_compared_in_pairs():
    rows = [("f", {"id": at}) for at in range(1, 9)] + [("c", {"id": 10 + at, "follows": at}) for at in range(1, 7)]
    rows.append(("n", {"id": 17, "follows": 7, "year": 2016}))
    assert counts(report_of(*rows)) == {"2015": (8, 8, 0)}
    assert report_of(*rows, version="final").overall.flawed == 1
    paired = report_of(*rows, by="version")
    assert (paired.papers, counts(paired)) == (7, {"submitted": (7, 7, 0), "final": (6, 0, 0)})
    test = paired.criteria[0].test
    assert (test.method, test.fixed, test.introduced, test.p) == ("mcnemar", 6, 0, approx(2 / 2**6))


def test_pooled_years_get_no_trend():
    rows = [("f", {"year": 2010}), ("f", {"year": 2011}), ("c", {"year": 2012}), ("c", {"year": 2013})]
    assert report_of(*rows).criteria[0].trend.slope == approx(stats.linregress(range(4), [1, 1, 0, 0]).slope)
    pooled = report_of(*rows, pooled_years={2010: "2010-2011", 2011: "2010-2011", 2012: "2012", 2013: "2013"})
    assert list(counts(pooled)) == ["2010-2011", "2012", "2013"]
    assert not pooled.criteria[0].trend


def test_overall_agreement_needs_a_shared_scale_and_ac1_uses_each_scales_size():
    yes_no = (Label("y", "Yes", CountsAs.CORRECT), Label("n", "No", CountsAs.FLAWED))
    criteria = [TWO[0], TWO[1], CriterionSpec("Y", "y", scale=yes_no)]
    report = report_of(("ccc ccc ccc", {}), ("fff ccc fff", {}), criteria=criteria)
    assert "scale" in report.agreement.overall.reason
    assert [shared.criteria for shared in report.agreement.scales] == [["A", "B"], ["Y"]]
    # Shares 3/4 and 1/4 give a chance agreement of (3/8) / (labels - 1).
    assert [each.agreement.gwet_ac1 for each in report.criteria] == approx([3 / 7, 3 / 7, 1 / 5])


def test_a_pair_of_reviewers_keeps_its_sides_and_only_its_own_labels():
    data = survey_of(("fc cc fc", {}), ("cc fu fc", {}))
    seats = np.array([[[0, 1], [0, 1]], [[1, 0], [1, 2]]], dtype=np.int32)
    pairs = build_report(replace(data, seats=seats, reviewers=("Ann", "Bo", "Cy")), View()).agreement.reviewer_pairs
    assert [(pair.reviewers, pair.agreement.pairs) for pair in pairs] == [(("Ann", "Bo"), 3), (("Bo", "Cy"), 1)]
    assert pairs[0].agreement.confusion[1][0] == 2


def test_the_bootstrap_interval_is_near_the_published_one_in_any_order():
    # Gwet's abstractors: kappa 0.79641 with a standard error of 0.05891, AC1 0.84933 with 0.04322.
    cells = {"c c c": 13, "f f f": 20, "f u f": 7, "u f f": 4, "u u u": 56}
    rows = [(text, {}) for text, times in cells.items() for _ in range(times)]
    criteria = [replace(TWO[0], scale=TWO[0].scale[:3])]
    found = report_of(*rows, criteria=criteria).criteria[0].agreement
    for interval, value, error in (
        (found.cohen_kappa_interval, 0.79641, 0.05891),
        (found.gwet_ac1_interval, 0.84933, 0.04322),
    ):
        assert (interval.low, interval.high) == approx((value - 1.96 * error, value + 1.96 * error), abs=0.02)
    assert report_of(*reversed(rows), criteria=criteria).criteria[0].agreement == found


def test_the_bootstrap_draws_whole_papers():
    one = random_survey(60, 1)
    copies = [np.repeat(labels, 9, axis=1) for labels in (one.first, one.second, one.final)]
    nine = replace(one, criteria=one.criteria * 9, first=copies[0], second=copies[1], final=copies[2])
    intervals = [build_report(data, View()).agreement.overall.observed_interval for data in (one, nine)]
    assert intervals[0] == intervals[1]


def test_a_baseline_is_matched_by_code_and_names_the_rest():
    report = report_of(*[("fc", {})] * 8, *[("cc", {})] * 2)
    rows = (CountRow("c1", "2010", 10, 1, 1), CountRow("c1", "2015", 30, 4, 0), CountRow("Z9", "2015", 5, 1, 0))
    pooled = compare_with_baseline(report, Counts("year", rows))
    assert (pooled.only_in_survey, pooled.only_in_baseline) == (["C2"], ["Z9"])
    assert pooled.criteria[0].test.p == approx(stats.chi2_contingency([[6, 34], [8, 2]]).pvalue)
    assert pooled.criteria[0].difference.value == approx(0.8 - 0.15)
    assert compare_with_baseline(report, Counts("year", rows), "2010").criteria[0].baseline.applicable == 10
