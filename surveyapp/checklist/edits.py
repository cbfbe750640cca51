"""Edits as functions from one checklist, or one criterion, to the next."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import chain, count, groupby
from typing import Any, TypeVar

from surveyapp.checklist.data import checklist_as_data, criterion_as_data
from surveyapp.checklist.kinds import KINDS, kind_of
from surveyapp.checklist.types import Checklist, CriterionSpec
from surveyapp.checklist.validation import checklist_from, criterion_from, require_coherent
from surveyapp.errors import Refused

Item = TypeVar("Item")


def edited(criterion: CriterionSpec, values: Mapping[str, Any]) -> CriterionSpec:
    """With these keys replaced. A label or an option that leaves takes along what was said about it."""
    table = criterion_as_data(criterion)
    if new_kind := KINDS.get(values.get("kind", criterion.kind)):
        table = {
            key: value for key, value in table.items() if key not in set(kind_of(criterion).keys) - set(new_kind.keys)
        }
    table |= {"when": {}, "adopted": {}, **values}
    kept = kind_of(criterion_from(table)).categories
    if "when" not in values:
        table["when"] = {label: text for label, text in criterion.when.items() if label in kept}
    if "adopted" not in values:
        table["adopted"] = {written: option for written, option in criterion.adopted.items() if option in kept}
    return criterion_from(table)


def free_code(taken: Iterable[str], after: str = "") -> str:
    """The next in the series of `after`, such as B5 after B4; if that ends in no number, the first free of Q1, Q2…"""
    used = {code.casefold() for code in taken}
    series = re.fullmatch(r"(.*?)([0-9]{1,4})", after)
    stem, last = (series[1], int(series[2])) if series else ("Q", 0)
    return next(code for number in count(last + 1) if (code := f"{stem}{number}").casefold() not in used)


def with_criterion(checklist: Checklist, code: str, spec: CriterionSpec) -> Checklist:
    """For looking ahead: `spec` in the place of this code, and under it. Refused if a gate or a score would break."""
    criteria = tuple(replace(spec, code=code) if each.code == code else each for each in checklist.criteria)
    require_coherent(checklist := replace(checklist, criteria=criteria))
    return checklist


def with_criterion_moved(checklist: Checklist, code: str, step: int) -> Checklist:
    """Up (-1) or down (1) within its group."""
    groups = _groups(checklist)
    group, place = _find(groups, code)
    groups[group] = _moved(groups[group], place, step)
    return replace(checklist, criteria=tuple(chain(*groups)))


def with_group_moved(checklist: Checklist, code: str, step: int) -> Checklist:
    """`code` names any criterion of the group."""
    groups = _groups(checklist)
    return replace(checklist, criteria=tuple(chain(*_moved(groups, _find(groups, code)[0], step))))


def with_details(checklist: Checklist, details: dict[str, Any], group_names: dict[str, str]) -> Checklist:
    """Another name, description and sources, and new names for its groups."""
    document = checklist_as_data(checklist) | details
    for table in document["criteria"]:
        table["group"] = group_names.get(table["group"], table["group"])
    return checklist_from(document)


def with_usual_scale(checklist: Checklist, scale: list[dict[str, str]], renamed: dict[str, str]) -> Checklist:
    """Give `scale` to all criteria that have the usual one. `renamed` maps old labels to new ones."""
    document = checklist_as_data(checklist)
    usual = checklist.usual_scale
    for criterion, table in zip(checklist.criteria, document["criteria"], strict=True):
        if criterion.scale == usual:
            table["scale"] = scale
            table["when"] = {renamed[label]: text for label, text in criterion.when.items() if label in renamed}
    return checklist_from(document)


def _groups(checklist: Checklist) -> list[list[CriterionSpec]]:
    return [list(run) for _, run in groupby(checklist.criteria, lambda criterion: criterion.group)]


def _find(groups: list[list[CriterionSpec]], code: str) -> tuple[int, int]:
    for number, group in enumerate(groups):
        for place, criterion in enumerate(group):
            if criterion.code == code:
                return number, place
    raise Refused(f"{code} is retired. Restore it first.")


def _moved(items: list[Item], place: int, step: int) -> list[Item]:
    rest = items[:place] + items[place + 1 :]
    rest.insert(max(place + step, 0), items[place])
    return rest


def rebased(wanted: Checklist, base: Checklist, current: Checklist) -> Checklist:
    """The changes from `base` to `wanted`, made to `current` instead. The result is not yet checked."""
    before = {each.code: each for each in base.criteria}
    dropped = before.keys() - {each.code for each in wanted.criteria}
    criteria = {each.code: each for each in current.criteria if each.code not in dropped}
    criteria |= {each.code: each for each in wanted.criteria if each != before.get(each.code)}
    details = {key.name: getattr(wanted, key.name) for key in fields(wanted)}
    changed = {name: value for name, value in details.items() if value != getattr(base, name)}
    return replace(replace(current, **changed), criteria=tuple(criteria.values()))
