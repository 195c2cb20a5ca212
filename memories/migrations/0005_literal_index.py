"""Index each text's trigrams too. The index starts empty, and fills by itself."""

from typing import Any

from django.db import migrations, models

EMPTY = {
    "sqlite": [
        "DELETE FROM memories_search_content",
        "INSERT INTO memories_search (memories_search) VALUES ('rebuild')",
    ],
    "postgresql": ["TRUNCATE memories_search"],
}
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE memories_literal USING"
        " fts5(literal, columnsize=0, tokenize='trigram case_sensitive 1')",
    ],
    "postgresql": [
        'ALTER TABLE memories_search ADD literal text COLLATE "C" NOT NULL',
        # Statistics would keep erased text.
        "ALTER TABLE memories_search ALTER literal SET STATISTICS 0",
    ],
}
DROP = {
    "sqlite": ["DROP TABLE memories_literal"],
    "postgresql": ["ALTER TABLE memories_search DROP literal"],
}


def _emptying_then(statements: dict[str, list[str]]) -> Any:
    def run(_apps: Any, editor: Any) -> None:
        vendor = editor.connection.vendor
        for statement in [
            *EMPTY[vendor],
            "DELETE FROM memories_indexposition",
            *statements[vendor],
        ]:
            editor.execute(statement, None)

    return run


class Migration(migrations.Migration):
    dependencies = [("memories", "0004_meaning")]

    operations = [
        migrations.AddField("indexposition", "entry_id", models.BigIntegerField(default=0)),
        migrations.RunPython(_emptying_then(CREATE), _emptying_then(DROP)),
    ]
