from typing import Any

from rest_framework import serializers

from surveyapp import access, models
from surveyapp.actions.checklists import editing
from surveyapp.api.fields import (
    Shape,
    Whole,
    choice,
    flag,
    list_of,
    map_of,
    moment,
    number,
    text,
    version,
)
from surveyapp.api.routing import Call, Paging, Routes, page_of
from surveyapp.checklist.kinds import KINDS
from surveyapp.checklist.types import CountsAs
from surveyapp.formats.checklist_toml import read_checklist, write_checklist
from surveyapp.queries.checklists import changes as checklist_changes
from surveyapp.queries.checklists.changes import Meaning
from surveyapp.queries.checklists.current import checklist_of

routes = Routes("Checklist")


class Label(Shape):
    label = text("What a verdict holds.")
    name = text("What pages show.", required=False)
    counts_as = choice(CountsAs)


class Gate(Shape):
    code = text("Of an earlier criterion that has labels or options.")

    def get_fields(self) -> Any:
        return super().get_fields() | {"is": list_of(text(), "Its answers that open this criterion.")}


class Score(Shape):
    name = text()
    criteria = list_of(text(), "Their codes.")


class NewCriterion(Shape):
    code = text()
    name = text()
    group = text(required=False)
    question = text(required=False)
    guidance = text(required=False)
    when = map_of(text(), "For any label, when to choose it.", required=False)
    advice = text(required=False)
    high_impact = flag(required=False)
    fix_first = flag(required=False)
    requirements = list_of(text(), required=False)
    cues = list_of(text(), required=False)
    checks = list_of(text(), required=False)
    scale = list_of(Label(), "Empty for a question.", required=False)
    kind = choice(KINDS, "The default is verdict. All others are questions, and never flaws.", required=False)
    options = list_of(text(), "For `choice` and `choices`.", required=False)
    other = flag("Whether a write-in is allowed.", required=False)
    adopted = map_of(text(), "For a write-in, the option that it counts as.", required=False)
    ordered = flag("Whether the scale or the options are in order.", required=False)
    unit = text(required=False)
    min = serializers.FloatField(required=False, allow_null=True)
    max = serializers.FloatField(required=False, allow_null=True)
    tolerance = serializers.FloatField(required=False, help_text="Two numbers this close agree.")
    asked_if = Gate(required=False, allow_null=True)
    examples = list_of(text(), "Sentences that bear on it, for the evidence finder.", required=False)

    def validate(self, values: Any) -> Any:
        """A question that was read can be sent back as it is, with its empty scale."""
        return {key: value for key, value in values.items() if (key, value) != ("scale", [])}


class CriterionEdit(NewCriterion):
    code = text(required=False)
    name = text(required=False)
    meaning = choice(Meaning, "Needed to reword a criterion that has verdicts.", required=False)
    version = version()


class Criterion(Whole, NewCriterion):
    id = number()
    revision = number("Grows with each change of meaning.")
    retired_at = moment(allow_null=True)
    version = number()


class CriterionQuery(Paging):
    retired = flag("List the retired criteria instead.", default=False)


class Checklist(Shape):
    name = text()
    description = text()
    sources = list_of(text())
    scores = Score(many=True)
    toml = text("The whole checklist, as a file.")
    version = number()


class ChecklistFile(Shape):
    toml = text("The text of a checklist file.")


class ChecklistEdit(ChecklistFile):
    meanings = map_of(choice(Meaning), "By code, for each change that `needs_meaning`.", required=False)
    version = version()


class ChecklistChange(Shape):
    code = text()
    kind = choice(["added", "edited", "retired", "restored"])
    pairs = number("The answered pairs that it touches.", source="touched.pairs")
    needs_meaning = flag()
    lost_labels = list_of(text(), "If there are any, the meaning can only be `change`.")


class ChecklistPreview(Shape):
    changes = ChecklistChange(many=True)
    reorders = flag()


@routes.get("checklist/", Checklist)
def get_checklist(call: Call) -> Any:
    """The checklist as a whole."""
    checklist = checklist_of(call.member.survey)
    return {**vars(checklist), "toml": write_checklist(checklist), "version": call.member.survey.checklist_version}


@routes.put("checklist/", Checklist, body=ChecklistEdit)
def replace_checklist(call: Call) -> Any:
    """Make the checklist match a file.

    Criteria are matched by code. One that the file lacks is retired.
    """
    checklist = read_checklist(call.data.pop("toml").encode())
    editing.replace_checklist(call.member, checklist, **call.data)
    return get_checklist(call)


@routes.post("checklist/preview/", ChecklistPreview, body=ChecklistFile)
def preview_checklist(call: Call) -> Any:
    """What replacing the checklist would do."""
    return checklist_changes.plan(call.member, read_checklist(call.data["toml"].encode()))


@routes.get("criteria/", page_of(Criterion), query=CriterionQuery)
def list_criteria(call: Call) -> Any:
    """The criteria, in the order in which they are asked."""
    return call.page(access.criteria(call.member).filter(retired_at__isnull=not call.query["retired"]))


@routes.post("criteria/", Criterion, body=NewCriterion, status=201)
def add_criterion(call: Call) -> Any:
    """Add a criterion.

    Finished reviews go back to their reviewers for it. With no `scale`, it gets the checklist's usual one.
    """
    return editing.add_criterion(call.member, call.data)


@routes.get("criteria/<int:criterion_id>/", Criterion)
def get_criterion(call: Call, criterion_id: int) -> models.Criterion:
    """One criterion."""
    return access.one_or_404(access.criteria(call.member), pk=criterion_id)


@routes.patch("criteria/<int:criterion_id>/", Criterion, body=CriterionEdit)
def edit_criterion(call: Call, criterion_id: int) -> Any:
    """Edit a criterion.

    If `meaning` is needed and missing, the refusal says how many pairs the edit touches.
    """
    meaning, edited = call.data.pop("meaning", ""), call.data.pop("version")
    criterion = get_criterion(call, criterion_id)
    return editing.edit_criterion(call.member, criterion, call.data, meaning=meaning, version=edited)


@routes.delete("criteria/<int:criterion_id>/", None)
def delete_criterion(call: Call, criterion_id: int) -> None:
    """Delete a criterion, before anybody has begun to review."""
    editing.delete(call.member, get_criterion(call, criterion_id))


@routes.post("criteria/<int:criterion_id>/retire/", Criterion)
def retire_criterion(call: Call, criterion_id: int) -> Any:
    """Retire a criterion, keeping its answers."""
    return editing.retire(call.member, get_criterion(call, criterion_id))


@routes.post("criteria/<int:criterion_id>/restore/", Criterion)
def restore_criterion(call: Call, criterion_id: int) -> Any:
    """Restore a retired criterion."""
    return editing.restore(call.member, get_criterion(call, criterion_id))
