"""A form that was refused as stale keeps its text, and saves the second time."""

from surveyapp.actions.checklists import editing
from surveyapp.actions.surveys import lifecycle
from surveyapp.checklist import edits
from surveyapp.queries.checklists.current import checklist_of


def test_name_and_groups_renames_the_groups_that_it_showed(chair, survey):
    version = survey.checklist_version
    typed = {"name": "Mine", "group-0": "Choice", "group-1": "Numbers", "shown": ["Selection", "Numbers"]}
    editing.replace_checklist(chair.member, edits.with_group_moved(checklist_of(survey), "A1", 1), version=version)
    refused = chair.post("checklist-details", version=version, **typed)
    assert refused.status_code == 409
    assert refused.context["differences"] == [("name", "Three flaws", "Mine")]
    form = refused.context["form"]
    assert (form.groups, form["group-0"].value()) == (typed["shown"], "Choice")
    assert chair.post("checklist-details", version=form["version"].value(), **typed).status_code == 302
    assert dict(survey.criteria.values_list("code", "group")) == {"B4": "Numbers", "F1": "Numbers", "A1": "Choice"}


def test_the_screening_set_up(chair, survey):
    typed = {"screening": "on", "inclusion_criteria": "Mine", "reasons": "Off topic"}
    lifecycle.change_settings(chair.member, version=1, name="Renamed")
    refused = chair.post("screening-set-up", version=1, **typed)
    assert refused.status_code == 409
    chair.post("screening-set-up", version=refused.context["form"]["version"].value(), **typed)
    survey.refresh_from_db()
    assert survey.inclusion_criteria == "Mine"
