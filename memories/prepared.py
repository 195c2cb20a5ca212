"""Hot reads: the ORM builds a query once, and its SQL is run many times.

Building a query takes ten to twenty times as long as SQLite takes to answer it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from django.db import connection, models


class Slot(models.Expression):
    """Stands in a query for a value that is given, by name, each time that it runs."""

    def __init__(self, name: str, field: "type[models.Field[Any, Any]]" = models.TextField) -> None:
        super().__init__(output_field=field())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


def int_slot(name: str) -> Slot:
    return Slot(name, models.BigIntegerField)


class Prepared:
    """Wraps a function that returns a `values_list`. Call it with a value for each Slot.

    A paged query also takes `offset` and `limit`.
    """

    def __init__(
        self, build: Callable[[], models.QuerySet[Any, Any]], *, paged: bool = False
    ) -> None:
        self._build, self._paged = build, paged

    @cached_property
    def _compiled(self) -> tuple[str, Sequence[Any], Any, Any]:
        compiler = self._build().query.get_compiler(connection.alias, elide_empty=False)
        sql, parameters = compiler.as_sql()
        if self._paged:
            sql += " LIMIT %s OFFSET %s"
            parameters = (*parameters, int_slot("limit"), int_slot("offset"))
        columns = [column for column, _sql, _alias in compiler.select]
        return sql, parameters, compiler, compiler.get_converters(columns)

    def __call__(self, **values: Any) -> list[Sequence[Any]]:
        sql, parameters, compiler, converters = self._compiled
        with connection.cursor() as cursor:
            cursor.execute(sql, [values[p.name] if isinstance(p, Slot) else p for p in parameters])
            rows = cursor.fetchall()
        return list(compiler.apply_converters(rows, converters)) if converters else rows
