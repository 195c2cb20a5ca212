import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.waiting import eventually


def backups_of(ecolink, reason=""):
    return sorted((ecolink.home / "backups").glob(f"*{reason}.sqlite3"))


def names(ecolink):
    return [row["key"] for row in ecolink.json("list")["items"]]


def execute(file, sql):
    with closing(sqlite3.connect(file)) as database, database:
        return database.execute(sql).fetchall()


@pytest.fixture
def backup(ecolink):
    ecolink.run("save", "Kept", stdin="正文\r\n".encode() * 5000)
    ecolink.run("backup")
    return backups_of(ecolink)[0]


def test_restoring_goes_back_and_keeps_what_it_replaces(ecolink, backup):
    ecolink.run("save", "Later", stdin=b"Text")
    assert backup.name in ecolink.run("restore").stdout

    ecolink.run("restore", backup.name)
    assert names(ecolink) == ["Kept"]

    ecolink.run("restore", backups_of(ecolink, "before-restore")[0])
    assert names(ecolink) == ["Later", "Kept"]


def test_a_backup_of_a_running_service_holds_its_latest_write(ecolink, tmp_path):
    ecolink.serve().api.post("/entries", json={"content": "Just now"})
    target = tmp_path / "备份 #1 100%.db"

    ecolink.run("backup", target)

    assert execute(target, "SELECT content FROM memories_version") == [("Just now",)]
    assert "already exists" in ecolink.run("backup", target, check=False).stderr
    assert "manage.py stop" in ecolink.run("restore", target, check=False).stderr


def test_restoring_does_not_let_a_revoked_machine_back_in(ecolink):
    ecolink.run("token", "add", "Lost laptop")
    ecolink.run("backup")
    ecolink.run("token", "revoke", "Lost laptop")

    ecolink.run("restore", backups_of(ecolink)[0])

    assert ecolink.run("token", "list").stdout == ""


