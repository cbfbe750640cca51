"""The built-in checklists are complete, and their cues find what papers typically write. The sentences are made up."""

import pytest

from surveyapp.evidence import cues, finder
from surveyapp.evidence.checks.catalogue import CHECKS
from surveyapp.formats.checklist_toml import built_in, built_in_names

SENTENCES = {
    "A1": "In the worst case, a syscall-heavy loop, the overhead reaches 41%.",
    "A2": "We omit dealII and omnetpp, as these two benchmarks crash under our pass.",
    "A3": "We vary the number of clients from 1 to 64 and keep everything else fixed.",
    "B1": "Our micro-benchmarks time one empty call through the new gate, in a tight loop.",
    "B2": "The server's CPU utilization stayed near one half throughout all of these tests.",
    "B3": "This makes the checked build 75% slower, going from 5 s to 20 s.",
    "B4": "Standard deviations stayed under one per cent, so that we do not draw them.",
    "B5": "The geomean over all nineteen programs comes to a modest 6.1 per cent.",
    "C1": "Since no such chip can be bought yet, we emulate the extension in QEMU.",
    "C2": "We chose a workload of large static files, which is I/O-bound and representative.",
    "C3": "Profile-guided placement uses the train inputs that ship with each program.",
    "D1": "All times are normalized to the uninstrumented build, which is our baseline.",
    "D2": "We compare the new allocator with our earlier work and with the state of the art.",
    "D3": "For a fair comparison we re-implemented their scheme on top of our own.",
    "E1": "To sum up, this paper makes three contributions, which we list below.",
    "E2": "Peak memory usage grows by a third, mostly because of the shadow tables.",
    "E3": "A week of ordinary browsing produced no false alarms on any of the machines.",
    "E4": "An ablation shows what is lost by disabling each optimization in its turn.",
    "F1": "Our desktop has a Ryzen 7 5800X clocked at 3.8GHz and 32GB of DDR4.",
    "F2": "The programs were built by Clang 14.0 on a fresh copy of Debian 12.",
    "F3": "Figure 7 has one bar for each benchmark, sorted from left to right by name.",
    "F4": "Our design thus has half the overhead compared to the best earlier one.",
}


def test_each_flaw_points_first_to_its_own_sentence():
    its_cues = {criterion.code: criterion.cues for criterion in built_in().criteria}
    found = finder.find(list(SENTENCES.values()), its_cues)["criteria"]
    assert {code: pointers[0]["text"] for code, pointers in found.items()} == SENTENCES


@pytest.mark.parametrize("name", built_in_names())
def test_every_criterion_is_complete(name):
    checklist = built_in(name)
    assert checklist.sources
    assert any(criterion.checks for criterion in checklist.criteria)
    for criterion in checklist.criteria:
        assert all([criterion.group, criterion.question, criterion.guidance, criterion.advice, criterion.requirements])
        assert list(criterion.when) == [label.label for label in criterion.scale]
        assert set(criterion.checks) <= set(CHECKS)
        assert criterion.cues
        for cue in criterion.cues:
            first_choices = " ".join(word.split("|")[0] for word in cue.split()).replace("#", "7")
            assert cues.Index([[first_choices]]).matches(cue), cue


@pytest.mark.parametrize("name", ["dependability-benchmarks", "cpu-evaluation", "detection-tools"])
def test_adaptations_say_that_they_are_not_validated(name):
    assert "has not been validated in a study" in built_in(name).description
    assert 10 <= len(built_in(name).criteria) <= 16
