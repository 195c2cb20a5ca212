import json
import shutil
from codecs import BOM_UTF8

import pytest

from memories.errors import Invalid
from memories.models import Change, Entry, Pool, Suggestion
from memories.services.suggestions import Overtaken, suggestion_accept
from memories.text import MAX_CONTENT_BYTES
from tests.ecolink_site.transfer.helpers import (
    EARLY,
    LATE,
    SAMPLE,
    assert_second_run_changes_nothing,
    counts_of,
    members_of,
    notes_on,
    old_entry,
    old_folder,
    old_id,
    run_import,
    texts_by_name,
    write,
)
from tests.support.factories import texts_of

pytestmark = pytest.mark.django_db


def sample(name):
    return json.loads((SAMPLE / name).read_bytes())


def test_the_catalog_matches_what_dsh_ecolink_showed(api):
    run_import(SAMPLE / "memory.json")

    pages = [api.get("/api/v1/entries", {"limit": 20, "offset": at}).json() for at in (0, 20)]

    rows = [row for page in pages for row in page["items"]]
    for row, expected in zip(rows, sample("expected-catalog.json"), strict=True):
        assert row["preview"].startswith(expected["preview"].lstrip())
        own = {
            "ref",
            "version",
            "preview",
            *(["id"] if expected["id"].startswith("legacy:") else []),
        }
        expected["pool"] = expected["pool"].replace("共享池", "shared")
        for field in expected.keys() - own:
            assert row[field] == expected[field]


def test_a_folder_brings_live_staged_archived_and_suggested_entries():
    report = run_import(SAMPLE)

    assert counts_of(report) == {
        "facts": 26,
        "artifacts": 2,
        "classified": Entry.objects.filter(policy="universal").count(),
        "archived": 3,
        "earlierVersions": 2,
        "suggestions": 3,
        "pools": 3,
    }
    assert report.notes == notes_on("expected-catalog.json", report) != []
    assert set(Pool.objects.exclude(id="shared").values_list("kind", flat=True)) == {"chat"}
    for item in sample("archive.json")["archived"]:
        entry = Entry.objects.live().get(uuid=item["id"])
        assert (entry.archived, texts_of(entry)) == (True, [item["content"]])
    for item in sample("staging.json")["staged"]:
        entry = Entry.objects.in_use().get(uuid=item["id"])
        assert (entry.pool_id, entry.pinned) == (item["session_id"] or "shared", item["pinned"])
    assert Change.objects.filter(topic="entry", action="added").count() == 28


def test_pins_importance_last_use_and_classes_are_kept():
    run_import(SAMPLE)

    name, pet = Entry.objects.get(key="user_name"), Entry.objects.get(key="pet")
    assert (name.importance, pet.importance) == ("always", "called")
    assert list(name.classifications.values_list("policy", "source")) == [("universal", "import")]
    assert pet.last_used_at.isoformat() == "2026-11-24T01:20:00.171000+00:00"
    assert Entry.objects.filter(pinned=True).count() == 4


def test_an_artifact_keeps_its_revisions_exactly_and_its_request_ids(api):
    run_import(SAMPLE)
    item = next(one for one in sample("memory.json")["shared_pool"] if one.get("versions"))
    first = item["versions"][0]

    retry = {"name": item["key"], "content": first["content"], "requestId": first["requestId"]}
    reply = api.post("/api/v1/artifacts", retry).json()

    assert (reply["id"], reply["duplicate"]) == (item["id"], True)
    assert reply["timestamp"] == first["timestamp"]
    revisions = [one["content"] for one in (*item["versions"], item)]
    assert texts_of(Entry.objects.get(uuid=item["id"])) == revisions


def test_a_suggestion_waits_and_can_be_accepted():
    run_import(SAMPLE)
    editor = Entry.objects.get(key="editor")
    assert len(texts_of(editor)) == 1

    suggestion_accept(Suggestion.objects.get(key="editor").uuid)

    assert texts_of(editor)[1:] == ["Now uses Zed for pair programming"]


def test_a_suggestion_older_than_its_fact_is_overtaken_and_retries_count_once(tmp_path):
    retries = [old_entry(number, "Vim", "editor", EARLY) for number in (2, 3)]
    run_import(old_folder(tmp_path, old_entry(1, "Zed", "editor", LATE), suggestions=retries))

    with pytest.raises(Overtaken):
        suggestion_accept(Suggestion.objects.get().uuid)


def test_a_lone_file_says_that_the_folder_holds_more():
    report = run_import(SAMPLE / "staging.json")

    assert counts_of(report)["facts"] == 3
    assert "import the whole folder" in report.notes[0]


def test_snapshots_and_files_set_aside_are_named_and_not_read(tmp_path):
    for name in ("memory.json.broken-17", "snapshots/latest.json"):
        write(tmp_path / name, {"shared_pool": [old_entry(2, "Deleted since")]})

    report = run_import(old_folder(tmp_path, old_entry(1, "Tea")))

    assert texts_by_name() == {None: ["Tea"]}
    assert notes_on("memory.json.broken-17", report)
    assert notes_on("snapshots/latest.json", report)


def test_a_sensitive_fact_arrives_private_unless_the_user_had_made_it_universal(tmp_path):
    told = old_entry(2, "对青霉素过敏，有哮喘", "allergy", injectionPolicy="universal")

    run_import(
        old_folder(
            tmp_path, old_entry(1, "妻子去年流产过一次", "wife"), told, old_entry(3, "Tea", "tea")
        )
    )

    assert dict(Entry.objects.values_list("key", "private")) == {
        "wife": True,
        "allergy": False,
        "tea": False,
    }


