"""One made-up paper in every format, and the awkward cases of each."""

import io
import json

import pytest
import xlsxwriter
from hypothesis import example, given, settings
from hypothesis import strategies as st

from surveyapp.errors import BadFile
from surveyapp.formats.references import read_references
from surveyapp.formats.references.names import split_names
from tests.formats.test_tables import ods, ods_row

RIS = """TY  - CONF
T1  - Fast &amp; safe
  herons
A1  - Martínez, Ana
A1  - McKay, Ivo
Y1  - 2015/08//
T2  - CCS
DO  - 10.1000/AB"""
PUBMED = """
PMID- 1
DP  - 2015 May 28
TI  - Fast & safe
      herons.
LID - S1 [pii]
LID - 10.1000/ab [doi]
FAU - Martínez, Ana
AU  - Martínez A
FAU - McKay, Ivo
JT  - CCS
"""
WEB_OF_SCIENCE = """FN Clarivate
VR 1.0
PT J
AF Martínez, Ana
   McKay, Ivo
TI Fast & safe
   herons
SO CCS
PY 2015
DI 10.1000/ab
ER

EF"""
ENDNOTE_RECORD = """<record><contributors><authors><author><style>Martínez, Ana</style></author>
<author>McKay, Ivo</author></authors></contributors><titles><title><style>Fast &amp; </style><style>safe herons</style>
</title><secondary-title>CCS</secondary-title></titles><dates><year><style>2015</style></year></dates>
<electronic-resource-num>10.1000/ab</electronic-resource-num></record>"""
CSL_ITEM = {
    "title": "Fast & <i>safe</i> herons",
    "author": [{"family": "Martínez", "given": "Ana"}, {"literal": "Ivo McKay"}],
    "issued": {"date-parts": [["2015", 8]]},
    "container-title": ["CCS"],
    "DOI": "10.1000/ab",
}
DBLP_HIT = {
    "authors": {"author": [{"@pid": "1", "text": "Ana Martínez 0001"}, "Ivo McKay"]},
    "title": "Fast &amp; safe herons.",
    "venue": "CCS",
    "year": "2015",
    "doi": "10.1000/AB",
}
OPENALEX_WORK = {
    "display_name": "Fast & <scp>safe</scp> herons",
    "authorships": [{"author": {"display_name": name}} for name in ("Ana Martínez", "Ivo McKay")],
    "publication_year": 2015,
    "primary_location": {"source": {"display_name": "CCS"}},
    "doi": "https://doi.org/10.1000/ab",
}
SEMANTIC_SCHOLAR_PAPER = {
    "externalIds": {"DOI": "10.1000/AB"},
    "title": "Fast & safe herons",
    "authors": [{"authorId": "1", "name": "Ana Martínez"}, {"name": "Ivo McKay"}],
    "year": 2015,
    "venue": "",
    "journal": {"name": "CCS"},
}
ROW = "Fast & safe herons,{},2015,CCS,10.1000/ab"
NAMES = '"Martínez, Ana; McKay, Ivo"'
FILES = {
    "RIS": RIS,
    "PubMed": PUBMED,
    "Web of Science text": WEB_OF_SCIENCE,
    "EndNote XML": f'<?xml version="1.0" encoding="UTF-8"?><xml><records>{ENDNOTE_RECORD}</records></xml>',
    "EndNote tagged": "%0 Conference Paper\n%T Fast & safe herons\n%A Martínez, Ana\n%A McKay, Ivo\n%B CCS\n%D 2015\n"
    "%R 10.1000/ab",
    "ERIC": "OWN - ERIC\nTI  - Fast & safe herons\nAU  - Martínez, Ana\nAU  - McKay, Ivo\nJT  - CCS\nDP  - 2015\n"
    "AID - http://dx.doi.org/10.1000/ab",
    "OpenAlex JSON": json.dumps({"meta": {"count": 1}, "results": [OPENALEX_WORK], "group_by": []}),
    "Semantic Scholar JSON": json.dumps({"total": 1, "data": [SEMANTIC_SCHOLAR_PAPER]}),
    "CSL-JSON": json.dumps([CSL_ITEM], indent=1),
    "DBLP JSON": json.dumps({"result": {"hits": {"hit": [{"info": DBLP_HIT}]}}}),
    "BibTeX": "@article{a, title={Fast & safe herons},\nauthor={Martínez, Ana and Ivo McKay}, year=2015,\n"
    "journal={CCS}, doi={10.1000/ab}}",
    "a table": "Our papers\n\n TITLE ;Authors;Year;Venue;DOI\n"
    "Fast & safe herons;Ana Martínez, Ivo McKay;2015.0;CCS;10.1000/ab",
    "IEEE Xplore table": "Document Title,Authors,Publication Year,Publication Title,DOI,Document Identifier\n"
    + ROW.format("Ana Martínez; Ivo McKay"),
    "Scopus table": "Title,Author full names,Year,Source title,DOI,Source,EID\n"
    + ROW.format('"Martínez, Ana (571); McKay, Ivo (572)"')
    + ",shifted,Scopus,2-s2",
    "Web of Science table": "TI,AF,PY,SO,DI,ID,UT\n" + ROW.format(NAMES),
    "Springer table": "Item Title,Authors,Publication Year,Publication Title,Item DOI\n"
    + ROW.format("Ana MartínezIvo McKay"),
    "Zotero table": "Title,Author,Publication Year,Publication Title,DOI,Abstract Note\n" + ROW.format(NAMES),
    "Publish or Perish table": "Title,Authors,Year,Source,DOI,GSRank\n" + ROW.format('"Ana Martínez, Ivo McKay, ..."'),
}


