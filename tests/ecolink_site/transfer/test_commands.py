"""The verbs, as real processes."""

import json
import shutil
import subprocess
import sys

from tests.ecolink_site.transfer.helpers import SAMPLE, members_of, write
from tests.support.installation import Installation


def test_import_expands_the_tilde_reports_counts_and_leaves_its_source_alone(ecolink):
    source = shutil.copytree(SAMPLE, ecolink.user_home / ".dsh-memory")

    trial = ecolink.json("import", "~/.dsh-memory", "--dry-run")
    printed = ecolink.run("import", "~/.dsh-memory").stdout

    assert (trial["format"], trial["dryRun"], trial["counts"]["facts"]) == ("dsh-ecolink", True, 26)
    assert "26  Facts added" in printed
    assert [row["key"] for row in ecolink.json("list", "二胡")["items"]] == ["old_hobby"]
    assert members_of(source) == members_of(SAMPLE)


def test_a_refusal_is_one_harmless_line(ecolink):
    file = write(ecolink.folder / "a.json", {"session_pools": {"\x1b[2J": 5}})

    result = ecolink.run("import", file, check=False)

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith("Nothing could be imported.")
    assert (result.stderr.count("\n"), result.stderr.count("\x1b")) == (1, 0)


def test_several_paths_are_imported_at_once_and_a_wrong_one_is_named(ecolink):
    note = write(ecolink.folder / "note.txt", "Text")

    report = ecolink.json("import", SAMPLE, note, "absent.md")

    assert (report["formats"], report["counts"]["artifacts"]) == (["dsh-ecolink", "markdown"], 3)
    assert any("absent.md" in note for note in report["notes"])


def test_an_export_moves_the_pool_to_an_empty_home(ecolink, tmp_path, migrated_home):
    ecolink.run("import", SAMPLE)
    first = ecolink.json("export")

    with Installation(tmp_path / "second", copy_of=migrated_home) as second:
        second.run("import", first["path"])
        second.run("export", "~/again.json")
        markdown = second.json("export", "--markdown", "~/notes")

    assert (second.user_home / "again.json").read_bytes() == next(
        tmp_path.glob("*.json")
    ).read_bytes()
    assert (
        first["entries"] == markdown["entries"] == len(members_of(second.user_home / "notes")) == 28
    )


def test_a_write_during_an_export_neither_waits_nor_shows_in_it(ecolink):
    ecolink.run("save", "Before", stdin=b"One")
    script = """
import subprocess, sys
from ecolink_site.transfer.exporting.json_file import write_json

class Interrupted:
    def write(self, data):
        if data == b'"entries":[':
            command = [sys.executable, "-m", "ecolink_site", "save", "During"]
            subprocess.run(command, input=b"Two", check=True, capture_output=True)
        sys.stdout.buffer.write(data)

write_json(Interrupted())
"""
    exported = subprocess.run(
        [sys.executable, "-c", f"import django; django.setup()\n{script}"],
        env=ecolink.env | {"DJANGO_SETTINGS_MODULE": "ecolink_site.settings"},
        capture_output=True,
        check=True,
    )

    assert [entry["key"] for entry in json.loads(exported.stdout)["entries"]] == ["Before"]
    assert ecolink.json("list")["total"] == 2
