"""Parts of queries that Django lacks."""

import json
from collections.abc import Sequence
from typing import Any

from django.db.models import (
    Aggregate,
    BooleanField,
    Expression,
    Func,
    IntegerField,
    QuerySet,
    Subquery,
    TextField,
    Value,
)


def count_of(rows: QuerySet[Any]) -> Subquery:
    """For rows that refer to the outer query. Zero where there are none."""
    return Subquery(rows.order_by().values(count=Func("pk", function="COUNT", output_field=IntegerField())))


class Among(Func):
    """Whether a text is one of very many. They travel as one parameter, since a query can have only so many."""

    template = "(%(expressions)s)))"
    arg_joiner = " IN (SELECT value FROM json_each("
    output_field = BooleanField()

    def __init__(self, text: Expression, texts: Sequence[str]) -> None:
        super().__init__(text, Value(json.dumps(texts)))

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        joiner = " IN (SELECT json_array_elements_text("
        return self.as_sql(compiler, connection, template="(%(expressions)s::json)))", arg_joiner=joiner)


class Ids(Aggregate):
    """A group's ids as one text. The database joins them far faster than Python reads a row for each."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")
