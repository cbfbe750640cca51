from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from surveyapp.actions import assignments, reviews, states
from surveyapp.actions.checklists import editing
from surveyapp.actions.outcomes import reconciling
from surveyapp.actions.papers.editing import remove_tag
from surveyapp.actions.team import members
from surveyapp.errors import BadFile, Forbidden, Refused
from surveyapp.formats.ratings.mapping import RatingsMapping
from surveyapp.imports.ratings import importing
from surveyapp.models import Conflict, Event, Job, Membership, Outcome, Paper, Review, VenueSpelling, Verdict, Wording
from tests.cast import add_paper, outcome, run_jobs

HEADER = "title,year,reviewer,A1,B4,F1"
ANN = "Caches,2015,Ann,correct,flawed,n/a"
BO = "Caches,2015,Bo,correct,correct,n/a"


@pytest.fixture
def load(chair):
    return lambda *rows, header=HEADER: importing.import_ratings(chair.member, "\n".join([header, *rows]).encode())


def everything():
    return [
        list(model.objects.order_by("pk").values()) for model in (Paper, Membership, Review, Verdict, Outcome, Event)
    ]


def outcomes():
    rows = Outcome.objects.current().order_by("criterion")
    return list(rows.values_list("first_label", "second_label", "final_label", "how"))


def test_two_complete_rows_are_revealed_and_a_difference_is_a_dispute(load):
    summary = load(BO, ANN)
    assert outcomes() == [
        ("correct", "correct", "correct", "agreed"),
        ("correct", "flawed", "", ""),
        ("n/a", "n/a", "n/a", "agreed"),
    ]
    paper = Paper.objects.get()
    assert (paper.state, paper.in_results, outcome(paper, "B4").second_verdict.label) == (
        "reconciling",
        False,
        "flawed",
    )
    assert list(paper.reviews.filter(submitted_at__isnull=False).values_list("seat", "reviewer__name")) == [
        (1, "Bo"),
        (2, "Ann"),
    ]
    assert [summary[key] for key in ("papers_added", "verdicts", "agreed", "disputes")] == [1, 6, 2, 1]


@pytest.mark.parametrize("together", [True, False])
def test_final_settles_a_dispute_and_may_overrule_an_agreement(load, together):
    rows = [ANN, BO, "Caches,2015,final,flawed,flawed,n/a"]
    for part in [rows] if together else [[row] for row in rows]:
        load(*part)
    assert outcomes() == [
        ("correct", "correct", "flawed", "imported"),
        ("flawed", "correct", "flawed", "imported"),
        ("n/a", "n/a", "n/a", "agreed"),
    ]
    assert Paper.objects.get().in_results
    with pytest.raises(BadFile, match=r"F1 .* never replaces"):
        load("Caches,2015,final,,,correct")


def test_a_row_with_gaps_is_a_draft_until_a_later_file_fills_them(load):
    load(ANN + ",", "Caches,2015,Bo,correct,,n/a,unsure", header=HEADER + ",B4 note")
    assert (outcomes(), Review.objects.get(seat=2).submitted_at) == ([], None)
    load(BO)
    assert outcome(Paper.objects.get(), "B4").second_verdict.note == "unsure"
    assert not Review.objects.filter(submitted_at=None)


def test_without_a_reviewer_column_rows_are_final_and_a_gap_waits_for_a_chair(load, chair):
    load("Caches,flawed,correct,", header="title,A1,B4,F1")
    assert outcomes() == [("", "", "flawed", "imported"), ("", "", "correct", "imported"), ("", "", "", "")]
    assert not Review.objects.exists()
    gap = outcome(Paper.objects.get(in_results=False), "F1")
    reconciling.decide(chair.member, gap, "n/a", "No experiments.", version=gap.version)
    assert Paper.objects.get().state == "final"


def test_the_same_file_twice_changes_nothing(load):
    rows = [ANN, BO, "Caches,2015,final,,flawed,", "Heaps,2010,Ann,flawed,,", "Stacks,2010,final,n/a,n/a,n/a"]
    load(*rows)
    before = everything()
    assert load(*rows)["papers_unchanged"] == 3
    assert everything() == before