def read(text):
    return read_references(text.encode())


def titles(found):
    return [record.title for record in found.records]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\r\n")]
)
@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_paper(kind, encoding, newline):
    found = read_references(FILES[kind].replace("\n", newline).encode(encoding))
    assert (found.format, found.skipped, found.warnings) == (kind, [], [])
    assert [(r.title, r.authors, r.year, r.venue, r.doi) for r in found.records] == [
        ("Fast & safe herons", ("Ana Martínez", "Ivo McKay"), 2015, "CCS", "10.1000/ab")
    ]


def test_a_workbook():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Title", "Year", "Submission ID", "Tags", "Decision"])
        sheet.write_row(1, 0, ["Herons", 2015, 12, "a; b", "accept"])
    (record,) = read_references(data.getvalue()).records
    assert (record.line, record.year, record.submission_id) == (2, 2015, "12")
    assert (record.tags, record.decision) == (("a", "b"), "accept")


def test_an_ods_workbook_with_typed_and_repeated_cells():
    year = '<table:table-cell office:value-type="float" office:value="2015"><text:p>2,015</text:p></table:table-cell>'
    gap = '<table:table-cell table:number-columns-repeated="2"/>'
    names = '<table:table-cell office:value-type="string"><text:p>Ana<text:s/>Martínez; Ivo McKay</text:p>'
    names += "</table:table-cell>"
    rows = [
        ods_row("Our papers"),
        ods_row("Title", "DOI", "Venue", "Year", "Authors"),
        ods_row("Fast &amp; safe").replace("</table:table-row>", f"{gap}{year}{names}</table:table-row>"),
        f'<table:table-row table:number-rows-repeated="1048573">{gap}</table:table-row>',
    ]
    (record,) = read_references(ods("".join(rows))).records
    assert (record.line, record.title, record.year) == (3, "Fast & safe", 2015)
    assert record.authors == ("Ana Martínez", "Ivo McKay")


def test_ris_records_survive_missing_ends_and_keep_their_lines():
    found = read("Exported today\n\nTY  - JOUR\nTI  - One\nTY - JOUR\nTI - Two\nER  -\nTY  - JOUR\nER  -\nTI  - Three")
    assert [(record.line, record.title) for record in found.records] == [(3, "One"), (5, "Two"), (10, "Three")]
    assert [problem.line for problem in found.skipped] == [8]


def test_a_repeated_ris_tag_does_not_run_into_the_first():
    assert titles(read("TY  - JOUR\nTI  - \nTI  - Fast\n herons\nTI  - Garzas\n veloces\nER  -")) == ["Fast herons"]


