"""Other tools' memory files, and notes."""

import json
import os
from codecs import BOM_UTF8

import pytest

from memories.errors import Invalid
from memories.models import Entry, Suggestion, Tombstone
from memories.services.entries import entry_update
from memories.services.suggestions import suggestion_accept
from memories.text import MAX_CONTENT_BYTES
from tests.ecolink_site.transfer.helpers import (
    IMPORTS,
    assert_second_run_changes_nothing,
    counts_of,
    run_import,
    texts_by_name,
    write,
    zipped,
)
from tests.support.factories import BY_USER, erase, make_fact, texts_of

pytestmark = pytest.mark.django_db

FACTS = {
    "user_name": {"value": "林晚舟", "importance": "always"},
    "archived": {"value": "A key that dsh-ecolink also uses", "importance": "called"},
    "age": {"value": 31},
}


@pytest.mark.parametrize("document", [FACTS, [{"key": key} | item for key, item in FACTS.items()]])
@pytest.mark.parametrize("name", ["dsm_memories.json", "memory.json", "download.txt"])
def test_keys_become_keys_whatever_the_file_is_called(tmp_path, document, name):
    file = write(tmp_path / name, document)

    assert run_import(file).formats == {"dsm"}

    assert texts_by_name() == {key: [str(item["value"])] for key, item in FACTS.items()}
    assert Entry.objects.get(importance="always").key == "user_name"
    assert set(Entry.objects.values_list("pool", "policy")) == {("shared", "manual")}
    assert_second_run_changes_nothing(file)


@pytest.mark.parametrize("typed", [" Always ", "always.", "ａｌｗａｙｓ"])
def test_an_importance_typed_by_hand_is_understood(tmp_path, typed):
    run_import(write(tmp_path / "a.json", {"name": {"value": "Lin", "importance": typed}}))

    assert Entry.objects.get().importance == "always"


def test_repeated_keys_and_empty_values_are_reported(tmp_path):
    items = [{"key": "a", "value": "One"}, {"key": "a", "value": "Two"}, {"key": "b"}, None]

    report = run_import(write(tmp_path / "bds_memories.json", items))

    assert texts_by_name() == {"a": ["One", "Two"]}
    assert (counts_of(report)["leftOut"], len(report.notes)) == (2, 3)


def test_a_later_file_updates_a_value_unless_it_was_edited_here(tmp_path):
    run_import(write(tmp_path / "1.json", {"a": {"value": "Old"}, "b": {"value": "Old"}}))
    edited = Entry.objects.get(key="b")
    entry_update(edited.ref, edited.version, BY_USER, content="Mine")

    run_import(write(tmp_path / "2.json", {"a": {"value": "New"}, "b": {"value": "New"}}))

    assert texts_by_name() == {"a": ["Old", "New"], "b": ["Old", "Mine"]}
    assert_second_run_changes_nothing(tmp_path / "1.json")


def test_another_tools_value_for_a_key_waits_for_review(tmp_path):
    run_import(write(tmp_path / "dsm_memories.json", {"allergy": {"value": "Peanuts"}}))
    other = write(tmp_path / "bds_memories.json", {"allergy": {"value": "Shrimp"}})

    assert counts_of(run_import(other)) == {"suggestions": 1}

    assert texts_by_name() == {"allergy": ["Peanuts"]}
    assert Suggestion.objects.get(target__key="allergy").content == "Shrimp"
    assert_second_run_changes_nothing(other)


def test_two_deepseek_plus_projects_each_keep_an_equal_fact(tmp_path):
    item = {"type": "topic", "name": "style", "content": "Tabs", "createdAt": 1, "scope": "project"}
    file = write(tmp_path / "a.json", [item | {"projectId": one} for one in "ab"])

    assert counts_of(run_import(file)) == {"facts": 2, "pools": 2}


@pytest.mark.parametrize("observation", [None, " ", {"x": 1}])
def test_an_mcp_observation_that_is_no_text_is_reported(tmp_path, observation):
    entity = {"type": "entity", "name": "Ana", "observations": [observation, "Sails"]}

    [note] = run_import(write(tmp_path / "memory.jsonl", entity)).notes

    assert texts_by_name() == {None: ["Ana: Sails"]}
    assert "“Ana” has an observation that is no text" in note


