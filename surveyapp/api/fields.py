"""Short names for the fields of requests and answers. They check types; the actions check values.

They return Any because a serializer's own attributes, such as `label`, are also names of our fields.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from rest_framework import serializers

MAX_NUMBER = 2**53 - 1  # what every database and every JSON reader holds exactly


# An answer, or a request. Docstrings of these classes would appear in the schema.
class Shape(serializers.Serializer[Any]):
    def to_internal_value(self, data: Any) -> Any:
        """An unknown key is refused, since it is usually a typing error."""
        if isinstance(data, Mapping) and (unknown := [key for key in data if key not in self.fields]):
            advice = f"Allowed: {', '.join(self.fields)}." if self.fields else "This route takes none."
            raise serializers.ValidationError({key: [f"There is no such field. {advice}"] for key in unknown[:20]})
        return super().to_internal_value(data)


# An answer that takes its fields from a request, and always has all of them.
class Whole(Shape):
    def get_fields(self) -> Any:
        fields = super().get_fields()  # copies, for this instance alone
        for field in fields.values():
            field.required = True
        return fields


def text(about: str | None = None, **options: Any) -> Any:
    return serializers.CharField(help_text=about, allow_blank=True, trim_whitespace=False, **options)


def number(about: str | None = None, **options: Any) -> Any:
    return serializers.IntegerField(help_text=about, validators=[_in_range], **options)


def fraction(about: str | None = None, **options: Any) -> Any:
    return serializers.FloatField(help_text=about, **options)


def flag(about: str | None = None, **options: Any) -> Any:
    return _Flag(help_text=about, **options)


def choice(values: Iterable[str], about: str | None = None, **options: Any) -> Any:
    return serializers.ChoiceField([str(value) for value in values], help_text=about, **options)


def moment(about: str | None = None, **options: Any) -> Any:
    return serializers.DateTimeField(help_text=about, **options)


def day(**options: Any) -> Any:
    return serializers.DateField(**options)


def upload(about: str) -> Any:
    return serializers.FileField(help_text=about)


def list_of(child: Any, about: str | None = None, **options: Any) -> Any:
    return serializers.ListField(child=child, help_text=about, **options)


def map_of(child: Any, about: str | None = None, **options: Any) -> Any:
    return serializers.DictField(child=child, help_text=about, **options)


def version() -> Any:
    return number("The `version` that you read. If it has changed since, the answer is 409.")


def _in_range(value: int) -> None:
    if not 0 <= value <= MAX_NUMBER:
        raise serializers.ValidationError(f"Give a whole number from 0 to {MAX_NUMBER:,}.")


class _Flag(serializers.BooleanField):
    default_empty_html = serializers.empty  # left out of a query string is not "false"
