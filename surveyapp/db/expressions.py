"""Parts of queries that Django lacks."""

from typing import Any

from django.db.models import Aggregate, Func, IntegerField, QuerySet, Subquery, TextField


def count_of(rows: QuerySet[Any]) -> Subquery:
    """For rows that refer to the outer query. Zero where there are none."""
    return Subquery(rows.order_by().values(count=Func("pk", function="COUNT", output_field=IntegerField())))


class Ids(Aggregate):
    """A group's ids as one text. The database joins them far faster than Python reads a row for each."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG(%(expressions)s::text, ',')")
