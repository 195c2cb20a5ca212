import os
import socket
import sqlite3
from contextlib import closing

import pytest


def doctor(ecolink, *arguments):
    return ecolink.run("doctor", "--port", 0, *arguments, check=False)


def faults(result):
    found = [line for line in result.stdout.splitlines() if line.startswith("[FAULT]")]
    assert result.returncode == (1 if found else 0), result.stderr
    return "\n".join(found)


def test_parts_that_were_never_set_up_are_no_fault(ecolink):
    result = doctor(ecolink)

    assert not faults(result)
    assert "manage.py dsh install" in result.stdout
    assert "manage.py extension" in result.stdout


def test_a_running_service_is_found(ecolink):
    service = ecolink.serve()

    result = doctor(ecolink, "--port", service.port)

    assert not faults(result)
    assert service.url in result.stdout


def test_a_port_that_another_program_holds_is_a_fault(ecolink):
    with socket.create_server(("127.0.0.1", 0)) as other:
        assert "--port" in faults(doctor(ecolink, "--port", other.getsockname()[1]))


def test_a_damaged_database_is_a_fault(ecolink):
    ecolink.database.write_bytes(b"not a database" * 100)

    assert "manage.py restore" in faults(doctor(ecolink))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_token_that_others_can_read_is_a_fault_that_the_advice_mends(ecolink):
    (ecolink.home / "token").chmod(0o644)

    os.system(faults(doctor(ecolink)).partition("Run: ")[2])

    assert not faults(doctor(ecolink))


def test_a_damaged_index_is_a_fault_that_reindexing_mends(ecolink):
    ecolink.run("save", "Plan", stdin=b"Paint the shelves")
    assert not faults(doctor(ecolink))
    with closing(sqlite3.connect(ecolink.database)) as database, database:
        virtual = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%fts5(%'"
        for (table,) in database.execute(virtual).fetchall():
            database.execute(f"DELETE FROM {table}_data WHERE id > 10")

    assert "--reindex" in faults(doctor(ecolink))
    assert not faults(doctor(ecolink, "--reindex"))
    assert ecolink.json("list", "painting")["total"] == 1


def test_a_missing_plugin_file_is_a_fault_that_serving_mends(ecolink):
    ecolink.run("dsh", "install")
    assert not faults(doctor(ecolink))
    (ecolink.home / "dsh" / "plugin" / "index.js").unlink()
    assert "manage.py dsh install" in faults(doctor(ecolink))

    ecolink.serve()

    assert not faults(doctor(ecolink))
