import pytest

from surveyapp.errors import BadFile
from surveyapp.imports.ratings import undoing
from surveyapp.imports.ratings.importing import import_ratings
from surveyapp.models import Outcome, RatingsImport, Review
from surveyapp.operations import integrity
from tests.questions import QUESTIONS, answer, outcomes_of, submit

HEADER = "title,year,reviewer,eval,suites,subset,overhead,platform,remark\n"
OPEN = "Ann,measured,own; spec,flawed,5 %,correct,One"
CLOSED = "Bo,None,,,,correct,Two"


@pytest.fixture
def checklist():
    return QUESTIONS


@pytest.fixture
def bring(chair):
    def bring(*rows, title="Caches"):
        summary = import_ratings(chair.member, (HEADER + "".join(f"{title},2015,{row}\n" for row in rows)).encode())
        assert integrity.faults() == []
        return summary

    return bring


def finals(survey):
    return list(outcomes_in_order(survey).values())


def outcomes_in_order(survey):
    found = outcomes_of(survey.papers.get())
    return {each.code: found.get(each.code) for each in QUESTIONS.criteria}


def undo_last(chair):
    undoing.undo(chair.member, RatingsImport.objects.filter(undone_at=None).latest("pk").pk)


def test_cells_of_every_kind_are_read_and_the_same_file_changes_nothing(bring, survey):
    rows = OPEN, 'Bo,Measured,SPEC; Own,flawed,"5,4",correct,Two'
    bring(*rows)
    assert finals(survey) == ["Measured", "SPEC; Own", "flawed", "5", "correct", "One\n\nTwo"]
    assert bring(*rows)["papers_unchanged"] == 1


def test_under_a_closed_gate_a_value_is_left_out_and_only_n_a_without_a_warning(bring, survey):
    summary = bring("Ann,None,N/A,n/a,n/a,correct,One", "Bo,None,SPEC,,nonsense,correct,One")
    assert summary["warnings"] == ["Answers that are left out, because their gate is not open: 2."]
    assert finals(survey) == ["None", "not_asked", "not_asked", "not_asked", "correct", "One"]


def test_under_an_open_gate_a_wrong_value_is_refused_with_its_line(bring):
    with pytest.raises(BadFile, match="Line 3: “n/a” is not an answer of overhead"):
        bring(OPEN, "Bo,Measured,Own,,n/a,correct,Two")


@pytest.mark.parametrize("at_once", [True, False])
def test_a_final_row_answers_what_its_gate_opens(bring, chair, survey, at_once):
    final = "final,Measured,SPEC,correct,6,,"
    if at_once:
        bring(OPEN, CLOSED, final)
    else:
        bring(OPEN, CLOSED)
        assert finals(survey)[:4] == ["dispute", "waiting", "waiting", "waiting"]
        bring(final)
    assert finals(survey)[:4] == ["Measured", "SPEC", "correct", "6"]
    assert Outcome.objects.values_list("first_label", "second_label").get(criterion__code="overhead") == ("5", "")
    assert survey.papers.get().state == "final"
    assert bring(OPEN, CLOSED, final)["papers_unchanged"] == 1
    if not at_once:
        undo_last(chair)
        assert finals(survey)[:4] == ["dispute", "waiting", "waiting", "waiting"]
    undo_last(chair)
    assert not survey.papers.exists()


def test_whoever_was_not_asked_gets_the_paper_back_and_can_answer_in_a_later_file(bring, survey):
    bring(OPEN, CLOSED, "final,Measured,,,,,")
    assert list(Review.objects.filter(submitted_at=None).values_list("reviewer__name", flat=True)) == ["Bo"]
    assert survey.papers.get().state == "rechecking"
    bring("Bo,None,SPEC; Own,flawed,5,correct,Two")
    assert finals(survey)[:4] == ["Measured", "SPEC; Own", "flawed", "5"]


def test_final_labels_alone_follow_their_gates(bring, survey):
    bring("final,Simulated,Own,,,correct,One")
    assert finals(survey) == ["Simulated", "Own", "not_asked", "not_asked", "correct", "One"]


def test_one_row_is_final_with_one_reviewer_and_a_later_row_makes_a_pair(bring, chair, survey):
    type(survey).objects.update(reviewers=1)
    bring(OPEN)
    alone = ["Measured", "SPEC; Own", "flawed", "5", "correct", "One"]
    assert (finals(survey), survey.papers.get().seats) == (alone, 1)
    bring("Bo,Measured,Own,,5,correct,Two")
    assert finals(survey) == ["Measured", "dispute", "waiting", "5", "correct", "One\n\nTwo"]
    undo_last(chair)
    assert (finals(survey), survey.papers.get().seats) == (alone, 1)


def test_an_import_is_never_compared_with_an_answer_that_a_gate_hid(bring, first, second, paper):
    answer(first, paper, overhead="41")
    for person in (first, second):
        submit(person, paper, eval="None")
    rows = [f"First Reader,None,,,{guess},correct,Fine" for guess in ("41", "17")]
    assert bring(rows[0], title=paper.title) == bring(rows[1], title=paper.title)


def test_a_value_that_is_no_option_is_a_write_in_where_those_are_allowed(bring, survey):
    summary = bring(*(f"{name},Measured,NAS; SPEC,correct,5,correct,One" for name in ("Ann", "Bo")))
    assert finals(survey)[1] == "SPEC; other: NAS"
    assert summary["warnings"] == ["Cells of suites that name no option are read as write-ins: “NAS; SPEC”."]
