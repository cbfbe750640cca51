import random
from dataclasses import replace

import pytest

from surveyapp.paper.matching import normal_doi, title_key
from surveyapp.paper.record import Record
from surveyapp.planning import duplicates
from surveyapp.planning.duplicates import Index, likely_duplicates

PAPER = Record(
    "Heron: Fast Fuzzing of Kernel Drivers", authors=("Ana Martínez", "Wei Zhang"), year=2015, doi="10.1000/a"
)


def merges(a, b):
    index = Index()
    index.add(a, "found")
    return index.find(b) == "found"


def test_title_keys():
    assert title_key("Élan & Ørn: a {fast}-path.") == title_key("elan and orn - A Fast Path")
    assert len({title_key(t) for t in ("C", "C++", "C#", "系统安全", "网络安全", "???", "!!!")}) == 7


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("https://doi.org/10.1109%2FSP.2015.45?x=1", "10.1109/sp.2015.45"),
        ("(doi: 10.1016/S0140-6736(05)1).", "10.1016/s0140-6736(05)1"),
        ("10.1.1.183.3323", ""),
    ],
)
def test_normal_doi(text, doi):
    assert normal_doi(text) == doi


@pytest.mark.parametrize(
    "changes",
    [
        {"title": "HERON - fast fuzzing of kernel drivers.", "doi": ""},
        {"authors": ("A. Martinez", "W Zhang", "I. Kay"), "doi": ""},
        {"authors": ("Zhang Wei",)},
        {"authors": ()},
        {"title": "Heron", "year": 2016},
        {"title": "Heron: Fast Fuzing of Kernel Drivers", "year": None},
    ],
)
def test_the_same_paper_merges(changes):
    assert merges(PAPER, replace(PAPER, **changes))


@pytest.mark.parametrize(
    "changes",
    [
        {"authors": ("Ivo Kay",)},
        {"authors": ("Ana Martínez", "Wei Li")},
        {"authors": ("Ana Martínez", "Wen Zhang")},
        {"authors": ("B. Martínez",)},
        {"year": 2016, "doi": ""},
        {"venue": "CoRR", "doi": ""},
        {"title": "Heron: Fast Fuzzing of Kernel Parsers"},
    ],
)
def test_another_paper_does_not(changes):
    assert not merges(PAPER, replace(PAPER, **changes))


ARTICLE = replace(PAPER, doi="", venue="Journal of Made-up Systems", volume="12", pages="943-951")


@pytest.mark.parametrize(
    "changes",
    [
        {"venue": "J Made Syst", "volume": "", "pages": ""},
        {"venue": "Zeitschrift für erfundene Systeme", "pages": ""},
        {"volume": "12 Suppl 1", "pages": "S943–S951"},
        {"title": f"Brief report: {PAPER.title}", "pages": "942-51"},
        {"title": "Heron", "year": 2016},
        {"title": f"[{PAPER.title}]. [Review] [16 refs] [Spanish]", "pages": ""},
        {"pages": "1-9"},
    ],
)
def test_an_article_merges_however_a_catalogue_writes_it(changes):
    assert merges(ARTICLE, replace(ARTICLE, **changes))


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"venue": "Kernel Letters", "volume": "3"}, "The same title and year, with another venue"),
        ({"volume": "13"}, "The same title and year, with another volume"),
        ({"pages": "2205"}, "The same title and year, with other pages"),
        ({"title": "Heron: Fast Fuzzing of Kernel Parsers"}, "A similar title on the same pages"),
        ({"title": f"Erratum: {PAPER.title}", "pages": "1200"}, "A similar title by the same authors"),
    ],
)
def test_what_appeared_elsewhere_is_only_suggested(changes, reason):
    other = replace(ARTICLE, **changes)
    assert not merges(ARTICLE, other)
    assert [pair.reason for pair in likely_duplicates([ARTICLE, other])] == [reason]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("ACM CCS", "Proceedings of the 22nd Conference on Computer and Communications Security", True),
        ("S&P", "2015 IEEE Symposium on Security and Privacy (SP)", True),
        ("EuroSys '15", "European Conference on Computer Systems", True),
        ("USENIX Security", "24th USENIX Security Symposium", True),
        ("CCS", "", True),
        ("USENIX Security", "USENIX ATC", False),
        ("Workshop A", "Workshop B", False),
        ("CCS", "NDSS", False),
    ],
)
def test_a_venue_may_be_abbreviated(one, other, same):
    assert merges(replace(PAPER, doi="", venue=one), replace(PAPER, venue=other)) == same