def test_files_saved_on_windows_give_the_same_pool(tmp_path):
    for name, content in members_of(SAMPLE).items():
        write(tmp_path / name, BOM_UTF8 + content.replace(b"\n", b"\r\n"))
    run_import(SAMPLE)

    assert counts_of(assert_second_run_changes_nothing(tmp_path)) == {"unchanged": 31}


@pytest.mark.parametrize(
    "name", ["memory.json", "archive.json", "staging.json", "suggestions.json"]
)
@pytest.mark.parametrize(
    "damage",
    [b"", b'{"archived": [{"content": "cut', b"[1]", b'{"staged": 5}', "{}".encode("utf-16")],
)
def test_a_damaged_file_is_named_and_costs_no_other(tmp_path, name, damage):
    folder = shutil.copytree(SAMPLE, tmp_path / "pool")
    write(folder / name, damage)

    report = run_import(folder)

    assert notes_on(name, report)
    assert Entry.objects.exists()


def test_items_that_cannot_be_stored_are_each_named(tmp_path):
    huge = old_entry(3, "猫" * (MAX_CONTENT_BYTES // 3 + 1), "huge")
    items = [None, {"content": 5}, old_entry(1, " \n", "blank"), huge, old_entry(4, "Tea", "drink")]

    report = run_import(old_folder(tmp_path, *items))

    assert texts_by_name() == {"drink": ["Tea"]}
    assert counts_of(report) == {"facts": 1, "leftOut": 4}
    for mention in ("item 1 of", "item 2 of", "“blank”", "“huge”"):
        assert sum(mention in note for note in report.notes) == 1


def test_a_folder_with_nothing_usable_is_refused(tmp_path):
    with pytest.raises(Invalid, match="Nothing could be imported"):
        run_import(old_folder(tmp_path, None))


def test_odd_repeated_and_missing_ids_each_get_a_lasting_one(tmp_path):
    folder = old_folder(
        tmp_path,
        old_entry(1, "First", "a"),
        old_entry(1, "Same id", "b"),
        old_entry(2, "Odd id", "c", id="a1"),
        old_entry(2, "Number", "d", id=7),
        {"content": "No id"},
        staged=[old_entry(1, "First", "a")],
    )

    report = run_import(folder)

    assert counts_of(report) == {"facts": 5, "unchanged": 1}
    assert Entry.objects.get(uuid=old_id(1)).key == "a"
    assert len(report.notes) == 3
    assert_second_run_changes_nothing(folder)


def test_odd_chat_ids_get_pools_of_their_own(tmp_path):
    ids = ["shared", "constructor", "x" * 300 + "a", "x" * 300 + "b", "two\nlines"]
    chats = {
        chat: {"identity": f"Chat {number}", "memories": [old_entry(number, "Soon", "deadline")]}
        for number, chat in enumerate(ids)
    }

    run_import(old_folder(tmp_path, chats=chats | {"empty": {"identity": "Unused"}}))

    assert sorted(str(entry.pool) for entry in Entry.objects.all()) == [
        f"Chat {number}" for number in range(5)
    ]
    assert not Entry.objects.filter(pool="shared").exists()
    assert Pool.objects.get(id="empty").name == "Unused"


def test_names_are_made_storable_and_stay_distinct(tmp_path):
    keys = ["two\r\nlines", "长" * 200 + "a", "长" * 200 + "b"]
    items = [old_entry(number, f"Text {number}", key) for number, key in enumerate(keys)]

    report = run_import(old_folder(tmp_path, *items, old_entry(5, "# Plan", kind="artifact")))

    assert texts_by_name().keys() == {"two lines", "长" * 200, "长" * 196 + " (2)", "# Plan"}
    assert len(report.notes) == 5


def test_unstorable_characters_are_replaced_and_reported(tmp_path):
    report = run_import(old_folder(tmp_path, old_entry(1, "a\x00b\ud83d 🐈 \\u0000", "k\udc00")))

    assert texts_by_name() == {"k\ufffd": ["a\ufffdb\ufffd 🐈 \\u0000"]}
    assert report.notes == [
        "memory.json: NUL characters and lone surrogates replaced with U+FFFD: 3."
    ]


@pytest.mark.parametrize("written", ["01/02/2026", 17, "0001-01-01T00:00:00+08:00", ["x"]])
def test_a_time_that_cannot_be_read_leaves_the_entry_undated(tmp_path, api, written):
    report = run_import(old_folder(tmp_path, old_entry(1, "Tea", "drink", written)))

    assert api.get("/api/v1/entries").json()["items"][0]["timestamp"] is None
    assert "not an ISO 8601 time" in report.notes[0]


def test_of_one_key_twice_the_older_text_becomes_a_version(tmp_path):
    folder = old_folder(
        tmp_path,
        old_entry(1, "Hangzhou", "city", LATE),
        old_entry(2, "# Cities", "city", kind="artifact"),
        staged=[old_entry(3, "Beijing", "city", EARLY, pinned=True)],
    )

    run_import(folder)

    fact = Entry.objects.facts().get()
    assert (str(fact.uuid), fact.pinned) == (old_id(1), True)
    assert texts_of(fact) == ["Beijing", "Hangzhou"]
    assert Entry.objects.count() == 2


def test_a_newer_archived_entry_does_not_displace_a_live_one(tmp_path):
    live = old_entry(1, "Beijing", "city", EARLY, injectionPolicy="universal")

    run_import(old_folder(tmp_path, live, archived=[old_entry(2, "Paris", "city", LATE)]))

    assert texts_by_name() == {"city": ["Beijing"], "city (2)": ["Paris"]}
    assert Entry.objects.in_use().get().policy == "universal"
