"""The verbs that look after the pool, run in this process."""

import json
import sys
import tempfile
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from memories.models import Entry, Pool
from tests.support.factories import days_ago, make_artifact, make_fact, text_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(capsys):
    def run(*arguments):
        call_command(*arguments, "--json")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """Call it with what the editor does to the bytes `text`. It returns the drafts' folder."""

    def editor(expression):
        script = tmp_path / "my editor.py"
        script.write_text(
            "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
            f"text = file.read_bytes()\nfile.write_bytes({expression})"
        )
        monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')
        return drafts

    drafts = tmp_path / "drafts"
    drafts.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(drafts))
    return editor


def test_a_fact_is_added_changed_and_trashed(run):
    added = run("add", "Uses", "Helix", "--key", "editor", "--pool", "Shop", "--private")
    assert (added["preview"], added["pool"], added["private"]) == ("Uses Helix", "Shop", True)

    edited = run("edit", "editor", "--text", "Uses Vim", "--no-private", "--pool", "Blog")
    assert (edited["preview"], edited["pool"], edited["private"]) == ("Uses Vim", "Blog", False)
    assert run("edit", "blog/editor", "--policy", "project")["injectionPolicy"] == "project"

    run("trash", "editor")
    assert Entry.objects.trashed().get().ref == added["ref"]


def test_a_refused_write_makes_no_pool(run):
    with pytest.raises(CommandError, match="empty"):
        run("add", " ", "--pool", "Shop")

    assert not Pool.objects.filter(name="Shop").exists()


def test_an_artifact_is_saved_to_a_pool(run, tmp_path):
    (tmp_path / "plan.md").write_bytes(b"# Plan")

    assert run("save", "Plan", tmp_path / "plan.md", "--pool", "Shop")["pool"] == "Shop"


def test_a_shared_name_trashes_nothing(run):
    make_fact("Xiamen", "city")
    make_fact("Hangzhou", "city", pool="trip")

    with pytest.raises(CommandError, match="2 memories"):
        run("trash", "city")

    assert not Entry.objects.trashed().exists()


def test_a_script_is_given_a_refusal_as_json(run, capsys, tmp_path):
    plan, file = make_artifact("Plan"), tmp_path / "plan.md"
    file.write_text("Another")

    with pytest.raises(CommandError):
        run("save", "Plan", str(file))

    error = json.loads(capsys.readouterr().out)["error"]
    assert (error["code"], error["version"]) == ("name_in_use", plan.version)


def test_the_editor_changes_only_what_was_typed(run, editor):
    fact = make_fact("Likes tea\r\nA lot", "drink")
    drafts = editor("text.replace(b'tea', b'milk') + b'\\n'")

    run("edit", "drink")

    assert (text_of(fact), list(drafts.iterdir())) == ("Likes milk\r\nA lot", [])


def test_an_edit_that_cannot_be_saved_is_kept(run, editor):
    fact = make_fact("Likes tea", "drink")
    editor("b'\\xff typed'")

    with pytest.raises(CommandError, match="UTF-8") as refused:
        run("edit", "drink")

    assert Path(str(refused.value).partition("is in ")[2]).read_bytes() == b"\xff typed"
    assert text_of(fact) == "Likes tea"


def test_a_missing_editor_is_named_and_leaves_no_copy(run, editor, monkeypatch):
    make_fact("Likes tea", "drink")
    drafts = editor("text")
    monkeypatch.setenv("VISUAL", "no-such-editor")

    with pytest.raises(CommandError, match="no-such-editor"):
        run("edit", "drink")

    assert not list(drafts.iterdir())


def test_a_list_honours_its_limit_and_its_date(run):
    for number in range(30):
        make_fact(f"Tea {number}", at=days_ago(number * 10))

    assert len(run("list", "--limit", "25")["items"]) == 25
    assert len(run("list", "tea", "--limit", str(10**30))["items"]) == 30
    assert run("list", "--since", str(days_ago(15).date()))["total"] == 2
    with pytest.raises(CommandError, match="since"):
        run("list", "--since", "yesterday")


def test_reading_with_a_query_starts_at_the_passage(capsys):
    make_artifact("Plan", "# Intro\n" + "Filler. " * 500 + "\n\n# Rollback\nStop all writes.")

    call_command("read", "Plan", "--query", "stop writes")

    printed = capsys.readouterr()
    assert printed.out == "# Rollback\nStop all writes."
    assert "4011-4037 of 4037" in printed.err
