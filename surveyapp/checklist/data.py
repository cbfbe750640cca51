"""A checklist as plain values, as the database, the API and files hold it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from surveyapp.checklist.types import FORMAT_2_KEYS, Checklist, CountsAs, CriterionSpec, Gate, Label, Scale, Score

_UNSET = CriterionSpec("", "")


def checklist_as_data(checklist: Checklist) -> dict[str, Any]:
    """The plain values that `checklist_from` reads."""
    document = {
        "name": checklist.name,
        "description": checklist.description,
        "sources": list(checklist.sources),
        "criteria": [criterion_as_data(criterion) for criterion in checklist.criteria],
    }
    return document | {"scores": scores_as_data(checklist.scores)} if checklist.scores else document


def criterion_as_data(criterion: CriterionSpec) -> dict[str, Any]:
    """The plain values that `criterion_from` reads. The keys of format 2 are there only if they are used."""
    unused = {key for key in FORMAT_2_KEYS if getattr(criterion, key) == getattr(_UNSET, key)}
    if not criterion.scale:
        unused.add("scale")
    return {key: value for key, value in all_keys_as_data(criterion).items() if key not in unused}


def all_keys_as_data(criterion: CriterionSpec) -> dict[str, Any]:
    table = {key: list(value) if isinstance(value, tuple) else value for key, value in vars(criterion).items()}
    gate = criterion.asked_if
    return table | {
        "when": dict(criterion.when),
        "scale": scale_as_data(criterion.scale),
        "adopted": dict(criterion.adopted),
        "asked_if": {"code": gate.code, "is": list(gate.answers)} if gate else None,
    }


def criterion_from_data(table: Mapping[str, Any]) -> CriterionSpec:
    """For values that were checked before they were stored."""
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
    gate = table.get("asked_if")
    values["scale"] = scale_from_data(table.get("scale", []))
    values["asked_if"] = Gate(gate["code"], tuple(gate["is"])) if gate else None
    return CriterionSpec(**values)


def format_version_of(checklist: Checklist) -> int:
    """The earliest that can hold it, so that earlier releases read whatever they can."""
    keys = {key for criterion in checklist.criteria for key in criterion_as_data(criterion)}
    return 2 if checklist.scores or keys.intersection(FORMAT_2_KEYS) else 1


def scores_as_data(scores: Iterable[Score]) -> list[dict[str, Any]]:
    return [{"name": score.name, "criteria": list(score.criteria)} for score in scores]


def scores_from_data(rows: Iterable[Mapping[str, Any]]) -> tuple[Score, ...]:
    return tuple(Score(row["name"], tuple(row["criteria"])) for row in rows)


def scale_as_data(scale: Scale) -> list[dict[str, str]]:
    return [{key: str(value) for key, value in asdict(label).items()} for label in scale]


def scale_from_data(rows: list[dict[str, str]]) -> Scale:
    return tuple(Label(row["label"], row["name"], CountsAs(row["counts_as"])) for row in rows)