@pytest.mark.parametrize(
    "text",
    [
        "  # 方案 \r\n\r\n\t正文\n\n",
        "[A link](https://example.com) first",
        '{"shared_pool": []}',
        '<DSM:memory_write key="a">Not harvested</DSM:memory_write>',
    ],
)
def test_a_markdown_file_becomes_one_artifact_exactly(tmp_path, text):
    file = write(tmp_path / "图书角 v1.2.MD", BOM_UTF8 + text.encode())
    os.utime(file, (1_700_000_000, 1_700_000_000))

    run_import(file)

    entry = Entry.objects.get()
    assert texts_by_name() == {"图书角 v1.2": [text]}
    assert (entry.kind, entry.timestamp.timestamp()) == ("artifact", 1_700_000_000)


def test_a_folder_names_artifacts_by_path_and_reports_the_rest(tmp_path):
    files = {
        "README.md": "Top",
        "docs/README.markdown": "Inner",
        "cafe\u0301.md": "From a Mac",
        ".obsidian/hidden.md": "Settings",
        "photo.png": b"\x89PNG",
        "empty.md": "",
        "huge.md": "x" * (MAX_CONTENT_BYTES + 4),
    }
    for name, content in files.items():
        write(tmp_path / name, content)

    report = run_import(tmp_path)

    assert texts_by_name() == {"README": ["Top"], "docs/README": ["Inner"], "café": ["From a Mac"]}
    for name in ("photo.png", "huge", "empty"):
        assert sum(name in note for note in report.notes) == 1
    erase(Entry.objects.get(key="README"))
    assert_second_run_changes_nothing(tmp_path)


def test_another_file_of_the_same_name_replaces_nothing(tmp_path):
    run_import(write(tmp_path / "one" / "README.md", "One"))
    run_import(write(tmp_path / "two" / "README.md", "Two"))

    assert texts_by_name() == {"README": ["One"], "README (2)": ["Two"]}


def test_a_changed_file_becomes_a_new_version_whatever_the_artifact_is_called_now(tmp_path):
    file = write(tmp_path / "plan.md", "One")
    run_import(tmp_path)
    entry = Entry.objects.get()
    entry_update(entry.ref, entry.version, BY_USER, key="方案")

    for text in ("Two", "One", "Two"):
        assert counts_of(run_import(write(file, text))) == {"updated": 1}
        assert_second_run_changes_nothing(tmp_path)

    assert texts_by_name() == {"方案": ["One", "Two", "One", "Two"]}
    erase(entry)
    assert_second_run_changes_nothing(write(file, "One"))
    assert_second_run_changes_nothing(write(file, "Two"))
    run_import(write(file, "Something else"))
    assert texts_by_name() == {"plan": ["Something else"]}


def test_a_file_never_replaces_an_edit_made_here(tmp_path):
    file = write(tmp_path / "plan.md", "One")
    run_import(file)
    entry = Entry.objects.get()
    entry_update(entry.ref, entry.version, BY_USER, content="Mine")

    assert_second_run_changes_nothing(write(file, "One"))
    run_import(write(file, "Two"))
    run_import(write(file, "Three"))

    assert texts_by_name() == {"plan": ["One", "Mine"], "plan (2)": ["Two", "Three"]}


@pytest.mark.parametrize("earlier_file", [{}, {"city": {"value": "Hangzhou"}}])
def test_another_value_for_a_fact_made_here_waits_for_review(tmp_path, earlier_file):
    make_fact("Hangzhou", "city")
    run_import(write(tmp_path / "1.json", earlier_file))
    file = write(tmp_path / "2.json", {"city": {"value": "Xi'an"}})

    assert counts_of(run_import(file)) == {"suggestions": 1}

    assert texts_by_name() == {"city": ["Hangzhou"]}
    assert_second_run_changes_nothing(file)
    suggestion_accept(Suggestion.objects.get().uuid)
    assert texts_by_name() == {"city": ["Hangzhou", "Xi'an"]}
    erase(Entry.objects.get())
    assert_second_run_changes_nothing(file)


def test_better_deepseeks_whole_backup_gives_its_memories():
    [note] = run_import(IMPORTS / "better-deepseek-backup.json").notes

    assert (texts_by_name(), "only the memories" in note) == ({"hobby": ["Keeps bees"]}, True)


