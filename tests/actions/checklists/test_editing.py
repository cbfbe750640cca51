from dataclasses import replace

import pytest
from django.core.files.base import ContentFile

from surveyapp import access
from surveyapp.actions import assignments, evidence
from surveyapp.actions.checklists import editing
from surveyapp.actions.papers import documents
from surveyapp.actions.team import conflicts
from surveyapp.checklist.data import scale_as_data
from surveyapp.checklist.types import DEFAULT_SCALE, CriterionSpec
from surveyapp.errors import Forbidden, Refused, Stale
from surveyapp.models import Event, Job, Outcome, Review, Verdict
from surveyapp.pdf.typeset import typeset
from surveyapp.queries.checklists.changes import Touched, papers_sent_back, touched
from surveyapp.queries.checklists.current import checklist_of
from surveyapp.queries.reviews.pending import open_criteria, queue
from tests.cast import add_paper, outcome, run_jobs

WITHOUT_UNDERSPECIFIED = [row for row in scale_as_data(DEFAULT_SCALE) if row["label"] != "underspecified"]


def criterion(person, code):
    return access.criteria(person.member).get(code=code)


def edit(chair, which, meaning="", **values):
    stored = criterion(chair, which)
    return editing.edit_criterion(chair.member, stored, values, meaning=meaning, version=stored.version)


def counted(chair, code):
    stored = criterion(chair, code)
    return touched(chair.member, [stored])[stored.pk]


def codes(chair):
    return [spec.code for spec in checklist_of(chair.survey).criteria]


def asked(person, paper):
    return [row.code for row in open_criteria(person.member, person.review_of(paper))]


def state(paper):
    paper.refresh_from_db()
    return paper.state, paper.in_results


def finish(paper, first, second, **labels):
    first.submit(paper, **labels)
    second.submit(paper, **labels)


def test_before_any_verdict_everything_is_free_to_change(chair, paper):
    edited = edit(chair, "B4", name="No error bars", scale=WITHOUT_UNDERSPECIFIED)
    assert (edited.name, edited.revision, len(edited.scale)) == ("No error bars", 1, 3)


def test_only_chairs_edit(first):
    with pytest.raises(Forbidden):
        edit(first, "B4", name="Mine")


def test_rewording_an_answered_criterion_needs_a_meaning(chair, first, second, paper):
    finish(paper, first, second)
    first.answer(add_paper(chair.survey, "A draft", first, second))
    assert counted(chair, "B4") == Touched(answered=True, revealed=1, unrevealed=1)
    with pytest.raises(Refused, match="touches 2 answered pairs"):
        edit(chair, "B4", question="Is there a spread?")
    with pytest.raises(Refused, match="Choose from: clarification, change"):
        edit(chair, "B4", "maybe", question="Is there a spread?")


def test_a_clarification_keeps_every_answer_and_records_the_old_words(chair, first, second, paper):
    finish(paper, first, second, B4="flawed")
    edit(chair, "B4", "clarification", name="No spread")
    assert state(paper) == ("final", True)
    assert outcome(paper, "B4").final_label == "flawed"
    told = Event.objects.last()
    assert (told.text, told.note) == ("clarified B4", "name: “No variance” became “No spread”")


def test_what_reviewers_do_not_answer_cannot_change_the_meaning(chair, first, second, paper):
    finish(paper, first, second)
    edit(chair, "B4", high_impact=True, advice="Repeat your runs.")
    assert edit(chair, "B4", "change", code="B5", cues=["error bar*"]).revision == 1
    assert state(paper) == ("final", True)


@pytest.mark.parametrize("drafted", ["correct", "underspecified"])
def test_losing_a_label_changes_the_meaning_whichever_labels_were_used(chair, first, paper, drafted):
    first.answer(paper, B4=drafted)
    assert counted(chair, "B4") == Touched(answered=True, unrevealed=1)
    with pytest.raises(Refused, match="would lose the label “underspecified”"):
        edit(chair, "B4", "clarification", scale=WITHOUT_UNDERSPECIFIED)
    assert edit(chair, "B4", "change", scale=WITHOUT_UNDERSPECIFIED).revision == 2
    assert not access.own_verdicts(first.member, first.review_of(paper)).filter(criterion__code="B4").exists()


def test_the_labels_of_a_reviewer_who_left_stay_in_their_scale_too(chair, first, paper):
    first.answer(paper, B4="underspecified")
    assignments.end_reviews(Review.objects.filter(reviewer=first.member))
    assert counted(chair, "B4") == Touched(answered=True)


@pytest.mark.parametrize("reviewed", [False, True])
def test_a_conflicted_chair_cannot_tell_whether_their_paper_has_verdicts(chair, first, second, paper, reviewed):
    conflicts.declare(chair.member, paper)
    if reviewed:
        finish(paper, first, second)
    assert (counted(chair, "B4"), papers_sent_back(chair.member)) == (Touched(answered=True), 0)
    edit(chair, "B4", "change", name="No spread")
    assert state(paper)[0] == ("rechecking" if reviewed else "reviewing")


