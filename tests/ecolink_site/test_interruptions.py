"""Commands that are killed at the worst moment."""

import shutil
import sys

import pytest

from tests.support.installation import ROOT

_DYING = """
import os, sys
from ecolink_site.cli import main
import {module}
real, calls = {target}, []
def dying(*arguments, **options):
    calls.append(real(*arguments, **options))
    if len(calls) == {calls}:
        os._exit(9)
    return calls[-1]
{target} = dying
main()
"""


def run_killed(ecolink, *arguments, module, target, calls=1):
    """Run a verb that dies without cleaning up, once `target` has returned that many times."""
    usual = ecolink.command
    script = _DYING.format(module=module, target=f"{module}.{target}", calls=calls)
    ecolink.command = [sys.executable, "-c", script]
    try:
        return ecolink.run(*arguments, check=False).returncode == 9
    finally:
        ecolink.command = usual


COPYING = {"module": "ecolink_site.storage.sqlite_files", "target": "copy_into"}


def drafts(ecolink):
    return list(ecolink.folder.rglob("*.draft*"))


@pytest.mark.parametrize("place", [[], ["else[where]/copy.db"]])
def test_a_killed_backups_draft_is_gone_before_the_erase_page_speaks_of_backups(ecolink, place):
    ecolink.run("save", "Secret", stdin=b"Text")
    assert run_killed(ecolink, "backup", *place, **COPYING)
    assert drafts(ecolink)

    ask = "from ecolink_site.storage.backups import backups_holding; backups_holding([])"
    ecolink.run("shell", "--no-imports", "--command", ask)

    assert not drafts(ecolink)


@pytest.mark.parametrize("pool", ["sound", "damaged", "missing"])
def test_a_killed_restore_never_leads_to_an_empty_pool(ecolink, tmp_path, pool):
    ecolink.run("save", "Kept", stdin=b"Text")
    ecolink.run("backup", tmp_path / "copy")
    if pool == "damaged":
        ecolink.database.write_bytes(b"not a database" * 100)
    elif pool == "missing":
        ecolink.database.unlink()

    assert run_killed(ecolink, "restore", tmp_path / "copy", **COPYING, calls=1 + (pool == "sound"))

    listed = ecolink.run("list", check=False)
    assert "Kept" in listed.stdout if pool == "sound" else "restore" in listed.stderr
    ecolink.run("restore", tmp_path / "copy")
    assert "Kept" in ecolink.run("list").stdout
    assert not drafts(ecolink)


def test_a_kill_at_any_step_of_the_upgrade_leaves_a_pool_that_opens_whole(ecolink):
    released = ROOT / "tests" / "released" / "0.1.0.sqlite3"
    shutil.copyfile(released, ecolink.database)
    whole = ecolink.json("list", "--limit", 20)["items"]
    # A migration's changes are complete here, and Django has yet to note it as applied.
    step = {
        "module": "django.db.backends.sqlite3.schema",
        "target": "DatabaseSchemaEditor.__exit__",
    }

    for calls in range(1, 100):
        for file in ecolink.home.glob("ecolink.sqlite3*"):
            file.unlink()
        shutil.copyfile(released, ecolink.database)
        if not run_killed(ecolink, "list", **step, calls=calls):
            break
        reopened = ecolink.json("list", "--limit", 20)["items"]
        assert [(row["ref"], row["preview"], row["version"]) for row in reopened] == [
            (row["ref"], row["preview"], row["version"]) for row in whole
        ]
    assert calls > 3