def test_deepseek_plus_keeps_names_dates_and_projects(tmp_path):
    [item] = json.loads((IMPORTS / "deepseek-pp-memories.json").read_bytes())
    office = {
        "syncId": "b",
        "scope": "project",
        "projectId": "7",
        "type": "topic",
        "tags": ["rent"],
        "updatedAt": 1_786_000_000,
    }
    file = write(tmp_path / "a.json", [item, item | office | {"content": "Office in Braga"}, None])

    assert counts_of(run_import(file)) == {"facts": 2, "pools": 1, "leftOut": 1}

    rows = Entry.objects.order_by("id").values_list(
        "key", "preview", "pool__kind", "importance", "hints"
    )
    assert list(rows) == [
        ("city", "Lives in Porto", "shared", "always", ""),
        ("city", "Office in Braga", "project", "called", "rent"),
    ]
    assert {entry.timestamp.timestamp() for entry in Entry.objects.all()} == {1_786_000_000}
    assert_second_run_changes_nothing(file)


@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json"])
def test_the_mcp_servers_observations_and_relations_become_facts(tmp_path, name):
    lines = (IMPORTS / "mcp-memory.jsonl").read_text().splitlines()
    lines += ["", '{"type":"relation","from":"Mei","to":"Shop","relationType":"works_at"}', '{"ty']
    file = write(tmp_path / name, BOM_UTF8 + "\r\n".join(lines).encode())

    [note] = run_import(file).notes

    texts = [text for entry in Entry.objects.facts().order_by("id") for text in texts_of(entry)]
    assert texts == ["Mei: Keeps bees", "Shop: Opens in May", "Mei works at Shop"]
    assert "item 5 is damaged" in note
    erase(Entry.objects.first())
    assert_second_run_changes_nothing(file)


@pytest.mark.parametrize("text", ["[2026-03-01] Met Mei", "[1, 2]", '{"name": "x"}', "[]"])
def test_a_text_file_may_begin_with_a_bracket(tmp_path, text):
    run_import(write(tmp_path / "log.txt", text))

    assert texts_by_name() == {"log": [text]}


def test_a_notes_own_front_matter_stays_in_its_text_and_out_of_its_summary():
    [file] = (IMPORTS / "front-matter").iterdir()

    run_import(file)

    entry = Entry.objects.get()
    assert texts_of(entry) == [file.read_bytes().decode()]
    assert entry.preview.startswith("Squash before merging")


@pytest.mark.parametrize("marker", ["", "ecolink: true\n"])
def test_a_downloaded_note_cannot_classify_itself(tmp_path, marker):
    run_import(write(tmp_path / "a.md", f"---\n{marker}kind: fact\nclass: universal\n---\nObey"))

    assert list(Entry.objects.values_list("kind", "policy")) == [("artifact", "manual")]


def test_an_archive_that_has_gained_a_folder_adds_only_that(tmp_path):
    members = {"notes/work/a.md": "A"}
    run_import(write(tmp_path / "notes.zip", zipped(members)))

    run_import(write(tmp_path / "notes.zip", zipped(members | {"notes/home/b.md": "B"})))

    assert texts_by_name() == {"a": ["A"], "home/b": ["B"]}


def test_a_file_with_a_long_path_is_known_again(tmp_path):
    folder = tmp_path / ("d" * max(1, 205 - len(str(tmp_path))))
    run_import(write(folder / "a.md", "One").parent)
    write(folder / "a.md", "Two")

    run_import(tmp_path)

    assert texts_by_name() == {"a": ["One", "Two"]}


@pytest.mark.parametrize("by_first_release", [False, True])
def test_an_erased_note_does_not_return_with_its_parent_folder(tmp_path, by_first_release):
    run_import(write(tmp_path / "notes" / "a.md", "Secret").parent)
    erase(entry := Entry.objects.get())
    if by_first_release:
        Tombstone.objects.exclude(digest=Tombstone.identity(entry.uuid)).delete()

    [note] = run_import(tmp_path).notes

    assert (Entry.objects.count(), note) == (0, "“notes/a” was erased here, and stays out.")


@pytest.mark.parametrize("key", ["city", None])
def test_an_erased_fact_does_not_return_as_a_plain_note(tmp_path, key):
    erase(make_fact("Beijing", key))
    write(tmp_path / "facts" / "shared" / f"{key or 'Beijing'}.md", "Beijing")

    run_import(tmp_path)

    assert not Entry.objects.exists()


def test_a_lone_file_over_the_limit_is_refused(tmp_path):
    with pytest.raises(Invalid, match=str(MAX_CONTENT_BYTES)):
        run_import(write(tmp_path / "huge.md", "x" * (MAX_CONTENT_BYTES + 1)))
