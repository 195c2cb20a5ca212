from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.errors import Invalid, NameInUse, ReadOnly, StaleVersion, TooLarge
from memories.models import Entry, Kind, Mention, Policy, Source, Tombstone
from memories.services.entries import (
    Provenance,
    entry_restore_version,
    entry_revise,
    entry_update,
    fact_write,
)
from memories.services.pools import pool_choose, pool_rename
from memories.services.trash import entry_trash
from memories.text import MAX_CONTENT_BYTES, digest_of, unified_line_ends, with_line_ends_of
from tests.memories.harvest.speaking import Speaker
from tests.support.factories import (
    BY_USER,
    days_ago,
    erase,
    make_artifact,
    make_fact,
    only,
    text_of,
    texts_of,
)
from tests.support.tags import tag

pytestmark = pytest.mark.django_db


def test_a_new_fact_is_manual():
    assert make_fact().policy == Policy.MANUAL


def test_writing_a_key_again_makes_a_version():
    first = make_fact("Lives in Xiamen", "city")
    second = make_fact("Lives in Hangzhou", "city")

    assert (second.ref, second.uuid) == (first.ref, first.uuid)
    assert second.version != first.version
    assert texts_of(second) == ["Lives in Xiamen", "Lives in Hangzhou"]


def test_writing_the_same_text_again_changes_nothing():
    first = make_fact("Lives in Xiamen", "city")

    assert make_fact("Lives in Xiamen", "city").version == first.version
    assert texts_of(first) == ["Lives in Xiamen"]


def test_equal_text_under_two_keys_or_in_two_pools_is_separate_facts():
    make_fact("PostgreSQL 16", "db_staging")
    make_fact("PostgreSQL 16", "db_prod")
    make_fact("PostgreSQL 16", "db_prod", pool="other")
    make_fact("PostgreSQL 16")
    make_fact("PostgreSQL 16", pool="other")

    assert Entry.objects.count() == 5


def test_repeating_a_nameless_fact_returns_it_unless_it_is_in_the_trash():
    first = make_fact("Likes tea")
    assert make_fact("Likes tea").ref == first.ref

    entry_trash(first.ref, first.version)
    assert make_fact("Likes tea").ref != first.ref


def test_a_fact_and_an_artifact_may_share_a_name():
    artifact, fact = make_artifact("plan", "Long"), make_fact("Short", "plan")

    assert (text_of(artifact), text_of(fact)) == ("Long", "Short")


@pytest.mark.parametrize(
    "change", [{"content": "New"}, {"key": "new"}, {"key": ""}, {"policy": Policy.UNIVERSAL}]
)
def test_each_change_needs_the_current_version_and_makes_another(change):
    fact = make_fact("Old", "old")
    changed = entry_update(fact.ref, fact.version, BY_USER, **change)

    with pytest.raises(StaleVersion) as refused:
        entry_update(fact.ref, fact.version, BY_USER, content="Late")

    assert refused.value.details == {"ref": fact.ref, "version": changed.version}
    assert "Late" not in texts_of(fact)


def test_a_classification_change_is_recorded_with_its_source():
    fact = make_fact()
    changed = entry_update(fact.ref, fact.version, BY_USER, policy=Policy.UNIVERSAL)
    entry_update(fact.ref, changed.version, BY_USER, policy=Policy.UNIVERSAL)

    assert list(fact.classifications.values_list("policy", "source")) == [
        (Policy.UNIVERSAL, Source.ADMIN)
    ]


def test_a_refused_change_leaves_no_part_behind():
    fact = make_fact("Old", "mine")

    with pytest.raises(Invalid):
        entry_update(fact.ref, fact.version, BY_USER, key="new", content="New", policy="sometimes")

    assert (only(fact).get().key, texts_of(fact)) == ("mine", ["Old"])


def test_a_rename_cannot_take_a_name_in_use():
    holder, fact = make_fact("One", "taken"), make_fact("Two", "mine")

    with pytest.raises(NameInUse) as refused:
        entry_update(fact.ref, fact.version, BY_USER, key=" taken ")

    assert refused.value.details["ref"] == holder.ref


def test_the_database_itself_refuses_two_live_entries_of_one_name():
    make_fact("One", "taken")

    with pytest.raises(IntegrityError), transaction.atomic():
        only(make_fact("Two", "mine")).update(key="taken")


def test_restoring_a_version_adds_to_the_history():
    make_fact("One", "count")
    fact = make_fact("Two", "count")

    entry_restore_version(fact.ref, fact.version, 1, BY_USER)

    assert texts_of(fact) == ["One", "Two", "One"]


@pytest.mark.parametrize(("text", "position"), [("ab\x00", 2), ("🐈\ud83d", 1), ("\udc00", 0)])
def test_nul_and_lone_surrogates_are_refused_by_position(text, position):
    with pytest.raises(Invalid) as refused:
        fact_write(text, BY_USER)

    assert refused.value.details["position"] == position