def test_a_broken_json_item_costs_no_other():
    found = read('[\n {"title": "One"},\n {"title": "Two" "x": 1},\n 7,\n {"title": "Three"}\n]')
    assert titles(found) == ["One", "Three"]
    assert found.skipped[0].line == 3


def test_a_broken_endnote_record_costs_no_other():
    found = read(f"<xml><records>\n<record><titles>&oops;</record>\n{ENDNOTE_RECORD}</records></xml>")
    assert (titles(found), [problem.line for problem in found.skipped]) == (["Fast & safe herons"], [2])


def test_a_problem_in_a_file_of_one_line_names_its_record():
    assert read('[{"title": "One"}, {}]').skipped[0].message == "Record 2: This entry has no title."


def test_volumes_are_skipped():
    dblp = {"result": {"hits": {"hit": [{"info": {"title": "Proceedings.", "type": "Editorship"}}]}}}
    scopus = "Authors,Title,Document Type,EID\n[No author name available],Proceedings,Conference Review,1"
    for text in (json.dumps(dblp), scopus):
        with pytest.raises(BadFile, match=r"No record of the file.*\nLine \d: .*whole volume"):
            read(text)


def test_an_unquoted_comma_never_cuts_a_title_silently():
    found = read("title,year,venue\nFast, safe,2015,CCS\nHerons,2015,CCS, Denver\n")
    assert titles(found) == ["Herons"]
    assert ([p.line for p in found.skipped], [p.line for p in found.warnings]) == ([2], [3])


def test_a_plain_table_loses_its_markup_but_keeps_its_dollars():
    found = read('title,url,bibtex\n<b>$x$</b> &amp;,javascript:alert(1),"\n@article{a, title={B}}"')
    assert [(record.title, record.url) for record in found.records] == [("$x$ &", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("name,year\nA,2015", "no column named “title”"),
        ("title,year\n", "no papers"),
        ("[]", "no papers"),
        ("<!DOCTYPE html><html>", "web page"),
        ("%PDF-1.7", "PDF"),
        ('[{"title" "B"}]', "JSON is broken"),
        pytest.param("@a{b,}\n" * 100_001, "100,000 records", id="too many"),
    ],
)
def test_a_useless_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(BadFile, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Heiner M., Sriram K.", ["M. Heiner", "K. Sriram"]),
        ("Heiner, M., Van Dam, K.J., & Li, X.", ["M. Heiner", "K.J. Van Dam", "X. Li"]),
        ("Ana Ruiz, Ivo Kay, and Lee King, Jr.", ["Ana Ruiz", "Ivo Kay", "Lee King Jr."]),
        ("Zhai, Q. J. and Yue, X. Y.", ["Q. J. Zhai", "X. Y. Yue"]),
        ("van der Berg, Ana Maria", ["Ana Maria van der Berg"]),
        ("Ana Ruiz (Uni A, Spain); Ivo Kay (B)", ["Ana Ruiz", "Ivo Kay"]),
        ("Ana Ruiz et al.", ["Ana Ruiz"]),
        ("Anonymous", []),
    ],
)
def test_author_lists(text, names):
    assert split_names(text) == names


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(sorted(FILES)),
    st.integers(0, 400),
    st.integers(0, 30),
    st.text('{}[]"\\$@,=#\n<>-&1aé\0', max_size=6),
)
@example(min(FILES), 0, 0, "")
def test_a_damaged_file_is_read_or_refused_but_never_crashes(kind, at, cut, noise):
    text = FILES[kind]
    damaged = text[:at] + noise + text[at + cut :]
    try:
        found = read(damaged)
    except BadFile:
        assert damaged != text
        return
    assert found.entries
    assert all(record.title and "\0" not in record.title for record in found.records)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(sorted(FILES)), st.from_regex(r"[A-Z][a-z]{3,8}( [a-zé]{2,8}){1,4}", fullmatch=True))
def test_a_file_with_any_plain_title_is_read(kind, title):
    first, *others = read(FILES[kind]).records
    word = first.title.split()[0]
    found = read(FILES[kind].replace(word, f"{title} {word}"))
    assert found.records[0].title == f"{title} {first.title}"
    assert len(found.records) == 1 + len(others)
