"""The report as JSON. An undefined statistic `x` is null, beside an `x_reason`."""

from dataclasses import fields, is_dataclass
from typing import Any

from surveyapp.stats.lazy_list import LazyList
from surveyapp.stats.undefined import Undefined


def as_data(value: Any) -> Any:
    """A report, or any part of one, as plain dictionaries and lists."""
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, (list, tuple, LazyList)):
        return [as_data(item) for item in value]
    if not is_dataclass(value):
        return value
    data: dict[str, Any] = {}
    for field in fields(value):
        item = getattr(value, field.name)
        if isinstance(item, Undefined):
            data |= {field.name: None, f"{field.name}_reason": item.reason}
        else:
            data[field.name] = as_data(item)
    return data