def test_the_size_limit_counts_bytes():
    largest = "字" * (MAX_CONTENT_BYTES // 3)
    assert text_of(make_fact(largest)) == largest

    with pytest.raises(TooLarge):
        make_fact(largest + "x")


@pytest.mark.parametrize("key", ["two\nlines", "x" * 201, "\x1b[31m"])
def test_a_name_is_one_short_line(key):
    with pytest.raises(Invalid):
        make_fact("Text", key)


def test_a_pool_is_chosen_by_id_or_by_a_name_that_only_it_has():
    pool_rename("chat-1", "图书角")
    assert pool_choose("图书角") == pool_choose("chat-1") == "chat-1"
    assert pool_choose("共享池") == "shared"

    pool_rename("chat-2", "图书角")
    with pytest.raises(Invalid):
        pool_choose("图书角")


@pytest.mark.parametrize(
    ("stored", "typed", "expected"),
    [
        ("a\nb\n", "a\r\nx\r\nb\r\n", "a\nx\nb\n"),
        ("a\r\nb\nc\r\nd", "a\nB\nc\nd", "a\r\nB\nc\r\nd"),
        ("a\r\nb\nc\r\nd", "new\na\nb\nc\nd", "new\r\na\r\nb\nc\r\nd"),
        ("a\r\nb\n" + "c\r\n" * 3000, "a\nb\n", "a\r\nb\n"),
    ],
    ids=["uniform", "edited", "inserted", "rewritten"],
)
def test_an_edit_in_a_textarea_keeps_the_line_ends(db, stored, typed, expected):
    fact = make_fact(stored)
    entry_update(fact.ref, fact.version, BY_USER, content=typed, keep_line_ends=True)
    assert text_of(fact) == expected


@given(st.text("ab\r\n"), st.text("ab\r\n"))
def test_restoring_line_ends_changes_nothing_else(stored, typed):
    assert unified_line_ends(with_line_ends_of(stored, typed)) == unified_line_ends(typed)
    assert with_line_ends_of(stored, unified_line_ends(stored)) == stored


def test_sources_stay_with_their_text_through_edits_and_restoring():
    artifact, cited = make_artifact(), [{"index": 1, "title": "A", "url": "https://a.example"}]
    entry_revise(artifact, BY_USER, content="Searched [citation:1]", sources=cited)
    entry_revise(artifact, BY_USER, content="Edited [citation:1]")
    entry_restore_version(artifact.ref, artifact.version, 1, BY_USER)
    versions = artifact.versions.order_by("number")
    assert [version.sources for version in versions] == [[], cited, cited, []]


def test_a_text_may_keep_its_old_date_while_the_change_is_new():
    fact, then = make_fact(), days_ago(90)
    entry_revise(fact, Provenance(Source.MERGE, dated=then), content="Merged")
    assert (fact.timestamp, fact.changed_at > days_ago(1)) == (then, True)


def test_erasing_marks_each_text_against_a_file_of_any_name():
    erase(entry_revise(make_artifact("Plan", "One"), BY_USER, content="Two"))
    erase(make_fact("Three", "count"))
    marks = {
        Tombstone.of_text(Kind.ARTIFACT, "Other", digest_of(text))
        for text in ("One", "Two", "Three")
    }
    assert marks <= set(Tombstone.objects.values_list("digest", flat=True))


def test_erasing_leaves_no_hint_source_or_mention():
    chat = Speaker()
    fact = chat.writes(tag("city", "Oslo", when="hint-kept"))
    entry_revise(fact, BY_USER, content="Bergen", sources=[{"url": "source-kept"}])
    only(fact).update(pinned=True)
    assert chat.says(tag("city", "Bodø", when="hint-suggested"))[0].suggestion
    erase(fact)
    rows = str(
        [list(model.objects.values()) for model in apps.get_app_config("memories").get_models()]
    )
    assert ("hint-" in rows, "source-" in rows, Mention.objects.count()) == (False, False, 0)


def test_a_read_only_service_refuses_to_write(read_only):
    read_only()

    with pytest.raises(ReadOnly):
        make_fact()


changes = st.one_of(
    st.fixed_dictionaries({"content": st.uuids().map(str)}),
    st.fixed_dictionaries({"key": st.uuids().map(str)}),
    st.just({"policy": Policy.UNIVERSAL}),
)


@pytest.mark.django_db(transaction=True)
@settings(max_examples=20)
@given(st.lists(changes, min_size=2, max_size=4))
def test_of_writers_holding_one_version_exactly_one_wins(rivals):
    Entry.objects.all().delete()
    fact, start = make_fact("Original", "contested"), Barrier(len(rivals))

    def attempt(change):
        start.wait()
        try:
            return entry_update(fact.ref, fact.version, BY_USER, **change).version
        except StaleVersion:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(len(rivals)) as threads:
        winners = list(filter(None, threads.map(attempt, rivals)))

    assert winners == [only(fact).get().version]


def test_erasing_waits_for_another_checkpoint(db, django_capture_on_commit_callbacks, monkeypatch):
    replies = ["SELECT 'vacuumed'", "SELECT 1, -1, -1", "SELECT 1, -1, -1", "SELECT 0, 0, 0"]

    def busy_twice(execute, _sql, *rest):
        return execute(replies.pop(0), *rest)

    with django_capture_on_commit_callbacks() as after_commit:
        erase(make_fact())
    with monkeypatch.context() as patch, connection.execute_wrapper(busy_twice):
        patch.setattr(connection, "vendor", "sqlite")
        after_commit[-1]()
    assert not replies
