import io
import time

import pytest

from surveyapp.checklist.types import DEFAULT_SCALE, CountsAs, CriterionSpec, Label
from surveyapp.errors import BadFile
from surveyapp.formats.ratings.guess import guess_mapping, read_sheets
from surveyapp.formats.ratings.labels import Labels
from surveyapp.formats.ratings.mapping import Column, RatingsMapping, Role
from surveyapp.formats.ratings.rows import read_ratings
from surveyapp.formats.sheets import Sheet, write_xlsx
from surveyapp.imports.ratings.joining import join
from surveyapp.paper.record import Record

CRITERIA = [CriterionSpec("A1", "Not evaluating degradation"), CriterionSpec("B2", "Throughput as overhead")]
STORY = {
    "Caches": [
        ("Ann", {"A1": "correct", "B2": "n/a"}),
        ("Bo", {"A1": "flawed", "B2": "n/a"}),
        ("final", {"A1": "flawed"}),
    ]
}


def workbook(**sheets):
    out = io.BytesIO()
    tables = {name: [line.split(",") for line in text.splitlines()] for name, text in sheets.items()}
    write_xlsx(out, [Sheet(name, rows[0], rows[1:]) for name, rows in tables.items()])
    return out.getvalue()


def read(data, existing=None, correct=None, criteria=CRITERIA):
    tables = read_sheets(data if isinstance(data, bytes) else data.encode(), criteria)
    mapping = guess_mapping(tables, criteria)
    if correct:
        correct(mapping)
    mapping = RatingsMapping.from_json(mapping.to_json())
    return join(read_ratings(tables, mapping, criteria).checked(), (existing or {}).items())


def story(papers):
    return {paper.record.title: [(each.reviewer, each.labels) for each in paper.answers.values()] for paper in papers}