DAMAGE = {
    "emptied": lambda data: b"",
    "overwritten": lambda data: b"not a database" * 100,
    "truncated": lambda data: data[: len(data) // 2],
    "holed": lambda data: data[:-20_000] + b"\xa5" * 12_000 + data[-8_000:],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_refused_untouched_and_can_be_restored(ecolink, backup, damage):
    damaged = DAMAGE[damage](ecolink.database.read_bytes())
    ecolink.database.write_bytes(damaged)

    refused = ecolink.run("serve", "--no-open", "--port", 0, check=False)

    assert refused.returncode == 1
    assert "manage.py restore" in refused.stderr
    assert ecolink.database.read_bytes() == damaged

    ecolink.run("restore", backup)
    assert names(ecolink) == ["Kept"]
    assert [file.read_bytes() for file in backups_of(ecolink, "damaged")] == [damaged]


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_backup_is_not_restored(ecolink, backup, damage):
    backup.write_bytes(DAMAGE[damage](backup.read_bytes()))

    assert "not a whole" in ecolink.run("restore", backup, check=False).stderr
    assert names(ecolink) == ["Kept"]


def test_a_vanished_database_is_not_replaced_by_an_empty_one(ecolink, backup):
    ecolink.database.unlink()

    assert "manage.py restore" in ecolink.run("list", check=False).stderr
    assert not ecolink.database.exists()

    ecolink.run("restore", backup)
    assert names(ecolink) == ["Kept"]


def test_a_database_from_a_newer_release_is_refused(ecolink, backup):
    execute(
        ecolink.database,
        "INSERT INTO django_migrations (app, name, applied) VALUES ('memories', '9999_x', '2030')",
    )

    assert "newer Ecolink" in ecolink.run("list", check=False).stderr

    ecolink.run("restore", backup)
    assert names(ecolink) == ["Kept"]


def test_a_migration_is_preceded_by_a_backup(ecolink):
    ecolink.run("save", "Kept", stdin=b"Text")
    ecolink.run("migrate", "sessions", "zero")

    assert names(ecolink) == ["Kept"]

    (backup,) = backups_of(ecolink, "before-migration")
    assert execute(backup, "SELECT key FROM memories_entry") == [("Kept",)]
    assert execute(backup, "SELECT name FROM django_migrations WHERE app = 'sessions'") == []


def test_the_service_takes_a_daily_backup_and_drops_only_the_oldest_daily_ones(ecolink, backup):
    old = [
        Path(shutil.copy(backup, backup.with_name(f"2020-01-0{day}-daily.sqlite3")))
        for day in range(1, 9)
    ]

    ecolink.serve()
    eventually(lambda: not old[1].exists())

    *earlier, today = backups_of(ecolink, "daily")
    assert earlier == old[2:]
    assert execute(today, "SELECT key FROM memories_entry") == [("Kept",)]
    assert backup.exists()


def test_a_damaged_database_is_not_moved_from_under_a_program_that_holds_it(ecolink, backup):
    ecolink.run("token", "add", "Lost laptop")
    ecolink.run("backup")
    ecolink.run("token", "revoke", "Lost laptop")
    ecolink.database.write_bytes(DAMAGE["holed"](ecolink.database.read_bytes()))
    newest = backups_of(ecolink)[-1]

    with closing(sqlite3.connect(ecolink.database)) as idle:
        idle.execute("SELECT count(*) FROM django_migrations").fetchall()
        assert "Close it" in ecolink.run("restore", newest, check=False).stderr

    ecolink.run("restore", newest)
    assert names(ecolink) == ["Kept"]
    assert ecolink.run("token", "list").stdout == ""


def test_a_program_that_holds_a_sound_database_goes_on_with_the_restored_one(ecolink, backup):
    ecolink.run("save", "Later", stdin=b"Text")
    holder = ecolink.serve("--read-only")
    assert holder.api.get("/status").json()["entries"] == 2

    ecolink.run("restore", backup)

    assert [row["key"] for row in holder.api.get("/entries").json()["items"]] == ["Kept"]


def test_another_database_file_keeps_its_backups_apart(ecolink, backup):
    ecolink.run("backup", ECOLINK_DATABASE_FILE="~/work.db")

    assert backups_of(ecolink) == [backup]
    assert len(list(ecolink.user_home.glob("work.db-backups/*-manual.sqlite3"))) == 1


def test_a_copy_with_a_damaged_index_pushes_out_no_older_backup(ecolink, backup):
    good = Path(shutil.copy(backup, backup.with_name("2020-01-01-daily.sqlite3")))
    with closing(sqlite3.connect(ecolink.database)) as database:
        database.executescript(
            "CREATE INDEX wrong ON django_migrations (app); PRAGMA writable_schema=ON;"
            "UPDATE sqlite_master SET sql = replace(sql, '(app)', '(name)') WHERE name = 'wrong'"
        )

    service = ecolink.serve(ECOLINK_DAILY_BACKUPS="1")
    eventually(lambda: "damaged" in service.log())

    assert good.exists()


@pytest.mark.parametrize("noted", [True, False])
def test_a_backup_taken_with_the_clock_ahead_does_not_stay_the_newest(ecolink, backup, noted):
    early = backup.rename(backup.with_name("2999-01-01-000000-000000-daily.sqlite3"))
    (ecolink.home / "backups-elsewhere.txt").write_text(f"{early}\n" * noted, "utf-8")

    ecolink.serve(ECOLINK_DAILY_BACKUPS="1")
    eventually(lambda: not early.exists())

    (today,) = backups_of(ecolink, "daily")
    shutil.copy(today, early)
    assert ecolink.run("restore").stdout.split()[-1] == today.name


def test_a_program_that_holds_the_database_can_still_keep_records_after_a_restore(ecolink, backup):
    ecolink.run("save", "Later", stdin=b"Text")
    holder = ecolink.serve("--read-only")

    ecolink.run("restore", backup)
    execute(ecolink.database, "PRAGMA wal_checkpoint(TRUNCATE)")

    assert holder.api.post("/recall", json={"conversation": "c", "prompt": "Hi"}).status_code == 200


def test_a_path_that_ends_in_a_slash_is_a_folder_though_it_is_new(ecolink, tmp_path):
    for _time in range(2):
        ecolink.run("backup", f"{tmp_path}/usb/backups/")

    assert len(list((tmp_path / "usb" / "backups").glob("*.sqlite3"))) == 2
