"""Importing into a pool that has a past."""

from datetime import datetime

import pytest

from ecolink_site.transfer import importing
from memories.errors import ReadOnly
from memories.models import Change, Entry, Pool, Suggestion
from memories.services.entries import fact_write
from memories.services.importing import storing
from memories.services.organising import entries_move
from memories.services.pools import pool_ensure, pool_rename, pool_set_private
from memories.services.suggestions import suggestion_reject
from memories.services.trash import entries_trash
from tests.ecolink_site.transfer.helpers import (
    EARLY,
    LATE,
    SAMPLE,
    assert_second_run_changes_nothing,
    counts_of,
    old_entry,
    old_folder,
    old_id,
    pool_state,
    run_import,
    texts_by_name,
    write,
)
from tests.support.factories import BY_USER, edit, erase, make_artifact, make_fact, only

pytestmark = pytest.mark.django_db


EDITS = {
    "rewrite": lambda entry: edit(entry, content="Edited"),
    "rename": lambda entry: edit(entry, key=f"renamed {entry.ref}"),
    "reclassify": lambda entry: edit(entry, policy="manual"),
    "move": lambda entry: entries_move(only(entry), pool_ensure(f"pool {entry.ref}")),
    "unpin and unarchive": lambda entry: only(entry).update(pinned=False, archived=False),
    "trash": lambda entry: entries_trash(only(entry)),
    "erase": erase,
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_second_run_undoes_no_edit(edit):
    run_import(SAMPLE)
    for entry in Entry.objects.all():
        EDITS[edit](entry)

    assert counts_of(assert_second_run_changes_nothing(SAMPLE)) == {"unchanged": 31}


def test_a_second_run_undoes_no_review_and_no_change_to_a_pool():
    run_import(SAMPLE)
    suggestion_reject(Suggestion.objects.get(key="editor").uuid)
    pool_rename(Pool.objects.get(name="图书角").id, "")
    pool_rename(Pool.objects.get(name="Running plan").id, "Marathon")

    assert_second_run_changes_nothing(SAMPLE)


@pytest.mark.parametrize("edit", EDITS)
def test_a_folded_entry_is_never_added_again(tmp_path, edit):
    older, newer = old_entry(1, "Beijing", "city", EARLY), old_entry(2, "Xi'an", "city", LATE)
    run_import(old_folder(tmp_path, newer, staged=[older]))
    EDITS[edit](Entry.objects.get())

    assert_second_run_changes_nothing(tmp_path)
    assert_second_run_changes_nothing(tmp_path / "staging.json")


def test_one_file_and_then_its_folder_fold_a_key_too(tmp_path):
    older, newer = old_entry(1, "Beijing", "city", EARLY), old_entry(2, "Xi'an", "city", LATE)
    run_import(old_folder(tmp_path, newer, staged=[older]) / "staging.json")

    run_import(tmp_path)

    assert texts_by_name() == {"city": ["Beijing", "Xi'an"]}
    EDITS["rename"](Entry.objects.get())
    erase(Entry.objects.get())
    assert_second_run_changes_nothing(tmp_path)


def test_a_source_that_has_moved_on_updates_only_what_was_not_changed_here(tmp_path):
    names = list(enumerate(["untouched", "edited", "trashed"]))
    run_import(old_folder(tmp_path, *(old_entry(n, "Old", key, EARLY) for n, key in names)))
    EDITS["rewrite"](Entry.objects.get(key="edited"))
    EDITS["trash"](Entry.objects.get(key="trashed"))

    report = run_import(old_folder(tmp_path, *(old_entry(n, "New", key, LATE) for n, key in names)))

    assert texts_by_name() == {
        "untouched": ["Old", "New"],
        "edited": ["Old", "Edited"],
        "trashed": ["Old"],
    }
    assert counts_of(report) == {"updated": 1, "leftOut": 2}
    assert_second_run_changes_nothing(tmp_path)


def test_a_name_in_use_is_never_overwritten(tmp_path):
    make_fact("Hangzhou", "city")
    make_artifact("Plan", "Mine")
    items = [old_entry(1, "Beijing", "city"), old_entry(2, "Theirs", "Plan", kind="artifact")]

    report = run_import(old_folder(tmp_path, *items))

    assert texts_by_name() == {
        "city": ["Hangzhou"],
        "city (2)": ["Beijing"],
        "Plan": ["Mine"],
        "Plan (2)": ["Theirs"],
    }
    assert str(Entry.objects.get(archived=True).uuid) == old_id(1)
    assert len(report.notes) == 2
    assert_second_run_changes_nothing(tmp_path)


@pytest.mark.parametrize("edit", EDITS)
def test_a_fact_that_the_pool_already_states_is_not_doubled(tmp_path, edit):
    fact = make_fact("Beijing", "city")

    report = run_import(old_folder(tmp_path, old_entry(1, "Beijing", "city")))

    assert counts_of(report) == {"unchanged": 1}
    EDITS[edit](fact)
    assert_second_run_changes_nothing(tmp_path)


def old_fact_here(content, key):
    by = BY_USER._replace(said_at=datetime.fromisoformat(EARLY))
    return fact_write(content, by, key=key)[0]


@pytest.mark.parametrize("edit", EDITS)
def test_a_newer_fact_becomes_a_version_of_its_namesake(tmp_path, edit):
    old_fact_here("Beijing", "city")
    run_import(old_folder(tmp_path, old_entry(1, "Beijing", "city", EARLY)))

    report = run_import(old_folder(tmp_path, old_entry(1, "Xi'an", "city", LATE)))

    assert (counts_of(report), texts_by_name()) == ({"updated": 1}, {"city": ["Beijing", "Xi'an"]})
    EDITS[edit](Entry.objects.get())
    assert_second_run_changes_nothing(tmp_path)


def test_a_pinned_fact_is_not_rewritten_by_a_newer_namesake(tmp_path):
    only(old_fact_here("Beijing", "city")).update(pinned=True)

    run_import(old_folder(tmp_path, old_entry(1, "Xi'an", "city", LATE)))

    assert texts_by_name() == {"city": ["Beijing"], "city (2)": ["Xi'an"]}


def test_a_source_may_go_back_to_an_earlier_text_but_an_old_copy_may_not(tmp_path):
    for month, city in enumerate(["Beijing", "Xi'an", "Beijing"], start=1):
        fact = old_entry(1, city, "city", f"2026-0{month}-01T00:00:00Z")
        run_import(old_folder(tmp_path / str(month), fact))

    assert texts_by_name() == {"city": ["Beijing", "Xi'an", "Beijing"]}
    for copy in tmp_path.iterdir():
        assert_second_run_changes_nothing(copy)


def test_an_erased_fact_does_not_return_from_another_source(tmp_path):
    erase(make_fact("Beijing", "city"))

    run_import(old_folder(tmp_path, old_entry(1, "Beijing", "city")))
    run_import(write(tmp_path / "dsm.json", {"city": {"value": "Beijing"}}))

    assert not Entry.objects.exists()


def test_a_suggestion_that_went_with_an_erased_text_does_not_return(tmp_path):
    fact, suggestion = old_entry(1, "Beijing", "city"), old_entry(2, "Beijing", "home")
    run_import(old_folder(tmp_path, fact, suggestions=[suggestion]))

    erase(Entry.objects.get())

    assert not Suggestion.objects.exists()
    assert_second_run_changes_nothing(tmp_path)


def test_entries_of_a_merged_pool_go_to_its_heir(tmp_path):
    Pool.objects.create(id="chat", merged_into_id=pool_ensure("heir"))

    run_import(old_folder(tmp_path, chats={"chat": {"memories": [old_entry(1, "Tea")]}}))

    assert Entry.objects.get().pool_id == "heir"


def test_a_pool_that_live_capture_made_gets_its_name(tmp_path):
    make_fact(pool="chat")
    chat = {"identity": "Garden", "memories": [old_entry(1, "Mint")]}

    run_import(old_folder(tmp_path, chats={"chat": chat}))

    assert Pool.objects.get(id="chat").name == "Garden"


def test_a_dry_run_reports_the_same_and_changes_nothing():
    before = pool_state()

    trial = run_import(SAMPLE, dry_run=True)

    assert (pool_state(), Change.objects.count()) == (before, 0)
    assert trial.counts == run_import(SAMPLE).counts


def test_a_failure_at_the_last_step_leaves_nothing(monkeypatch):
    before = pool_state()
    monkeypatch.setattr(storing, "_store_preferences", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        run_import(SAMPLE)

    assert pool_state() == before


def test_reading_and_judging_are_over_before_the_lock_is_taken(monkeypatch):
    stages = []
    lock = importing.writing
    monkeypatch.setattr(importing, "writing", lambda: stages.append("Lock") or lock())

    run_import(SAMPLE, progress=lambda stage, *_numbers: stages.append(stage))

    assert list(dict.fromkeys(stages)) == ["Reading", "Checking privacy", "Lock", "Storing"]


def test_a_fact_that_lands_in_a_private_pool_is_private(tmp_path):
    pool_set_private(pool_ensure("chat"), private=True)

    run_import(old_folder(tmp_path, chats={"chat": {"memories": [old_entry(1, "Tea")]}}))

    assert Entry.objects.get().private


def test_a_read_only_service_refuses_an_import(read_only):
    read_only()

    with pytest.raises(ReadOnly):
        run_import(SAMPLE)