def test_it_does_not_undo_a_reopening_or_answer_a_changed_question(load, chair):
    rows = [ANN, BO, "Caches,2015,final,,flawed,"]
    load(*rows)
    paper = Paper.objects.get()
    reconciling.reopen(chair.member, outcome(paper, "B4"), "Look again.", version=1)
    changed = chair.survey.criteria.get(code="A1")
    Wording.objects.create(criterion=changed, revision=1, spec={})
    changed.revision = 2
    changed.save()
    states.send_back(changed)
    states.refresh_one(paper.pk)
    before = everything()
    assert len(load(*rows)["warnings"]) == 2
    assert everything() == before

    load("Caches,2015,Ann,flawed", "Caches,2015,Bo,flawed", header="title,year,reviewer,A1")
    assert (outcome(paper, "A1").final_label, outcome(paper, "A1").recheck) == ("flawed", True)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["Caches,2015,Cy,correct,correct,n/a"], "Line 3: “Cy” would be a third reviewer"),
        (["Caches,2015,ann,flawed,,"], "Line 3: .* a different verdict is stored"),
        (["New,2015,Ann,n/a,n/a,n/a", "New,2015,final,n/a,,"], "Line 4: .* not two complete reviews"),
        (["New,2015,Ann,maybe,,"], "Line 3: “maybe” is not a label of A1"),
        (["New,2015,Quiet Observer,n/a,,"], "Line 3: .* is an observer"),
    ],
)
def test_one_bad_row_stores_nothing(load, observer, rows, message):
    load(ANN, BO)
    before = everything()
    with pytest.raises(BadFile, match=message):
        load("Fine,2010,Dee,correct,correct,correct", *rows)
    assert everything() == before


def refusal(load, row):
    with pytest.raises(BadFile) as caught:
        load(row)
    return str(caught.value)


def test_a_row_cannot_probe_unrevealed_work(load, paper, first, second):
    first.answer(paper, A1="flawed")
    right, wrong = (f"{paper.title},2015,First Reader,{label},," for label in ("flawed", "correct"))
    assert refusal(load, right) == refusal(load, wrong)
    assert "unrevealed work" in refusal(load, f"{paper.title},2015,Other Reader,correct,correct,correct")
    first.submit(paper, A1="flawed")
    second.submit(paper)
    assert load(right)["papers_unchanged"] == 1


def test_an_imported_draft_becomes_secret_once_its_reviewer_goes_on_with_it(load, paper, first):
    row = f"{paper.title},2015,{first.user.email.upper()},flawed,,"
    load(row)
    assert load(row)["papers_unchanged"] == 1
    first.answer(paper, A1="flawed")
    assert "unrevealed work" in refusal(load, row)


def test_a_submission_that_was_taken_back_holds_the_reveal(load, paper, first):
    load(f"{paper.title},2015,First Reader,flawed,n/a,n/a")
    reviews.take_back(first.member, first.review_of(paper))
    load(f"{paper.title},2015,Other Reader,flawed,n/a,n/a")
    assert outcomes() == []
    assert reviews.submit(first.member, first.review_of(paper))


def test_conflicts_refuse_a_row(load, chair, third):
    load(ANN, BO)
    Conflict.objects.create(member=chair.member, paper=Paper.objects.get())
    assert refusal(load, ANN) == refusal(load, "Caches,2015,Ann,flawed,,")
    assert "You have a conflict" in refusal(load, ANN)
    Conflict.objects.create(member=third.member, paper=add_paper(chair.survey, "Heaps"))
    assert "has a conflict" in refusal(load, "Heaps,2015,Third Reader,flawed,,")


def test_an_excluded_duplicate_does_not_make_a_row_ambiguous(load, survey):
    add_paper(survey, "Caches", status="excluded")
    kept = add_paper(survey, "Caches")
    load(ANN)
    assert Review.objects.get().paper == kept


def test_a_note_on_the_whole_paper_stays_out_of_the_history(load):
    load(ANN + ",heron-41", header=HEADER + ",notes")
    assert Verdict.objects.get(criterion__code="A1").note == "On the whole paper: heron-41"
    assert "heron-41" not in str(list(Event.objects.values()))


def test_only_chairs_of_an_open_survey_import(load, first, survey):
    with pytest.raises(Forbidden):
        importing.import_ratings(first.member, f"{HEADER}\n{ANN}".encode())
    survey.closed_at = timezone.now()
    survey.save()
    with pytest.raises(Refused, match="closed"):
        load(ANN)


def test_a_job_imports_once_or_fails_with_its_reason(chair):
    good, bad = (importing.start(chair.member, f"{HEADER}\n{row}".encode()) for row in (ANN, ANN + "x"))
    run_jobs()
    assert Job.objects.get(pk=good.pk).result["verdicts"] == Verdict.objects.count() == 3
    assert "“n/ax” is not a label" in Job.objects.get(pk=bad.pk).error


@pytest.mark.parametrize(
    "mapping", [[], {"sheets": [{"columns": [{"role": "x"}]}]}, {"sheets": [], "labels": {"a": 1}}]
)
def test_a_malformed_mapping_is_refused(mapping):
    with pytest.raises(Refused, match="A mapping has"):
        RatingsMapping.from_json(mapping)


