"""What the upgrade from 0.1.0 makes of its pools and facts."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.released.make import FOLDER, read

WORKSPACE, NAMESAKE = "dsh-0123456789ab", "dsh-ba9876543210"
CHAT = "00000000-0000-4000-8000-00000000000"
# Things that a user of that release could have done, and that its database does not show.
USED = f"""
INSERT INTO memories_pool (id, name, merged_into_id) VALUES
    ('工作', '旧公司', NULL), ('{WORKSPACE}', 'api', NULL), ('{NAMESAKE}', 'api', NULL),
    ('{CHAT}1', '和老婆吵架', '工作'),
    ('{CHAT}2', '周末去哪', NULL), ('{CHAT}3', '周末天气', '{CHAT}2'),
    ('{CHAT}4', '房贷怎么还', NULL), ('dsh-00000000000a', 'ledger', '{CHAT}4');
UPDATE memories_entry SET pool_id = '工作' WHERE key = 'oven';
UPDATE memories_entry SET pool_id = '{WORKSPACE}' WHERE key = 'shelf_count';
UPDATE memories_entry SET policy = 'universal' WHERE key = 'user_name';
UPDATE memories_version SET content = '月薪的字段是 salary', source = 'dsh' WHERE entry_id IN
    (SELECT id FROM memories_entry WHERE key IN ('shelf_count', 'user_name', 'user_job'));
UPDATE memories_entry SET key = '离婚协议 2026-03-01 #2', policy = 'manual' WHERE id =
    (SELECT MIN(id) FROM memories_entry WHERE kind = 'artifact' AND trashed_at IS NULL);
UPDATE memories_version SET source = 'import' WHERE entry_id IN
    (SELECT id FROM memories_entry WHERE kind = 'artifact');
"""
# Dies when the pools have changed and the facts have not.
KILLED = """
import os
from django.db.models import QuerySet
from ecolink_site.cli import main

update = QuerySet.update
QuerySet.update = lambda rows, **new: os._exit(9) if new.get("private") else update(rows, **new)
main()
"""


@pytest.fixture
def first_release(ecolink):
    shutil.copyfile(FOLDER / "0.1.0.sqlite3", ecolink.database)
    with closing(sqlite3.connect(ecolink.database)) as database:
        database.executescript(USED)
    return ecolink


@pytest.mark.parametrize("killed_once", [False, True])
def test_pools_get_kinds_and_facts_are_judged(first_release, killed_once):
    if killed_once:
        dying = subprocess.run(
            [sys.executable, "-c", KILLED, "list"], env=first_release.env, check=False
        )
        assert dying.returncode == 9

    first_release.run("list")

    listing = "from memories.services.preferences import private_since_upgrade as new\n"
    listing += "print(sorted(fact.key for fact in new()))"
    judged = first_release.run("shell", "--command", listing).stdout
    assert "['user_job', '离婚协议 2026-03-01 #2']" in judged

    pools = {
        row["name"] or row["id"]: row
        for row in read(first_release.database, "SELECT * FROM memories_pool")
    }
    assert {name for name, pool in pools.items() if pool["kind"] == "project"} == {
        "旧公司",
        "api",
        "api (2)",
        "ledger",
    }
    assert (pools["shared"]["kind"], pools["web-chat"]["kind"]) == ("shared", "chat")
    assert "工作" not in str(pools)
    assert pools["周末去哪"]["kind"] == "chat"
    (oven,) = read(first_release.database, "SELECT pool_id FROM memories_entry WHERE key = 'oven'")
    assert oven["pool_id"] == pools["和老婆吵架"]["merged_into_id"] == pools["旧公司"]["id"]
