"""The report's schema, derived from its dataclasses as `reports.as_json` derives its JSON."""

from collections.abc import Sequence
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from drf_spectacular.extensions import OpenApiSerializerExtension

from surveyapp.api.fields import Shape
from surveyapp.queries.screening import Flow
from surveyapp.stats import report
from surveyapp.stats.undefined import Undefined

_PLAIN = {int: "integer", float: "number", str: "string", bool: "boolean", Undefined: "null", NoneType: "null"}


class Report(Shape):
    def to_representation(self, data: Any) -> Any:
        return data


class ReportSchema(OpenApiSerializerExtension):  # type: ignore[no-untyped-call]
    target_class = Report

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        about = {"format_version": int, "survey": str, "synthetic": bool}
        return _object({**about, **get_type_hints(report.Report), "selection": Flow, "methods": str})


def _object(hints: dict[str, Any]) -> dict[str, Any]:
    properties = {}
    for name, hint in hints.items():
        properties[name] = _schema(hint)
        if Undefined in get_args(hint):
            properties[f"{name}_reason"] = {"type": "string", "description": f"Why `{name}` is null."}
    return {"type": "object", "properties": properties, "required": list(hints)}


def _schema(hint: Any) -> dict[str, Any]:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        return {"anyOf": [_schema(option) for option in arguments]}
    if origin in (list, tuple, Sequence):
        return {"type": "array", "items": _schema(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _schema(arguments[1])}
    if origin is Literal:
        return {"type": "string", "description": f"One of: {', '.join(arguments)}."}
    return {"type": _PLAIN[hint]} if hint in _PLAIN else _object(get_type_hints(hint))