def test_queries_do_not_grow_with_papers(load):
    def queries(numbers):
        with CaptureQueriesContext(connection) as captured:
            load(*(f"Paper {n},2015,{who} {len(numbers)},correct,flawed,n/a" for n in numbers for who in "AB"))
        return len(captured)

    assert queries(range(2)) == queries(range(10, 30))


def test_the_command_takes_corrections(survey, tmp_path):
    file = tmp_path / "ann.csv"
    file.write_text("name;slowdown;B4;F1\nCaches;ok;flawed;ok\n")
    with pytest.raises(CommandError, match="No column says which paper"):
        call_command("import_ratings", "study", str(file))
    out = StringIO()
    options = ["--reviewer", "Ann", "--column", "name=title", "--column", "Slowdown=A1", "--label", "ok=correct"]
    call_command("import_ratings", "study", str(file), *options, stdout=out)
    assert "Submitted reviews: 1" in out.getvalue()
    assert list(Verdict.objects.order_by("criterion").values_list("label", flat=True)) == [
        "correct",
        "flawed",
        "correct",
    ]


def test_a_preview_does_not_compare_a_row_with_an_unrevealed_review(load, chair):
    def foreseen(*rows):
        file = importing.RatingsFile(chair.member, "\n".join([HEADER, *rows]).encode())
        return importing.preview(chair.member, file, file.guess()).plan.foreseen()

    assert foreseen(ANN, BO)["disputes"] == 1
    load(ANN)
    assert foreseen(BO) == foreseen(ANN.replace("Ann", "Bo"))


def test_an_imported_reviewer_is_still_found_after_being_linked_to_an_account(load, chair, first):
    load(ANN, BO)
    members.link(chair.member, chair.survey.members.get(name="Ann"), first.member)
    assert load(ANN, BO)["papers_unchanged"] == 1


def test_an_old_file_does_not_undo_a_fresh_review(load, chair):
    rows = [ANN, BO, "Caches,2015,final,correct,flawed,n/a"]
    load(*rows)
    assignments.order_fresh_review(chair.member, Paper.objects.get(), "Ann has a conflict.")
    assert "fresh review: 3" in load(*rows)["warnings"][0]
    assert outcomes() == []


def test_rows_follow_merged_papers_and_venues(load, survey):
    kept = add_paper(survey, "Caches")
    for title in "Caches", "Caches, a preprint":
        add_paper(survey, title, status="excluded", merged_into=kept)
    VenueSpelling.objects.create(survey=survey, spelling="Oakland", venue="S&P")
    load("Caches,,Ann,n/a", '"Caches, a preprint",,Bo,n/a', "New,Oakland,Bo,n/a", header="title,venue,reviewer,A1")
    assert (kept.reviews.count(), Paper.objects.get(title="New").venue) == (2, "S&P")


@pytest.mark.parametrize(("who", "why"), [("Third Reader", "its arbiter"), ("First Reader", "the other seat")])
def test_an_import_seats_nobody_whom_a_chair_could_not(load, chair, survey, first, second, third, who, why):
    paper = add_paper(survey, "Caches", first, second)
    first.submit(paper, B4="flawed")
    second.submit(paper)
    reconciling.call_arbiter(first.member, outcome(paper, "B4"), version=1)
    reconciling.appoint_arbiter(chair.member, paper, third.member)
    assignments.replace(chair.member, first.review_of(paper), chair.member)
    assignments.replace(chair.member, second.review_of(paper), None)
    editing.add_criterion(chair.member, {"code": "G1", "name": "New"})
    with pytest.raises(BadFile, match=why):
        load(f"Caches,2015,{who},,,,flawed", header=f"{HEADER},G1")


def test_a_long_imported_tag_can_be_removed(chair, survey):
    tag = "t" * 150
    importing.import_ratings(chair.member, f"title,tags,A1,B4,F1\nCaches,{tag},correct,correct,correct".encode())
    assert remove_tag(chair.member, survey.papers.all(), tag) == 1


@pytest.mark.parametrize(("venue", "warned"), [("ACM CCS", True), ("ccs", False), ("", False)])
def test_rows_of_one_paper_with_two_venues_get_a_warning(load, venue, warned):
    rows = "Caches,CCS,Ann,flawed,n/a,n/a", f"Caches,{venue},Bo,flawed,n/a,n/a"
    result = load(*rows, header="title,venue,reviewer,A1,B4,F1")
    assert result["papers"] == 1
    assert ["“CCS” and, on line 3, “ACM CCS”" in warning for warning in result["warnings"]] == [True] * warned