SHAPES = {
    "ours": "title,reviewer,A1,B2\nCaches,Ann,correct,n/a\nCaches,Bo,flawed,n/a\nCaches,final,flawed,",
    "ours, by hand": "Our ratings\n\n b2 ;Rater;a1;Paper\n"
    "NA;Ann;Correct;Caches\nn.a.;Bo;FLAWED;caches.\n;Final;flawed;Caches",
    "by name": "title,reviewer,A1: Not evaluating degradation,Throughput as overhead\n"
    "Caches,Ann,correct,n/a\nCaches,Bo,flawed,n/a\nCaches,consensus,flawed,",
    "long": "paper,reviewer,criterion,verdict,note\nCaches,Ann,A1,correct,\nCaches,Bo,a1,flawed,\n"
    "Caches,Ann,B2,not applicable,\nCaches,Bo,B2,N/A,\nCaches,final,A1,flawed,",
    "long, side by side": "paper,criterion,Ann,Bo,Final verdict\nCaches,A1,correct,flawed,flawed\nCaches,B2,n/a,n/a,",
    "wide": "title,A1 (Ann),A1 (Bo),B2 (Ann),B2 (Bo),A1 final\nCaches,correct,flawed,n/a,n/a,flawed",
    "wide, names in columns": "title,Reviewer 1,Reviewer 2,r1_A1,r1_B2,r2_A1,r2_B2,consolidated_A1\n"
    "Caches,Ann,Bo,correct,n/a,flawed,n/a,flawed",
    "wide, the second coder first": "title,coder 2,coder 1,A1_second,B2_second,A1_first,B2_first,A1_agreed\n"
    "Caches,Bo,Ann,flawed,n/a,correct,n/a,flawed",
    "wide, two header rows": ",Ann,,Bo,,Final\ntitle,A1,B2,A1,B2,A1\nCaches,correct,n/a,flawed,n/a,flawed",
    "a sheet each": workbook(
        About="Read me\nNothing here",
        Ann="title,A1,B2\nCaches,correct,n/a",
        Bo="B2,A1,title\nn/a,flawed,Caches",
        Consensus="title,A1\nCaches,flawed",
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_tells_the_same_story(shape):
    assert story(read(SHAPES[shape])) == STORY


def test_sheets_about_different_papers_are_not_reviewers():
    papers = read(workbook(Early="title,A1\nOne,flawed", Late="title,A1\nTwo,correct"))
    assert story(papers) == {"One": [("final", {"A1": "flawed"})], "Two": [("final", {"A1": "correct"})]}


def test_notes_stay_with_their_reviewer_and_criterion():
    (paper,) = read("title,Ann A1,Bo A1,Ann A1 note,Bo notes\nCaches,correct,flawed,'=see p. 3,Hard to read")
    assert [each.notes for each in paper.reviews] == [{"A1": "=see p. 3"}, {"": "Hard to read"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("title,A1\nOne,correct\nTwo,flawd", "Line 3: “flawd” is not a label of A1. Its labels are correct, flawed, u"),
        ("title,A1,Z9\nOne,correct,flawed", "Line 1: The column “Z9” holds labels but names no criterion"),
        ("title,A1,a1\nOne,correct,flawed", "“A1” and “a1” would both be read as A1"),
        ("title,year,A1\nOne,soon,correct", "Line 2: “soon” is not a year"),
        ("title,A1\n,correct", "Line 2: The row has neither a title nor a DOI"),
        ("title,A1\nFast, correct,flawed", "Line 2: The row has more cells than the header"),
        ("title,reviewer,A1\nOne,,correct", "Line 2: The row names no reviewer"),
        ("paper,criterion,verdict\nOne,Z9,correct", "Line 2: “Z9” is not a criterion. The criteria are A1, B2"),
        ("name,A1\nOne,correct", "No column says which paper"),
        ("title,year\nOne,2015", "No column holds verdicts"),
        ("title,A1\n", "no ratings"),
        ("title,A1\nOne,correct\nOne,flawed", "Line 3: .* “correct” on line 2"),
        ("doi,A1\n10.1000/x,correct", "No paper has the DOI"),
    ],
)
def test_refusals_give_line_value_and_what_is_allowed(text, message):
    with pytest.raises(BadFile, match=message):
        read(text)


def test_a_person_corrects_columns_labels_and_criteria():
    def correct(mapping):
        mapping.sheets[0].columns[0] = Column(Role.TITLE)
        mapping.sheets[0].reviewer = "Ann"
        mapping.labels = {"A1": {"ok": "correct", "todo": ""}}
        mapping.criteria = {"slowdown": "A1", "style": ""}

    text = "what,criterion,verdict\nOne,slowdown,ok\nOne,B2,todo\nOne,style,poor"
    assert story(read(text, correct=correct)) == {"One": [("Ann", {"A1": "correct"})]}


def test_labels_match_in_usual_spellings_and_no_further():
    labels = Labels(DEFAULT_SCALE)
    assert [labels.find(text) for text in ("Under-specified", "N / A", "Correct.")] == [
        "underspecified",
        "n/a",
        "correct",
    ]
    assert {labels.find(text) for text in ("incorrect", "flawed?", "f", "-", "#N/A", "not flawed", "1")} == {None}
    named = [("A+", "Available and open"), ("A-", "Available"), ("1", "Poor"), ("TRUE", "Described")]
    labels = Labels(tuple(Label(label, name, CountsAs.CORRECT) for label, name in named))
    spelled = ("a-", "3 available & open", "1.0", "T", "A", "1 available", "n/a")
    assert [labels.find(text) for text in spelled] == ["A-", "A+", "1", "TRUE", None, None, None]


def test_numbered_codes_stay_apart():
    criteria = [CriterionSpec("1.11", "First"), CriterionSpec("11.1", "Second")]
    papers = read("title,11.1,1.11\nOne,flawed,correct", criteria=criteria)
    assert papers[0].final.labels == {"11.1": "flawed", "1.11": "correct"}


class TestJoining:
    EXISTING = {
        1: Record("Caches", year=2010, doi="10.1000/a"),
        2: Record("Caches", year=2015),
        3: Record("Heaps", year=2015, doi="10.1000/volume"),
        4: Record("Stacks", year=2015, doi="10.1000/volume"),
    }

    @pytest.mark.parametrize(
        ("row", "paper"),
        [
            ("Caches: a study,2010,https://doi.org/10.1000/A", 1),
            ("Renamed,2010,10.1000/a", None),
            ("CACHES.,2015.0,", 2),
            ("Caches,2020,", None),
            ("<i>Caches</i>&nbsp;,2015,", 2),
            ("Stacks,,10.1000/volume", 4),
            ("Heaps,,", 3),
        ],
    )
    def test_by_the_rules_for_duplicates(self, row, paper):
        assert [each.id for each in read(f"title,year,doi,A1\n{row},flawed", self.EXISTING)] == [paper]

    @pytest.mark.parametrize("row", ["Caches,,", ",,10.1000/volume"])
    def test_an_ambiguous_match_is_refused(self, row):
        with pytest.raises(BadFile, match=r"Line 2: .* is ambiguous: it matches 2 papers"):
            read(f"title,year,doi,A1\n{row},flawed", self.EXISTING)

    def test_new_papers_that_share_a_doi_or_a_title_stay_apart(self):
        assert len(read("title,doi,A1\nOne,10.1000/v,flawed\nTwo,10.1000/v,flawed")) == 2
        assert len(read("paper,title,A1\n7,Editorial,flawed\n8,Editorial,flawed")) == 2


@pytest.mark.slow
def test_only_a_long_sheet_may_pass_the_usual_limit_of_rows():
    long = "title,reviewer,criterion,verdict\n" + "Caches,Ann,A1,flawed\n" * 100_001
    assert len(read_sheets(long.encode(), CRITERIA)[0].rows) == 100_001
    with pytest.raises(BadFile, match="limit of 100,000 records"):
        read("title,A1\n" + "Caches,flawed\n" * 100_001)


def test_guessing_takes_time_in_proportion_to_the_checklist():
    def seconds(count):
        criteria = [CriterionSpec(f"C{number}", f"Made-up flaw {number} of many") for number in range(count)]
        header = [f"{who} {each.code}" for each in criteria for who in ("Ann", "Bo")]
        tables = read_sheets(f"title,{','.join(header)}\nCaches{',flawed' * len(header)}".encode(), criteria)
        began = time.process_time()
        (sheet,) = guess_mapping(tables, criteria).sheets
        assert sheet.columns[-1] == Column(Role.VERDICT, criteria[-1].code, "Bo")
        return time.process_time() - began

    assert seconds(500) < 30 * seconds(50) + 0.2


def test_a_column_that_compares_two_reviewers_is_left_out_even_if_it_holds_labels():
    scale = (Label("TRUE", "True", CountsAs.FLAWED), Label("FALSE", "False", CountsAs.CORRECT))
    papers = read(
        "title,A1_Ann,A1_Bo,A1_match\nOne,TRUE,FALSE,FALSE", criteria=[CriterionSpec("A1", "Slow", scale=scale)]
    )
    assert story(papers) == {"One": [("Ann", {"A1": "TRUE"}), ("Bo", {"A1": "FALSE"})]}
