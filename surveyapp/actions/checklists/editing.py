"""Editing a survey's checklist. Answers are never deleted: a change of meaning starts a new revision beside them."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from surveyapp import access
from surveyapp.actions import evidence, states
from surveyapp.actions.history import event
from surveyapp.actions.outcomes import gating
from surveyapp.checklist.data import criterion_as_data, scores_as_data
from surveyapp.checklist.edits import edited
from surveyapp.checklist.limits import MAX_CRITERIA
from surveyapp.checklist.types import Checklist
from surveyapp.checklist.validation import criterion_from, require_coherent
from surveyapp.db.locks import lock_papers, lock_survey, require_version
from surveyapp.errors import Refused
from surveyapp.models import Criterion, Event, Membership, Paper, Survey, Wording
from surveyapp.queries.checklists.changes import (
    Change,
    Difference,
    Meaning,
    Touched,
    change_of,
    obstacle_to_deleting,
    plan,
)
from surveyapp.queries.checklists.current import checklist_of


@transaction.atomic
def add_criterion(member: Membership, values: Mapping[str, Any]) -> Criterion:
    """`values` has the keys of a criterion in a checklist file. With no `scale`, it gets the checklist's usual one."""
    survey = _lock(member)
    spec = criterion_from(dict(values), checklist_of(survey).usual_scale)
    _require_free(survey, spec.code)
    (criterion,) = _apply(member, Change(None, spec, Touched()))
    _join_group(criterion)
    _finish(member, [criterion])
    return criterion


@transaction.atomic
def edit_criterion(
    member: Membership, criterion: Criterion, values: Mapping[str, Any], *, meaning: str = "", version: int
) -> Criterion:
    """Change the keys in `values`. `meaning` is needed where that rewords a criterion that has verdicts."""
    criterion = _locked(member, criterion)
    require_version(criterion.version, version, criterion.code)
    if criterion.retired_at:
        raise Refused(f"{criterion} is retired. Restore it before you edit it.")
    before = criterion.spec()
    spec = edited(before, values)
    if spec == before:
        return criterion
    _require_free(member.survey, spec.code, criterion)
    asked_again = _apply(member, change_of(member, criterion, spec), meaning)
    if spec.code != before.code:
        _follow_code(member.survey, before.code, spec.code)
    if spec.group != before.group:
        _join_group(criterion)
    _finish(member, asked_again)
    return criterion


@transaction.atomic
def retire(member: Membership, criterion: Criterion) -> Criterion:
    criterion = _locked(member, criterion)
    if not criterion.retired_at:
        _apply(member, Change(criterion, None, Touched()))
        _finish(member, [])
    return criterion


@transaction.atomic
def delete(member: Membership, criterion: Criterion) -> None:
    """Before reviewing begins. It frees the code, and leaves the scores that counted it."""
    criterion = _locked(member, criterion)
    survey = member.survey
    if obstacle := obstacle_to_deleting(member):
        raise Refused(f"{criterion} cannot be deleted. {obstacle}")
    for score in survey.checklist_scores:
        score["criteria"] = [code for code in score["criteria"] if code != criterion.code]
    survey.checklist_scores = [score for score in survey.checklist_scores if score["criteria"]]
    survey.save(update_fields=["checklist_scores"])
    event(member, Event.Kind.CHECKLIST_EDITED, f"deleted {criterion}", note=criterion.name).save()
    criterion.delete()
    _finish(member, [], may_be_empty=True)


@transaction.atomic
def restore(member: Membership, criterion: Criterion) -> Criterion:
    """Its answers count again, and papers that were finished without it go back to their reviewers."""
    criterion = _locked(member, criterion)
    if criterion.retired_at:
        _apply(member, Change(criterion, criterion.spec(), Touched()))
        _join_group(criterion)
        _finish(member, [criterion])
    return criterion


@transaction.atomic
def replace_checklist(
    member: Membership, checklist: Checklist, *, meanings: Mapping[str, str] | None = None, version: int
) -> None:
    """Add, edit, restore, retire and order criteria until they match `checklist`. `meanings` goes by code."""
    survey = _lock(member)
    require_version(survey.checklist_version, version, "The checklist")
    steps = plan(member, checklist)
    applied = [_apply(member, change, (meanings or {}).get(change.code, "")) for change in steps.changes]
    if steps.details:
        survey.checklist_name, survey.checklist_description = checklist.name, checklist.description
        survey.checklist_sources, survey.checklist_scores = list(checklist.sources), scores_as_data(checklist.scores)
        survey.save(update_fields=["checklist_name", "checklist_description", "checklist_sources", "checklist_scores"])
        event(
            member, Event.Kind.CHECKLIST_EDITED, "edited the checklist’s details", note=_account(steps.details)
        ).save()
    if steps.reorders:
        event(member, Event.Kind.CHECKLIST_REORDERED, "changed the order of the criteria").save()
    if steps:
        by_code = {criterion.code: criterion for criterion in survey.criteria.all()}
        _number([by_code[spec.code] for spec in checklist.criteria])
        _finish(member, [criterion for asked_again in applied for criterion in asked_again])


def _lock(member: Membership) -> Survey:
    """The papers too, so that no verdict arrives between counting the answers and changing the question."""
    survey = lock_survey(member)
    lock_papers(Paper.objects.filter(survey=survey))
    return survey


