"""The pool's file, deleted or replaced under a running service."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.installation import Installation
from tests.support.waiting import eventually

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows lets nobody move an open file")


def keys_in(file):
    with closing(sqlite3.connect(file)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [key for (key,) in database.execute("SELECT key FROM memories_entry ORDER BY id")]


def write(service, key):
    return service.api.post("/entries", json={"key": key, "content": f"About {key}"})


def assert_refused(service):
    reply = write(service, "refused")
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "database_replaced")


def test_a_deleted_file_is_neither_written_to_nor_made_anew(ecolink):
    service = ecolink.serve()
    write(service, "first")

    ecolink.database.unlink()

    assert_refused(service)
    service.stop()
    assert not ecolink.database.exists()


def test_a_file_that_was_moved_away_holds_every_acknowledged_write(ecolink, tmp_path):
    service = ecolink.serve()
    write(service, "first")

    moved = ecolink.database.rename(tmp_path / "moved.sqlite3")

    assert_refused(service)
    eventually(lambda: not (ecolink.home / "ecolink.sqlite3-wal").stat().st_size)
    service.stop()
    assert keys_in(moved) == ["first"]


@pytest.mark.parametrize("put_in_place", [os.replace, shutil.copyfile])
@pytest.mark.parametrize("origin", ["backup", "another pool"])
def test_a_file_put_in_its_place_is_left_whole(ecolink, tmp_path, put_in_place, origin):
    with Installation(tmp_path / "other") as other:
        source = ecolink if origin == "backup" else other
        source.run("save", "kept", stdin=b"Text")
        source.run("backup", tmp_path / "copy")
    ecolink.run("save", "later", stdin=b"Text")
    service = ecolink.serve()
    write(service, "latest")

    put_in_place(tmp_path / "copy", ecolink.database)

    assert_refused(service)
    service.stop()
    assert keys_in(ecolink.database) == ["kept"]
    assert write(ecolink.serve(), "after a restart").status_code == 201


def test_a_copy_of_the_file_alone_soon_holds_the_latest_write(ecolink, tmp_path):
    write(ecolink.serve(), "latest")

    eventually(lambda: not (ecolink.home / "ecolink.sqlite3-wal").stat().st_size)

    assert keys_in(shutil.copy(ecolink.database, tmp_path / "copy")) == ["latest"]
