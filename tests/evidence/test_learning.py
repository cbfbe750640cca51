"""All papers here are made up."""

import pytest

from surveyapp.checklist.types import CriterionSpec
from surveyapp.evidence import finder, learning
from surveyapp.evidence.learning import Example, Lesson, Place, Wording

FUNDING = "This work was funded by the Heron Trust, to whom all of us are grateful."
WHISKERS = "Whiskers mark the quartiles of thirty launches on an idle machine."
FILLER = "Nothing else worth telling happens anywhere around here, number {}."


def filler(count):
    return "\n".join(FILLER.format(number) for number in range(count))


def found(pages, lesson, cues=()):
    return finder.find(pages, {"X": cues}, {"X": lesson})["criteria"]["X"]


def texts(lesson, cues=()):
    return [pointer["text"] for pointer in found([filler(3), FUNDING, filler(9), WHISKERS], lesson, cues)]


@pytest.mark.parametrize("key", ["name", "question", "guidance"])
def test_without_cues_it_searches_by_the_wording(key):
    criterion = CriterionSpec(**{"code": "X", "name": "Item 3", key: "Is the funding described?"})
    assert texts(learning.lesson_of(criterion)) == [FUNDING]


def test_examples_teach_words_that_the_wording_lacks():
    assert texts(Lesson(Wording("No variance"))) == []
    assert texts(Lesson(Wording("No variance"), [Example("Each whisker spans a quartile.")])) == [WHISKERS]


def test_cues_replace_the_wording_and_blend_with_examples():
    assert texts(Lesson(Wording("Funding")), ["whisker*"]) == [WHISKERS]
    assert texts(Lesson(Wording(""), [Example("Funded by a trust.")]), ["whisker*"]) == [WHISKERS, FUNDING]


@pytest.mark.parametrize(("part", "page"), [("methods", 1), ("discussion", 2)])
def test_the_part_that_quotes_came_from_counts(part, page):
    pages = [f"Methods\n{filler(8)}\n{WHISKERS}\n{filler(8)}", f"Discussion\n{filler(8)}\nOur {WHISKERS}\n{filler(8)}"]
    assert found(pages, Lesson(Wording(""), [Example("Whiskers.", Place(part, 0.5))] * 3))[0]["page"] == page


def test_a_quote_is_placed_by_its_page_and_words():
    pages = [f"1 Introduction\n{FUNDING}", f"2 Our Heron\n{WHISKERS}", f"3 Measuring Performance\n{WHISKERS}"]
    quotes = [(1, "funded by the\nHeron Trust"), (2, WHISKERS), (3, WHISKERS), (1, WHISKERS), (1, "…")]
    parts = [place and place.part for place in learning.locate(pages, quotes)]
    assert parts == ["introduction", "methods", "results", None, None]


def test_an_empty_paper():
    assert found([""], Lesson(Wording("Funding"), [Example(FUNDING, Place("end", 1))])) == []
