"""The editor with questions, gates and scores."""

from dataclasses import replace

import pytest

from surveyapp.actions.checklists import editing
from surveyapp.checklist.types import Gate, Score
from surveyapp.formats.checklist_toml import EMPTY, built_in
from surveyapp.models import Conflict, Event, Outcome, Verdict
from tests import questions
from tests.cast import add_paper
from tests.questions import QUESTIONS, outcomes_of
from tests.web.checklists.test_editing import criterion, edit, stored, untouched, words


@pytest.fixture
def checklist():
    return QUESTIONS


def finish(chair, first, second, title, **answers):
    paper = add_paper(chair.survey, title, first, second)
    for person in (first, second):
        questions.submit(person, paper, **answers)
    return paper


def scores_form(chair):
    response = chair.get("checklist-scores")
    scores = response.context["scores"]
    fields = [field for form in (response.context["form"], scores.management_form, *scores) for field in form]
    return {field.html_name: field.value() for field in fields if field.value() is not None}


def test_saving_untouched_forms_loses_no_key(chair):
    rare = {"when": {"Own": "Home-made.", "other": "Else."}, "adopted": {"mine": "Own"}, "examples": ["We ran SPEC."]}
    rare["asked_if"] = {"code": "eval", "is": ["Simulated", "Measured"]}
    for code, values in {"suites": rare, "eval": {"ordered": True}, "overhead": {"max": 0.1 + 0.2}}.items():
        editing.edit_criterion(chair.member, criterion(chair, code), values, version=1)
    before, events = stored(), Event.objects.count()
    assert {edit(chair, spec.code).status_code for spec in before.criteria} == {302}
    assert chair.post("checklist-scores", **scores_form(chair)).status_code == 302
    assert (stored(), Event.objects.count()) == (before, events)


def test_the_fields_of_the_first_release_keep_the_newer_keys(chair):
    form = untouched(chair.get("criterion-edit", row := criterion(chair, "subset")))
    released = {name: value for name, value in form.items() if name not in ("kind", "gate", "opens_on", "tolerance")}
    chair.post("criterion-edit", row, **released | {"name": "A subset"})
    assert stored().criteria[2] == replace(QUESTIONS.criteria[2], name="A subset")


def test_another_kind_leaves_the_hidden_fields_behind(chair):
    edit(chair, "overhead", kind="choice", options="Low\r\nHigh", ordered="on", high_impact="on", opens_on=["other"])
    now = stored().criteria[3]
    assert (now.options, now.ordered, now.unit, now.min, now.high_impact) == (("Low", "High"), True, "", None, False)
    assert now.asked_if == Gate("eval", ("other",))
    assert "Tick the answers" in edit(chair, "remark", gate="eval").text


def test_the_preview_follows_the_form_and_stores_nothing(chair):
    form = untouched(chair.get("criterion-add")) | {"kind": "choice", "options": "<b>Heron</b>\nPlover", "gate": "eval"}
    assert "&lt;b&gt;Heron" in chair.post("criterion-preview", **form).text
    assert "needs 2 to 100 options" in chair.post("criterion-preview", **form | {"options": "One"}).text
    assert "A write-in" in chair.get("criterion-gate-answers", gate="eval").text
    assert stored() == QUESTIONS


def test_scores_are_added_and_removed(chair):
    chair.post("checklist-scores", **scores_form(chair) | {"scores-1-name": "Set-up", "scores-1-criteria": "platform"})
    assert "needs at least one" in chair.post("checklist-scores", **scores_form(chair) | {"scores-2-name": "X"}).text
    chair.post("checklist-scores", **scores_form(chair) | {"scores-0-name": ""})
    assert stored().scores == (Score("Set-up", ("platform",)),)


def test_deleting_frees_the_code_until_anybody_begins(chair, first, paper):
    assert "suites is asked depending on eval" in chair.post("criterion-delete", criterion(chair, "eval")).text
    chair.post("criterion-delete", criterion(chair, "platform"))
    assert stored().scores == (Score("Care", ("subset",)),)
    editing.add_criterion(chair.member, {"code": "platform", "name": "No hardware"})
    assert "Delete subset" in chair.get("checklist").text

    questions.answer(first, paper, eval="None")
    assert "Delete subset" not in chair.get("checklist").text
    for code in ("subset", "remark"):  # the draft answers only one of them
        assert "Reviewing has begun" in chair.post("criterion-delete", criterion(chair, code)).text


def test_counts_do_not_tell_how_a_draft_answers_a_gate(chair, first, paper):
    seen = []
    for answer in ("None", "Measured"):
        questions.answer(first, paper, eval=answer)
        seen.append((words(chair.get("criterion", criterion(chair, "subset"))), words(edit(chair, "subset", name="X"))))
    assert seen[0] == seen[1]
    assert "0 revealed and 1 not yet" in seen[0][1]


