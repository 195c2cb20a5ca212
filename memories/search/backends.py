"""The index in each database's own terms. It only stores and finds: ranking is the same for both.

The tables are made by migrations.
"""

import json
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

from django.db import DatabaseError, connection, transaction
from django.db.models.expressions import RawSQL

Terms = Collection[str]

TRIGRAM = 3
# So much of a query is enough to narrow down the texts that have to be compared with all of it.
_PROBED_CHARS = 12


class Document(NamedTuple):
    """An entry as the index holds it."""

    entry_id: int
    terms: set[str]
    literal: str


class Backend(Protocol):
    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        """For each group, up to `limit` entries that hold all of its terms."""

    def holding(self, literal: str) -> list[int]:
        """The entries that hold this anywhere. Anything shorter than a trigram takes a scan."""

    def listed(self, ids: Collection[int]) -> RawSQL:
        """For `id__in`, as one parameter: a database takes only so many."""

    def add(self, documents: Sequence[Document]) -> None: ...

    def remove(self, ids: Collection[int]) -> None: ...

    def purge(self) -> None:
        """Drop the terms of removed entries, which an index keeps for a time."""

    def clear(self) -> None: ...

    def entry_ids(self) -> set[int] | None:
        """Every entry that the index holds, or None if it is damaged."""


def _run(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return [row[0] for row in cursor.fetchall()] if cursor.description else []


def _run_each(sql: str, rows: Sequence[Sequence[Any]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(sql, rows)


class SQLite:
    """Two FTS5 tables: one of terms, which splits at spaces alone, and one of trigrams."""

    _TABLES = ("memories_search", "memories_literal")

    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        asked = [" ".join(map(self._quoted, group)) for group in groups]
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

    def holding(self, literal: str) -> list[int]:
        if len(literal) < TRIGRAM:
            return _run("SELECT id FROM memories_literal_content WHERE instr(c0, %s)", literal)
        return _run(
            "SELECT rowid FROM memories_literal(%s) WHERE %s OR instr(literal, %s)",
            self._quoted(literal[:_PROBED_CHARS]),
            len(literal) <= _PROBED_CHARS,
            literal,
        )

    def listed(self, ids: Collection[int]) -> RawSQL:
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(list(ids))])

    def add(self, documents: Sequence[Document]) -> None:
        _run_each(
            "INSERT INTO memories_search (rowid, terms) VALUES (%s, %s)",
            [(one.entry_id, " ".join(one.terms)) for one in documents],
        )
        _run_each(
            "INSERT INTO memories_literal (rowid, literal) VALUES (%s, %s)",
            [(one.entry_id, one.literal) for one in documents],
        )

    def remove(self, ids: Collection[int]) -> None:
        for table in self._TABLES:
            _run(
                f"DELETE FROM {table} WHERE rowid IN (SELECT value FROM json_each(%s))",  # noqa: S608
                json.dumps(sorted(ids)),
            )

    def purge(self) -> None:
        self._command("optimize")

    def clear(self) -> None:
        # Without reading the index, which may be the damaged part.
        _run("DELETE FROM memories_search_content")
        _run("DELETE FROM memories_literal_content")
        self._command("rebuild")

    def entry_ids(self) -> set[int] | None:
        try:
            with transaction.atomic():
                self._command("integrity-check")
        except DatabaseError:
            return None
        return set(
            _run("SELECT id FROM memories_search_content JOIN memories_literal_content USING (id)")
        )

    def _command(self, name: str) -> None:
        for table in self._TABLES:
            _run(f"INSERT INTO {table} ({table}) VALUES (%s)", name)  # noqa: S608

    @staticmethod
    def _quoted(text: str) -> str:
        """Quoted, it is text even if it is an operator of FTS5."""
        return '"{}"'.format(text.replace('"', '""'))


class PostgreSQL:
    """An array of terms and trigrams under a GIN index.

    A tsvector could not hold a long artifact, and pg_trgm passes over symbols and, in some
    locales, Chinese.
    """

    def find(self, groups: Sequence[Terms], limit: int) -> list[list[int]]:
        return _run(
            "SELECT array_to_json(memories_search_find(string_to_array(asked, ' '), %s))"
            " FROM unnest(%s::text[]) WITH ORDINALITY AS groups (asked, place) ORDER BY place",
            limit,
            [" ".join(group) for group in groups],
        )

    def holding(self, literal: str) -> list[int]:
        if len(literal) < TRIGRAM:
            return _run("SELECT id FROM memories_search WHERE strpos(literal, %s) > 0", literal)
        return _run(
            "SELECT id FROM memories_search"
            " WHERE id = ANY (memories_search_find(%s, NULL)) AND strpos(literal, %s) > 0",
            list(self._trigrams(literal[:_PROBED_CHARS])),
            literal,
        )

    def listed(self, ids: Collection[int]) -> RawSQL:
        return RawSQL("SELECT unnest(%s::bigint[])", [list(ids)])

    def add(self, documents: Sequence[Document]) -> None:
        _run_each(
            "INSERT INTO memories_search VALUES (%s, string_to_array(%s, ' '), %s)",
            [
                (one.entry_id, " ".join(one.terms | self._trigrams(one.literal)), one.literal)
                for one in documents
            ],
        )
        # Until then, every search would read the new terms one by one.
        _run("SELECT gin_clean_pending_list('memories_search_terms')")

    def remove(self, ids: Collection[int]) -> None:
        _run("DELETE FROM memories_search WHERE id = ANY (%s)", list(ids))

    def purge(self) -> None:
        # VACUUM never takes a term out of a GIN index, and an index built now would still cover
        # the rows that this transaction deleted.
        transaction.on_commit(lambda: _run("VACUUM FULL memories_search"))

    def clear(self) -> None:
        _run("TRUNCATE memories_search")

    def entry_ids(self) -> set[int] | None:
        return set(_run("SELECT id FROM memories_search"))

    @staticmethod
    def _trigrams(literal: str) -> set[str]:
        """In capitals, which no folded text has: T marks a trigram, and S stands for a space."""
        spaceless = literal.replace(" ", "S")
        return {"T" + spaceless[at : at + TRIGRAM] for at in range(len(literal) - TRIGRAM + 1)}


def is_current() -> bool:
    """Whether the index has passed every entry and every change. Each search asks."""
    return bool(
        _run(
            """
            SELECT 1 FROM memories_indexposition AS reached
            WHERE NOT EXISTS (SELECT 1 FROM memories_entry WHERE id > reached.entry_id)
            AND NOT EXISTS (
                SELECT 1 FROM memories_change WHERE topic = 'entry' AND id > reached.change_id
            )
            """
        )
    )


def backend() -> Backend:
    return SQLite() if connection.vendor == "sqlite" else PostgreSQL()
