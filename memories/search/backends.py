"""The index in each database's own terms. It only stores and finds: ranking is the same for both.

A row is a number and a set of terms. The tables are made by a migration.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, Protocol

from django.db import DatabaseError, connection, transaction

Terms = Collection[str]


class Backend(Protocol):
    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        """For each group, up to `limit` rows that hold all of its terms."""

    def add(self, rows: Sequence[tuple[int, str]]) -> None:
        """Store rows, whose terms are joined by spaces."""

    def remove(self, spans: Sequence[tuple[int, int]]) -> None:
        """Delete the rows whose numbers lie in these spans, ends included."""

    def purge(self) -> None:
        """Drop the terms of deleted rows, which an index keeps for a time."""

    def clear(self) -> None: ...

    def rows(self) -> list[int] | None:
        """Every row's number, or None if the index is damaged."""


def _run(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def _run_each(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


class SQLite:
    """An FTS5 table that splits at spaces alone."""

    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        # Quoted, a term is text even if it is an operator of FTS5.
        asked = [" ".join('"{}"'.format(t.replace('"', '""')) for t in group) for group in groups]
        # One row a group: fetching a row for each match takes several times as long.
        found = _run(
            """
            SELECT (
                SELECT json_group_array(rowid)
                FROM (SELECT rowid FROM memories_search(asked.value) LIMIT %s)
            ) FROM json_each(%s) AS asked
            """,
            limit,
            json.dumps(asked, ensure_ascii=False),
        )
        return [json.loads(rows) for rows in found]

    def add(self, rows: Sequence[tuple[int, str]]) -> None:
        _run_each("INSERT INTO memories_search (rowid, terms) VALUES (%s, %s)", rows)

    def remove(self, spans: Sequence[tuple[int, int]]) -> None:
        # One statement: one for each span takes 15 times as long once the index holds long texts.
        _run(
            """
            DELETE FROM memories_search WHERE rowid IN (
                SELECT stored.id
                FROM json_each(%s) AS span CROSS JOIN memories_search_content AS stored
                WHERE stored.id
                    BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
            )
            """,
            json.dumps(spans),
        )

    def purge(self) -> None:
        self._command("optimize")

    def clear(self) -> None:
        # Without reading the index, which may be the damaged part.
        _run("DELETE FROM memories_search_content")
        self._command("rebuild")

    def rows(self) -> list[int] | None:
        try:
            with transaction.atomic():
                self._command("integrity-check")
        except DatabaseError:
            return None
        return _run("SELECT id FROM memories_search_content")

    def _command(self, name: str) -> None:
        _run("INSERT INTO memories_search (memories_search) VALUES (%s)", name)


class PostgreSQL:
    """An array of terms under a GIN index. A tsvector could not hold a long artifact."""

    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        return _run(
            "SELECT array_to_json(memories_search_find(string_to_array(asked, ' '), %s))"
            " FROM unnest(%s::text[]) WITH ORDINALITY AS groups (asked, place) ORDER BY place",
            limit,
            [" ".join(group) for group in groups],
        )

    def add(self, rows: Sequence[tuple[int, str]]) -> None:
        _run_each("INSERT INTO memories_search VALUES (%s, string_to_array(%s, ' '))", rows)
        # Until then, every search would read the new terms one by one.
        _run("SELECT gin_clean_pending_list('memories_search_terms')")

    def remove(self, spans: Sequence[tuple[int, int]]) -> None:
        _run_each("DELETE FROM memories_search WHERE id BETWEEN %s AND %s", spans)

    def purge(self) -> None:
        # VACUUM never takes a term out of a GIN index, and an index built now would still cover
        # the rows that this transaction deleted.
        transaction.on_commit(lambda: _run("VACUUM FULL memories_search"))

    def clear(self) -> None:
        _run("TRUNCATE memories_search")

    def rows(self) -> list[int] | None:
        return _run("SELECT id FROM memories_search")


def backend() -> Backend:
    return SQLite() if connection.vendor == "sqlite" else PostgreSQL()