def test_a_gate_is_explained_before_it_changes(chair, first, second):
    measured = finish(chair, first, second, "One")
    simulated = [finish(chair, first, second, title, eval="Simulated") for title in ("Two", "Three")]
    gate = criterion(chair, "eval")
    for route in ("criterion", "criterion-edit"):
        assert "after Measured: so far asked of 1 revealed paper, and not of 2" in words(chair.get(route, gate))
    assert "Retire eval" not in chair.get("criterion", gate).text
    assert "which would not be among its answers" in edit(chair, "eval", options="Measured\nNone").text
    assert "must come before it" in chair.post("criterion-move", gate, move="criterion-down", version=1).text

    asked = words(edit(chair, "overhead", opens_on=["Simulated"]))
    assert "overhead is now asked of 2 more papers" in asked
    assert "overhead is no longer asked of 1 paper" in asked
    assert outcomes_of(measured)["overhead"] == "5"
    edit(chair, "overhead", opens_on=["Simulated"], meaning="clarification")
    assert [outcomes_of(paper).get("overhead") for paper in (measured, *simulated)] == ["not_asked", None, None]


def test_write_ins_become_an_option_and_stay_as_written(chair, first, second, paper):
    for title, text in {"One": "nginx", "Two": "NGINX", "Three": "nginx 1.2", "Four": "plover-77"}.items():
        last = finish(chair, first, second, title, suites=f"Own; other: {text}")
    Conflict.objects.create(member=chair.member, paper=last)
    questions.submit(first, paper, suites="other: heron-41")
    row = criterion(chair, "suites")
    written = [list(Verdict.objects.order_by("pk").values()), list(Outcome.objects.order_by("pk").values())]

    assert chair.get("criterion-write-ins", row).context["write_ins"] == [("nginx", 2), ("nginx 1.2", 1)]
    assert first.get("criterion-write-ins", row).status_code == 404
    for hidden in ("heron-41", "plover-77"):
        assert chair.post("criterion-write-ins", row, write_in=hidden, version=1).status_code == 400
    chair.post("criterion-write-ins", row, write_in=["nginx", "nginx 1.2"], option="Nginx", version=1)
    assert criterion(chair, "suites").answers.categories_of("Own; other: NGINX") == ["Own", "Nginx"]
    assert [list(Verdict.objects.order_by("pk").values()), list(Outcome.objects.order_by("pk").values())] == written

    assert chair.post("criterion-write-ins", row, release="nginx", version=1).status_code == 409
    chair.post("criterion-write-ins", row, release="nginx", version=2)
    assert criterion(chair, "suites").adopted == {"nginx 1.2": "Nginx"}


def test_a_write_in_that_would_open_a_gate_is_confirmed_first(chair, first, second):
    paper = finish(chair, first, second, "One", suites="other: SPEC 2017")
    form = {"write_in": "SPEC 2017", "option": "spec", "version": 1}
    row = criterion(chair, "suites")
    assert "subset is now asked of 1 more paper" in words(chair.post("criterion-write-ins", row, **form))
    assert outcomes_of(paper)["subset"] == "not_asked"
    chair.post("criterion-write-ins", row, confirmed="", **form)
    questions.submit(first, paper)
    questions.submit(second, paper)
    assert outcomes_of(paper)["subset"] == "correct"


def test_a_pasted_sheet_is_shown_before_it_is_stored(chair):
    text = "Question\tType\tOnly if\tOwner\nIs the code open?\tyes/no\teval is not None\tAnn"
    asked = chair.post("checklist-sheet", text=text)
    for line in ("Added Q1 Is the code open?", "Only if eval is Measured or Simulated or other", "not read: Owner"):
        assert line in words(asked)
    assert stored() == QUESTIONS
    chair.post("checklist-confirm", **untouched(asked))
    assert stored().criteria[-1].options == ("Yes", "No")
    refused = chair.post("checklist-sheet", text=text.replace("yes/no", "essay"))
    assert (refused.status_code, "Line 2" in refused.text, "Is the code open?" in refused.text) == (400, True, True)


@pytest.mark.parametrize("checklist", [QUESTIONS, built_in(EMPTY)], ids=["questions", "empty"])
def test_a_sheet_that_is_confirmed_late_keeps_what_others_changed(chair, checklist):
    asked = chair.post("checklist-sheet", text="Code,Name\nZ1,Zed")
    editing.add_criterion(chair.member, {"code": "X2", "name": "Added meanwhile"})
    for row in chair.survey.criteria.filter(code="platform"):
        editing.edit_criterion(chair.member, row, {"advice": "Name it"}, version=row.version)
    meanwhile = stored()
    again = chair.post("checklist-confirm", **untouched(asked))
    assert (again.status_code, "Retired" in words(again), stored()) == (409, False, meanwhile)
    assert chair.post("checklist-confirm", **untouched(again)).status_code == 302
    assert (stored().criteria[:-1], stored().criteria[-1].code) == (meanwhile.criteria, "Z1")