def _locked(member: Membership, criterion: Criterion) -> Criterion:
    _lock(member)
    return access.one_or_404(access.criteria(member), pk=criterion.pk)


def _require_free(survey: Survey, code: str, owner: Criterion | None = None) -> None:
    for other in survey.criteria.all():
        if other != owner and other.code.casefold() == code.casefold():
            advice = "It is retired: restore it, or choose another code." if other.retired_at else "Choose another."
            raise Refused(f"The code {other.code} belongs to “{other.name}”. {advice}")


def _apply(member: Membership, change: Change, meaning: str = "") -> list[Criterion]:
    """Returns the criteria that reviewers who had submitted may now have to answer."""
    criterion = change.criterion or Criterion(survey=member.survey, position=0, version=0)
    regrouped = change.options_with_other_write_ins
    changes_gate, kind, note = change.changes_gate, change.kind, _account(change.differences)
    text = f"{kind} {change.code}"
    asks_again = kind in ("added", "restored")
    if _changes_meaning(change, meaning):
        Wording.objects.create(
            criterion=criterion, revision=criterion.revision, spec=criterion_as_data(criterion.spec())
        )
        criterion.revision += 1
        text = f"{text} and changed its meaning" if asks_again else f"changed the meaning of {change.code}"
        asks_again = True
    elif kind == "edited" and change.needs_meaning:
        text = f"clarified {change.code}"
    if change.spec:
        criterion.set_spec(change.spec)
    criterion.retired_at = None if change.spec else timezone.now()
    criterion.version += 1
    criterion.save()
    event(member, Event.Kind(f"criterion-{kind}"), text, note=note).save()
    dependants = member.survey.criteria.active().filter(asked_if__code=criterion.code) if regrouped else []
    reopened = [each for each in dependants if regrouped.intersection((each.asked_if or {})["is"])]
    return [criterion, *reopened] if asks_again or changes_gate else reopened


def _follow_code(survey: Survey, old: str, new: str) -> None:
    """Gates and scores name a criterion by its code."""
    for dependant in survey.criteria.filter(asked_if__code=old):
        dependant.asked_if, dependant.version = {**(dependant.asked_if or {}), "code": new}, dependant.version + 1
        dependant.save(update_fields=["asked_if", "version"])
    for score in survey.checklist_scores:
        score["criteria"] = [new if code == old else code for code in score["criteria"]]
    survey.save(update_fields=["checklist_scores"])


def _changes_meaning(change: Change, meaning: str) -> bool:
    if meaning and meaning not in list(Meaning):
        raise Refused(f"“{meaning}” is not a kind of edit. Choose from: {', '.join(Meaning)}.")
    if change.needs_meaning and not meaning:
        pairs = f"{change.touched.pairs:,} answered pair{pluralize(change.touched.pairs)}"
        raise Refused(f"This edit of {change.code} touches {pairs}. Say whether it clarifies or changes the meaning.")
    if change.needs_meaning and change.lost_labels and meaning != Meaning.CHANGE:
        raise Refused(
            f"{change.code} would lose the label “{change.lost_labels[0]}”. Once there are verdicts, that is a change "
            "of meaning. To keep the answers, keep the label and edit its name."
        )
    if change.needs_meaning and change.changes_kind and meaning != Meaning.CHANGE:
        raise Refused(f"{change.code} has answers of another kind, so this is a change of meaning.")
    return change.rewords and meaning == Meaning.CHANGE


def _account(differences: list[Difference]) -> str:
    return "\n".join(f"{key}: “{before}” became “{after}”" for key, before, after in differences)


def _join_group(criterion: Criterion) -> None:
    """Keep a group together: a criterion that is not beside its fellows moves behind the last of them."""
    active = list(Criterion.objects.active().filter(survey_id=criterion.survey_id))
    others = [other for other in active if other != criterion]
    fellows = [place for place, other in enumerate(others) if other.group == criterion.group]
    place = active.index(criterion)
    if criterion.version == 1 or (fellows and not {place - 1, place} & set(fellows)):
        place = fellows[-1] + 1 if fellows else len(others)
    elif not fellows:
        while 0 < place < len(others) and others[place - 1].group == others[place].group:
            place += 1
    _number([*others[:place], criterion, *others[place:]])


def _number(criteria: list[Criterion]) -> None:
    for position, criterion in enumerate(criteria):
        criterion.position = position
    Criterion.objects.bulk_update(criteria, ["position"])


def _finish(member: Membership, asked_again: list[Criterion], *, may_be_empty: bool = False) -> None:
    survey = member.survey
    fewest = 0 if may_be_empty or not survey.criteria.exists() else 1
    if not fewest <= Criterion.objects.active().filter(survey=survey).count() <= MAX_CRITERIA:
        raise Refused(f"A checklist needs at least one criterion, and can have at most {MAX_CRITERIA}.")
    require_coherent(checklist_of(survey))
    gating.follow_checklist(member, asked_again)
    states.refresh(Paper.objects.filter(survey=survey))
    survey.checklist_version += 1
    survey.save(update_fields=["checklist_version"])
    evidence.queue(survey.pk)