@pytest.mark.parametrize(
    ("one", "other", "changes", "same"),
    [
        ("Cache behavior of kernels", "Cache Behaviour of Kernels.", {}, True),
        ("Cache behavior of kernels", "Cache behaviour of kernels", {"venue": ""}, False),
        ("Cache behavior of kernels", "Cache behaviour of kernels", {"authors": ()}, False),
        ("Symmetric ciphers on chips", "Asymmetric ciphers on chips", {}, False),
        ("Attacks on SHA256 circuits", "Attacks on SHA2256 circuits", {}, False),
        ("On interprocedural analysis", "On intraprocedural analysis", {}, False),
    ],
)
def test_another_spelling_merges_only_if_all_else_agrees(one, other, changes, same):
    assert merges(replace(ARTICLE, title=one), replace(ARTICLE, title=other, pages="", **changes)) == same


def test_one_doi_outweighs_the_venue_and_two_outweigh_everything():
    assert merges(replace(PAPER, venue="ESORICS"), replace(PAPER, venue="Lecture Notes in Computer Science"))
    assert not merges(replace(ARTICLE, doi="10.1000/a"), replace(ARTICLE, doi="10.1000/b"))


def test_a_record_that_says_little_fits_several_papers():
    index = Index()
    for venue in ("CCS", "NDSS"):
        index.add(replace(PAPER, venue=venue, doi=""), venue)
    assert list(index.find_all(Record(PAPER.title, year=2015))) == ["CCS", "NDSS"]


def test_a_repeat_is_found_among_many_namesakes():
    index = Index()
    editorials = [Record("Editorial", year=2015, volume=str(volume)) for volume in range(1, 60)]
    for record in editorials:
        assert index.find(record) is None
        index.add(record, record.volume)
    assert [index.find(record) for record in editorials] == [record.volume for record in editorials]


def test_numbered_titles_under_one_doi_stay_apart():
    first, second = (replace(PAPER, title=f"{PAPER.title}, Part {number}") for number in ("I", "II"))
    assert not merges(first, second)
    assert not merges(replace(first, title=f"{PAPER.title} 1"), replace(first, title=f"{PAPER.title} 2"))


def test_a_submission_is_known_by_venue_year_and_id():
    first = replace(PAPER, submission_id="12", venue="CCS")
    assert merges(first, replace(first, title="A new title", doi=""))
    assert not merges(first, replace(first, submission_id="13"))
    assert not merges(first, replace(first, venue="NDSS"))
    assert not merges(first, replace(first, year=2016, title="Another paper"))


def test_a_preprint_is_suggested_and_strangers_are_not():
    records = [
        PAPER,
        Record("Editorial", authors=("Ivo Kay",), year=2015),
        Record("Fast fuzzing of kernel drivers", authors=("A. Martinez", "W. Zhang"), year=2014, venue="arXiv"),
        Record("Editorial", authors=("Lee King",), year=2015),
        Record("Heron: Fast Fuzzing of Kernel Parsers", authors=("Lee King",), year=2015, doi=PAPER.doi),
    ]
    assert [(pair.first, pair.second) for pair in likely_duplicates(records)] == [(0, 2)]


def test_comparisons_grow_in_proportion_even_when_all_share_a_doi(monkeypatch):
    rng = random.Random(1)
    words = [f"w{n}" for n in range(40)]
    records = [Record(" ".join(["on the", *rng.sample(words, 6)]), doi="10.1000/vol") for _ in range(600)]
    compared = []
    monkeypatch.setattr(duplicates, "_why_likely", lambda *pair: compared.append(pair))
    monkeypatch.setattr(duplicates, "titles_alike", lambda *pair: compared.append(pair))
    index = Index()
    for at, record in enumerate(records):
        assert index.find(record) is None
        index.add(record, at)
    likely_duplicates(records)
    assert 600 < len(compared) < 600 * 60
    assert index.find(records[-1]) == 599
