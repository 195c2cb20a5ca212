"""The search index, which no model describes."""

import string
from typing import Any

from django.db import migrations

# Every printable or control character belongs to a term: only the space divides them.
_TERM_CHARACTERS = string.punctuation + "".join(map(chr, [*range(1, 32), 127]))


def _quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))


_TOKENIZER = f"ascii tokenchars {_quoted(_TERM_CHARACTERS)}"

CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE memories_search USING"
        f" fts5(terms, detail=none, columnsize=0, tokenize={_quoted(_TOKENIZER)})",
    ],
    "postgresql": [
        'CREATE TABLE memories_search (id bigint PRIMARY KEY, terms text[] COLLATE "C" NOT NULL)',
        "CREATE INDEX memories_search_terms ON memories_search USING gin (terms)",
        # Statistics would keep terms of erased text.
        "ALTER TABLE memories_search ALTER terms SET STATISTICS 0",
        # The planner cannot see that one row may hold a million terms, and would read them all.
        """
        CREATE FUNCTION memories_search_find(asked text[], most bigint) RETURNS bigint[]
        LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan
        AS 'BEGIN
            RETURN ARRAY(SELECT id FROM memories_search WHERE terms @> asked COLLATE "C" LIMIT most);
        END'
        """,
    ],
}
DROP = {
    "sqlite": ["DROP TABLE memories_search"],
    "postgresql": ["DROP FUNCTION memories_search_find", "DROP TABLE memories_search"],
}


def _running(statements: dict[str, list[str]]) -> Any:
    def run(_apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement, None)

    return run


class Migration(migrations.Migration):
    dependencies = [("memories", "0001_initial")]

    operations = [migrations.RunPython(_running(CREATE), _running(DROP))]
