import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from surveyapp.evidence.cues import Index, describe


@pytest.mark.parametrize(
    ("cue", "hit", "miss"),
    [
        ("error bar*", "Error Bars show it", "an error in the bar"),
        ("mean", "the mean.", "this means"),
        ("real world", "real-world", "real big world"),
        ("# gb", "with 16GB", "many GB"),
        ("ubuntu #", "Ubuntu [3] 20.04", "Ubuntu [3] and"),
        ("#-%|#-x slower", "1.8× slower", "18 slower"),
        ("geomean|geometric-mean", "a geometric mean", "a geometric proof"),
        ("a | b c", "b c", "a b"),
        ("overhead + baseline", "the baseline has no overhead", "the baseline alone"),
        ("efficient", "eﬃcient", "inefficient"),
        ("±", "5 ± 1", "5 + 1"),
        ("größe", "GRÖSSE", "grosse"),
    ],
)
def test_syntax(cue, hit, miss):
    assert Index([[miss], [hit]]).matches(cue) == {1}


def test_a_phrase_does_not_run_from_one_text_into_the_next():
    assert Index([["an error"], ["bars"]]).matches("error bars") == set()


@pytest.mark.parametrize("cue", ["(a+)+$", "# " * 150, "a* " * 100, "a*|#|" * 60, "a + " * 75, "a" * 10**6])
def test_no_cue_is_slow(cue):
    index = Index([["a 1 " * 50 + "a" * 50 + "!"]] * 100)
    started = time.process_time()
    index.matches(cue)
    assert time.process_time() - started < 2


@settings(derandomize=True, deadline=None)
@given(st.text("ab1 #*|+-([\\%.\ud800", max_size=12))
def test_any_string_is_a_cue_that_cannot_match_an_empty_text(cue):
    assert Index([["a b 1 %"], [""]]).matches(cue) <= {0}


def test_description():
    assert describe("overhead*|slow-down + #-%") == "“overhead…/slow down” with “N%”"
