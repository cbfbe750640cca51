import json

import pytest

from surveyapp.errors import BadFile
from surveyapp.formats.references import read_references

ONE, TWO = "10.5555/heron.1", "10.5555/egret(2)"
SICI = "10.5555/(sici)1097-4571(199806)49:8<693::aid-asi4>3.0.co;2-0"


def dois(text, encoding="utf-8"):
    found = read_references(text.encode(encoding))
    assert found.skipped == []
    return [record.doi for record in found.records]


@pytest.mark.parametrize(
    "text",
    [
        f"{ONE}\n{TWO}",
        f"\r\nDOI\r\n{ONE.upper()}\r\n\r\n{TWO}\r\n",
        f"https://doi.org/{ONE}\nhttp://dx.doi.org/10.5555%2Fegret%282%29",
        f"doi:{ONE}, DOI: {TWO}.",
        f"{ONE};{TWO}",
        f'"doi"\n"{ONE}",\n"{TWO}"',
        f"# mine\n1. {ONE}\n2. <https://dl.acm.org/doi/abs/{TWO}>",
        f"- doi.org/{ONE}\n- {TWO}",
        f"DOI,Year\n{ONE},2015\n{TWO},2016",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_dois_as_people_list_them(text, encoding):
    assert dois(text, encoding) == [ONE, TWO]


def test_a_doi_may_hold_a_semicolon():
    assert dois(SICI) == [SICI]


@pytest.mark.parametrize(
    ("text", "arxiv_id", "version"),
    [
        ("1605.00001", "1605.00001", ""),
        ("arXiv: 0704.0001v2 [cs.CR]", "0704.0001", "v2"),
        ("https://arxiv.org/pdf/1605.00001v3.pdf", "1605.00001", "v3"),
        ("hep-th/9901001", "hep-th/9901001", ""),
    ],
)
def test_arxiv_ids(text, arxiv_id, version):
    (record,) = read_references(text.encode()).records
    assert (record.title, record.doi) == (f"arXiv:{arxiv_id}", f"10.48550/arxiv.{arxiv_id}")
    assert record.url == f"https://arxiv.org/abs/{arxiv_id}{version}"


@pytest.mark.parametrize("line", ["10.55/cut", "10.5555/ibis,2015", "10.5555/ibis see page 3"])
def test_a_line_that_is_not_just_ids_is_skipped_with_its_number(line):
    found = read_references(f"{ONE}\n{line}\n{TWO}".encode())
    assert (len(found.records), [problem.line for problem in found.skipped]) == (2, [2])


def test_a_table_with_titles_is_no_list():
    assert read_references(f"title,doi\nHerons,{ONE}".encode()).records[0].title == "Herons"
    with pytest.raises(BadFile, match="no column named “title”"):
        read_references(f"Topic,DOI\nHerons,{ONE}".encode())


def test_a_word_of_an_abstract_does_not_change_the_format():
    work = {"title": "Herons", "authorships": [], "abstract_inverted_index": {"issued": [0]}}
    assert read_references(json.dumps([work]).encode()).records[0].abstract == "issued"
