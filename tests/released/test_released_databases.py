"""What users stored with any release opens whole in this one."""

import shutil

import pytest

from ecolink_site import __version__
from tests.released.make import CONVERSATION, ERASED_FACT, FOLDER, RETRIED_SAVE, read
from tests.support.installation import CASES

OUR_TABLES = ("memories_", "artifacts_", "injections_", "ecolink_site_")
# Derived from the rest, so a release may rebuild them.
SEARCH_TABLES = ("memories_search", "memories_index")
RENAMED = {"memories_classification": "memories_classificationchange", "text_id": "version_id"}
# It only named a recall between its request and its confirmation.
DROPPED = {("injections_recall", "uuid")}


@pytest.fixture(params=sorted(FOLDER.glob("*.sqlite3")), ids=lambda file: file.stem)
def released(request, ecolink):
    shutil.copyfile(request.param, ecolink.database)
    return request.param


def test_this_release_has_left_a_database():
    assert (FOLDER / f"{__version__}.sqlite3").exists()


def test_no_model_has_changed_without_a_migration(ecolink):
    ecolink.run("makemigrations", "--check", "--dry-run")


def test_migrating_keeps_every_value_of_every_row(ecolink, released):
    names = [
        row["name"] for row in read(released, "SELECT name FROM sqlite_master WHERE type='table'")
    ]
    tables = [name for name in names if name.startswith(OUR_TABLES)]

    ecolink.run("doctor", "--port", 0)

    assert "memories_version" in tables
    for table in (table for table in tables if not table.startswith(SEARCH_TABLES)):
        now = read(ecolink.database, f"SELECT * FROM {RENAMED.get(table, table)}")
        for old in read(released, f"SELECT * FROM {table}"):
            row = {
                RENAMED.get(column, column): value
                for column, value in old.items()
                if (table, column) not in DROPPED
            }
            assert any(row.items() <= kept.items() for kept in now), (table, row)


def test_every_text_is_read_back_and_found(ecolink, released):
    api = ecolink.serve().api
    texts = read(
        released,
        "SELECT ref, v.number, v.number = e.number AS current, content FROM memories_version v"
        " JOIN memories_entry e ON e.id = v.entry_id WHERE trashed_at IS NULL",
    )

    assert len(texts) > 30
    for text in texts:
        path = f"/entries/{text['ref']}/versions/{text['number']}/content"
        assert api.get(path, params={"limit": 4000}).json()["content"] == text["content"]
        if text["current"]:
            found = api.get("/entries", params={"query": text["content"][:40]}).json()["items"]
            assert text["ref"] in [row["ref"] for row in found]


def test_tokens_retries_queues_and_tombstones_still_hold(ecolink, released):
    ecolink.run("import", CASES / "dsh-ecolink-pool")
    api = ecolink.serve().api
    api.headers["Authorization"] = "Bearer kept-token"

    assert api.post("/artifacts", json=RETRIED_SAVE).json()["duplicate"] is True
    assert RETRIED_SAVE["name"] in api.get(f"/conversations/{CONVERSATION}/state").text
    assert ERASED_FACT not in api.get("/entries", params={"query": ERASED_FACT}).text