def test_a_stale_edit_is_refused(chair):
    stored = criterion(chair, "B4")
    edit(chair, "B4", name="First")
    with pytest.raises(Stale):
        editing.edit_criterion(chair.member, stored, {"name": "Second"}, version=stored.version)


def test_a_new_criterion_joins_its_group_and_goes_back_alone(chair, first, second, paper):
    finish(paper, first, second)
    assert papers_sent_back(chair.member) == 1
    editing.add_criterion(chair.member, {"code": "A2", "name": "Subsetting", "group": "Selection"})
    editing.add_criterion(chair.member, {"code": "Z", "name": "Other"})
    assert codes(chair) == ["A1", "A2", "B4", "F1", "Z"]
    assert (state(paper), asked(first, paper)) == (("rechecking", True), ["A2", "Z"])


def test_groups_stay_together(chair):
    editing.add_criterion(chair.member, {"code": "F2", "name": "No versions", "group": "Numbers"})
    edit(chair, "F1", group="Platform")
    assert codes(chair) == ["A1", "B4", "F2", "F1"]
    edit(chair, "F1", group="Selection")
    assert codes(chair) == ["A1", "F1", "B4", "F2"]


def test_codes_differ_in_more_than_case_also_from_retired_ones(chair):
    editing.retire(chair.member, criterion(chair, "F1"))
    with pytest.raises(Refused, match="belongs to “No variance”"):
        edit(chair, "A1", code="b4")
    with pytest.raises(Refused, match="It is retired: restore it"):
        editing.add_criterion(chair.member, {"code": "f1", "name": "Again"})


def test_retiring_settles_papers_and_restoring_brings_the_answers_back(chair, first, second, paper):
    first.submit(paper, B4="flawed")
    second.submit(paper)
    editing.retire(chair.member, criterion(chair, "B4"))
    assert state(paper) == ("final", True)
    finish(later := add_paper(chair.survey, "Reviewed meanwhile", first, second), first, second)
    assert papers_sent_back(chair.member, criterion(chair, "B4")) == 1

    editing.restore(chair.member, criterion(chair, "B4"))
    assert (state(paper), outcome(paper, "B4").first_label) == (("reconciling", False), "flawed")
    assert (state(later), asked(second, later)) == (("rechecking", True), ["B4"])


def test_retiring_ends_a_recheck(chair, first, second, paper):
    finish(paper, first, second)
    edit(chair, "B4", "change", name="No spread")
    first.submit(paper)
    editing.retire(chair.member, criterion(chair, "B4"))
    assert (state(paper), list(queue(second.member))) == (("final", True), [])


def test_the_last_criterion_cannot_retire(chair):
    for code in ("A1", "B4"):
        editing.retire(chair.member, criterion(chair, code))
    with pytest.raises(Refused, match="at least one criterion"):
        editing.retire(chair.member, criterion(chair, "F1"))
    assert codes(chair) == ["F1"]


def test_replacing_is_all_or_nothing(chair, first, second, paper, checklist):
    finish(paper, first, second)
    _, b4, f1 = checklist.criteria
    wanted = replace(checklist, name="Other", criteria=(CriterionSpec("N", "New"), f1, replace(b4, name="No spread")))
    with pytest.raises(Refused, match="This edit of B4"):
        editing.replace_checklist(chair.member, wanted, version=1)
    assert codes(chair) == ["A1", "B4", "F1"]

    editing.replace_checklist(chair.member, wanted, meanings={"B4": "change"}, version=1)
    assert checklist_of(chair.member.survey) == wanted
    assert asked(first, paper) == ["N", "B4"]
    assert (Outcome.objects.count(), Verdict.objects.count()) == (3, 6)
    with pytest.raises(Stale):
        editing.replace_checklist(chair.member, checklist, version=1)

    editing.replace_checklist(chair.member, checklist, version=2)
    assert checklist_of(chair.member.survey) == checklist
    assert (outcome(paper, "A1").final_label, asked(first, paper)) == ("correct", ["B4"])


def test_replacing_a_checklist_by_itself_changes_nothing(chair, checklist):
    editing.replace_checklist(chair.member, checklist, version=1)
    assert (chair.member.survey.checklist_version, Event.objects.count()) == (1, 1)


def test_new_cues_run_the_evidence_finder_again(chair, paper):
    documents.attach(chair.member, paper, ContentFile(typeset("Whiskers show the quartiles of ten runs."), "a.pdf"))
    run_jobs()
    edit(chair, "B4", guidance="No cue changes.")
    assert not Job.objects.filter(state="queued").exists()
    edit(chair, "B4", cues=["whisker*"])
    assert Job.objects.filter(state="queued", kind=evidence.KIND).exists()
