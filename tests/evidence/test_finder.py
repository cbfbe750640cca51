"""The papers here are made up."""

import time

import pytest

from surveyapp.evidence import finder, passages

FILLER = "This sentence only fills the page and says nothing of any interest."


def found(pages, *cues):
    return [(pointer["page"], pointer["text"]) for pointer in finder.find(pages, {"X": cues})["criteria"]["X"]]


def suites(text):
    return {suite["name"]: suite for suite in finder.find([text], {})["suites"]}


def test_a_pointer_is_the_sentence_with_its_page():
    sentence = "As Lee et al. did, we use Ubuntu 20.04, e.g. for the runs in Fig. 3 and later."
    assert found([FILLER, f"{FILLER} {sentence} {FILLER}"], "ubuntu #") == [(2, sentence)]


def test_ligatures_and_broken_words():
    page = "We give the conﬁdence inter-\nval of each CPU-\nbound run, and of each real-\ntime run."
    text = "We give the confidence interval of each CPU-bound run, and of each realtime run."
    for cue in ["confidence interval", "cpu bound", "real time"]:
        assert found([page], cue) == [(1, text)]
    assert "real-time run" in found([page, "It is real-time."], "cpu bound")[0][1]


@pytest.mark.parametrize(
    "headings",
    [
        ["1 Introduction", "2 Related Work", "3 Experimental Results", "4 Closing Words"],
        ["I. I NTRODUCTION", "II. R ELATED W ORK", "III. E VALUATION", "IV. C ONCLUSION"],
        ["Introduction", "Background", "Evaluation", "Conclusions"],
    ],
)
def test_the_evaluation_comes_first_and_the_work_of_others_last(headings):
    pages = [
        f"{heading}\n{FILLER}\nThe baseline is called {name}." for heading, name in zip(headings, "wxyz", strict=True)
    ]
    assert [page for page, _ in found(pages, "baseline")] == [3, 1, 4, 2]


def test_a_numbered_line_in_a_table_does_not_end_the_evaluation():
    split = passages.split([f"5 Evaluation\n{FILLER}\n16 Threads Enabled\n2 Guest image\n{FILLER}"])
    assert {passage.section for passage in split} == {passages.Section.EVALUATION}


def test_more_cues_and_earlier_cues_rank_higher():
    pages = [f"{FILLER[:-1]} but {words}." for words in ["late", "early", "early and late"]]
    assert [page for page, _ in found(pages, "early", "late")] == [3, 2, 1]


@pytest.mark.parametrize("heading", ["References", "R EFERENCES", "7. REFERENCES", "Bibliography"])
@pytest.mark.parametrize("appendix", ["Appendix A: Set-up", "A More Results\n" + f"{FILLER}\n" * 12])
def test_the_bibliography_is_left_out_but_not_what_follows_it(heading, appendix):
    references = f"{heading}\n[1] A. Writer. The geometric\nmean. In Proc. X, 1986.\n[2] B. Writer. More. 2001."
    pages = [FILLER, references, f"{appendix}\nAll of these are geometric means."]
    assert [page for page, _ in found(pages, "geometric")] == [3]


def test_running_heads_are_left_out():
    pages = [f"Low Overhead for All {page}\n{FILLER}\nThe end{'!' * page}" for page in range(4)]
    assert found(pages, "overhead") == []
    assert len(found(pages[:2], "overhead")) == 2


def test_a_table_is_cut_to_readable_pieces():
    assert all(len(text) <= passages.LONGEST for _, text in found(["row 1.5 2.5\n" * 300, "x" * 2000], "row", "x*"))


def test_the_sentence_after_a_table_is_not_part_of_it():
    sentence = "The geometric mean of these overheads comes to about 9.4%."
    assert found([f"Program Before After\nmcf 301 310\nlbm 389 393\n{sentence}"], "geometric") == [(1, sentence)]


def test_a_scan_has_no_text():
    assert not finder.find(["", "2", "Scanned"], {})["has_text"]
    assert finder.find([FILLER], {})["has_text"]


@pytest.mark.parametrize("piece", ["a", "a-\n", "1", "1.", "A. ", "[1", "SPEC ", "References\n", "\n1"])
def test_odd_text_takes_no_longer_than_prose(piece):
    started = time.process_time()
    finder.find([piece * 30_000], {"X": ["a*", "#"]})
    assert time.process_time() - started < 3


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We run SPEC CPU2006.", ["SPEC CPU2006"]),
        ("We run SPECint 2000 and PARSEC 3.0.", ["SPEC CPU2000", "PARSEC"]),
        ("We run SPEC CPU® 2017.", ["SPEC CPU2017"]),
        ("We run SPEC'06 and SPEC2k.", ["SPEC CPU2000", "SPEC CPU2006"]),
        ("We run SPEC CPU 2006 and 2017.", ["SPEC CPU2006", "SPEC CPU2017"]),
        ("From SPEC we take gobmk, hmmer and sjeng.", ["SPEC CPU2006"]),
        ("The spec of 2006 keeps the CPU 17% busy, a parsec away; the CPU 17 times.", []),
    ],
)
def test_suites_are_recognized(text, names):
    assert list(suites(text)) == names


def test_the_suites_have_their_published_sizes():
    every = suites("SPEC CPU2000, SPEC CPU2006, SPEC CPU2017 and PARSEC")
    assert [len(suite["not_mentioned"]) for suite in every.values()] == [26, 29, 24, 13]


def test_programs_that_are_and_are_not_mentioned():
    suite = suites("On SPEC CPU2006, 400.perl-\nbench, 447.dealII and xalan suffer, unlike 505.mcf_r.")["SPEC CPU2006"]
    assert suite["mentioned"] == ["perlbench", "xalancbmk", "dealII"]
    assert "mcf" in suite["not_mentioned"]
    assert (suite["languages"]["povray"], suite["languages"]["tonto"]) == ("C++", "Fortran")


def test_everyday_words_count_only_among_programs():
    prose = "We compile SPEC CPU2000 with gcc, as is the state of the art in this field of work."
    assert suites(prose)["SPEC CPU2000"]["mentioned"] == []
    assert suites(f"{prose} The worst are art and twolf.")["SPEC CPU2000"]["mentioned"] == ["twolf", "art"]


def test_only_criteria_that_name_a_suite_are_about_suites():
    assert finder.is_about_suites(["error bar*", "spec-cpu*"])
    assert not finder.is_about_suites(["error bar*"])
