"""A checklist as plain values, as the database, the API and files hold it."""

from dataclasses import asdict
from typing import Any

from surveyapp.checklist.types import Checklist, CountsAs, CriterionSpec, Label, Scale


def checklist_as_data(checklist: Checklist) -> dict[str, Any]:
    """The plain values that `checklist_from` reads."""
    return {
        "name": checklist.name,
        "description": checklist.description,
        "sources": list(checklist.sources),
        "criteria": [criterion_as_data(criterion) for criterion in checklist.criteria],
    }


def criterion_as_data(criterion: CriterionSpec) -> dict[str, Any]:
    """The plain values that `criterion_from` reads."""
    table = {key: list(value) if isinstance(value, tuple) else value for key, value in vars(criterion).items()}
    return {**table, "when": dict(criterion.when), "scale": scale_as_data(criterion.scale)}


def scale_as_data(scale: Scale) -> list[dict[str, str]]:
    return [{key: str(value) for key, value in asdict(label).items()} for label in scale]


def scale_from_data(rows: list[dict[str, str]]) -> Scale:
    return tuple(Label(row["label"], row["name"], CountsAs(row["counts_as"])) for row in rows)
