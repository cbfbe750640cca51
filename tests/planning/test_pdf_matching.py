import pytest

from surveyapp.paper.record import Record
from surveyapp.paper.venues import series_name, venue_key
from surveyapp.planning.pdf_matching import Matcher

MATCHER = Matcher(
    {
        1: Record("Fast Fuzzing", doi="10.1000/a.1"),
        2: Record("Fast Fuzzing of Kernel Drivers in Practice", submission_id="12"),
        3: Record("Storks", doi="10.1000/volume"),
        4: Record("Egrets", doi="10.1000/volume"),
    }
)


@pytest.mark.parametrize(
    ("name", "page", "paper"),
    [
        ("x.pdf", "Journal of Birds 3\nFast Fuzzing\nAna Ruiz", 1),
        ("x.pdf", "FAST FUZZING\nof Kernel Drivers in Prac-\ntice∗\nAna Ruiz", 2),
        ("x.pdf", "https://doi.org/10.1000/A.1", 1),
        ("x.pdf", "Egrets\nDOI: 10.1000/volume", 4),
        ("x.pdf", "Fast Fuzzing:\nA Second Look\n10.1000/a.1", 1),
        ("10.1000_a.1.pdf", "", 1),
        ("conf15-paper012.pdf", "", 2),
        ("fast_fuzzing.PDF", "", 1),
        ("Ruiz et al. - 2015 - Fast Fuzzing of Kernel Drivers in P.pdf", "", 2),
    ],
)
def test_a_sure_match(name, page, paper):
    assert MATCHER.match(name, page).paper_id == paper


@pytest.mark.parametrize(
    ("name", "page", "suggested"),
    [
        ("x.pdf", "Fast Fuzzing Revisited", {1}),
        ("x.pdf", "Fast Fuzzing:\nA Second Look", {1}),
        ("Fast Fuzzing.pdf", "Fast Fuzzing\nfor Herons", {1}),
        ("x.pdf", "10.1000/volume", {3, 4}),
        ("x.pdf", "Extends 10.1000/a.1 and is 10.1000/new", {1}),
        ("12.pdf", "Storks", {2, 3}),
        ("x.pdf", "", set()),
    ],
)
def test_a_doubt_is_left_to_a_person(name, page, suggested):
    match = MATCHER.match(name, page)
    assert match.paper_id is None
    assert suggested <= set(match.suggestions)


def test_an_articles_number_in_the_titles_type_is_no_part_of_it():
    assert MATCHER.match("x.pdf", "140\nFast Fuzzing\nAna Ruiz", headline="140\nFast Fuzzing").paper_id == 1


def test_spellings_of_a_venue():
    spellings = [
        "IEEE Symposium on Security & Privacy",
        "2015 IEEE Symposium on Security and Privacy, SP 2015, San Jose, CA, USA, May 17-21, 2015",
        "Proceedings of the 31st IEEE Symposium on Security and Privacy (SP)",
    ]
    assert set(map(series_name, spellings[1:])) == {"IEEE Symposium on Security and Privacy"}
    assert len(set(map(venue_key, spellings))) == 1
    assert venue_key("IEEE European Symposium on Security and Privacy") != venue_key(spellings[0])
