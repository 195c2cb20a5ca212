import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from django.db import connection

from memories import search
from memories.database.transactions import writing
from memories.models import Change, Entry
from memories.queries.catalog import catalog_page
from memories.queries.scope import Scope
from memories.search import backends, indexing, lookup, terms
from memories.search.terms import term_of
from memories.services.entries import entry_update
from memories.services.trash import entries_erase, entries_trash
from tests.support.factories import BY_USER, erase, make_artifact, make_fact, only
from tests.support.waiting import eventually

pytestmark = pytest.mark.django_db
LONG = "Some words that only take room. " * 200


def indexed(word):
    (by_term,) = backends.backend().find([[term_of(word)]], 100)
    assert sorted(by_term) == sorted(backends.backend().holding(word))
    return by_term


def total(query="", **scope):
    return catalog_page(query, Scope(**scope))["total"]


def test_neither_a_save_nor_a_search_writes_to_the_index():
    search.rebuild()
    entry = make_artifact(content=f"{LONG} quasar")

    assert (total("quasar"), indexed("quasar")) == (1, [])
    search.catch_up()
    assert indexed("quasar") == [entry.id]


def test_an_old_text_and_an_old_name_stop_matching(names):
    entry = make_fact("Likes tea", "drink")
    search.catch_up()

    entry_update(entry.ref, entry.version, BY_USER, content="Likes coffee " * 9, key="habit")

    assert [names(query) for query in ("tea", "drink")] == [[], []]
    assert [names(query) for query in ("coffee", "habit")] == [["habit"], ["habit"]]


def test_a_change_that_leaves_name_and_text_alone_indexes_nothing(monkeypatch):
    entry = make_fact("A quasar")
    search.catch_up()
    monkeypatch.delattr(terms, "entry_terms")

    entry_update(entry.ref, entry.version, BY_USER, policy="universal")
    search.catch_up()

    assert indexed("quasar") == [entry.id]


def test_a_backlog_too_long_to_analyse_is_still_searched(monkeypatch):
    monkeypatch.setattr(lookup, "_MAX_ANALYSED_CHARS", 0)
    make_artifact(content=f"{LONG} Two quasars 回滚之前先停止写入")

    assert [total(one) for one in ("uasar", "Where is the quasar?", "回滚应该怎么做")] == [1, 1, 1]
    assert total("pulsar") == 0


def test_a_loose_search_leaves_out_what_a_backlog_is_too_long_for(monkeypatch):
    monkeypatch.setattr(lookup, "_MAX_ANALYSED_CHARS", 100)
    make_fact(f"{LONG} quasar")
    short = make_fact("A quasar")

    assert search.Question("quasar").candidates(Entry.objects.all(), 5).entry_ids == [short.id]


def test_a_command_indexes_only_for_a_moment(monkeypatch):
    make_fact("A pulsar")
    search.catch_up()
    monkeypatch.setattr(indexing, "_BATCH_CHARS", 1)
    monkeypatch.setattr(indexing, "_BRIEF_SECONDS", 0)
    for key in "abc":
        make_fact("A quasar", key)

    for _command in range(2):
        search.catch_up_briefly()

    assert (len(indexed("quasar")), total("quasar")) == (1, 3)


def test_an_entry_that_the_feed_never_showed_is_indexed():
    entry = make_fact("A quasar")
    entries_trash(only(entry))
    Change.objects.all().delete()

    search.catch_up()

    assert (indexed("quasar"), search.is_sound()) == ([entry.id], True)


def test_an_entry_erased_while_its_batch_was_made_stays_out(monkeypatch):
    entry = make_fact("A quasar")

    @contextmanager
    def after_erasing():
        erase(entry)
        yield

    monkeypatch.setattr(indexing, "writing", after_erasing)
    search.catch_up()

    assert indexed("quasar") == []


def test_many_changed_texts_are_indexed_over_several_batches(monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH_CHARS", 1)
    for text in ("quasar", "pulsar"):
        for key in "abc":
            make_fact(text, key)
        search.catch_up()

    assert (len(indexed("pulsar")), indexed("quasar"), indexing.pending()) == (3, [], [])


@pytest.mark.django_db(transaction=True)
def test_a_search_finds_a_new_text_while_a_writer_holds_the_pool():
    make_artifact(content=f"{LONG} quasar")

    def search_in_thread():
        with closing(connection):
            return total("quasar")

    with ThreadPoolExecutor() as threads, writing():
        assert threads.submit(search_in_thread).result(timeout=30) == 1


def test_batches_index_everything_and_report_progress(monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH_ENTRIES", 3)
    monkeypatch.setattr(indexing, "_BATCH_CHARS", 1000)
    entries = [make_fact(f"quasar {number} {LONG * (number == 4)}") for number in range(10)]
    reports = []

    search.catch_up(lambda done, of: reports.append((done, of)))

    assert sorted(indexed("quasar")) == [entry.id for entry in entries]
    assert len(reports) == 4
    assert reports[-1][0] == reports[-1][1]


def test_the_largest_artifact_is_found_by_its_last_words():
    body = "".join(chr(0x4E00 + number * number % 20011) for number in range(499_000))
    make_artifact(content=f"{body} quasar")

    (row,) = catalog_page("quasar")["items"]

    assert row["matchOffset"] == 499_001
    assert total(body[19_998:20_002]) == 1


def test_a_lost_row_is_noticed_and_mended_by_rebuilding():
    entry = make_fact("A quasar")
    assert search.is_sound()
    search.catch_up()
    assert search.is_sound()

    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM memories_search")
    assert not search.is_sound()

    search.rebuild()
    assert search.is_sound()
    assert indexed("quasar") == [entry.id]


@pytest.mark.django_db(transaction=True)
def test_erasing_takes_old_and_new_terms_out_of_the_index():
    entry = make_fact("quasar", "pulsar")
    search.catch_up()
    entry_update(entry.ref, entry.version, BY_USER, content="nebula")
    entries_trash(only(entry))

    entries_erase(Entry.objects.all())
    search.catch_up()

    assert [indexed(word) for word in ("quasar", "pulsar", "nebula")] == [[], [], []]
    assert indexing.pending() == []


ERASE = """
import django
django.setup()
from memories.models import Entry
from memories.services.trash import entries_erase
entries_erase(Entry.objects.all())
"""


def test_no_term_of_erased_text_stays_in_the_files(ecolink):
    def stored():
        return b"".join(path.read_bytes() for path in ecolink.home.glob("ecolink.sqlite3*"))

    api = ecolink.serve().api
    api.post("/entries", json={"key": "kept", "content": LONG})
    for word in ("ZQXJVKW", "WKVJXQZ"):
        row = api.post("/entries", json={"key": "secret", "content": f"{word} {LONG}"}).json()
        assert api.get("/entries", params={"query": word}).json()["total"] == 1
    ecolink.run("list", "secret")
    # Only the index holds these in lower case. It may store a first letter apart from the rest.
    assert b"kvjxqz" in stored()

    api.delete(f"/entries/{row['ref']}", params={"version": row["version"]})
    env = ecolink.env | {"DJANGO_SETTINGS_MODULE": "ecolink_site.settings"}
    subprocess.run([sys.executable, "-c", ERASE], env=env, check=True)

    assert b"qxjvkw" not in stored()
    assert b"kvjxqz" not in stored()


def test_doctor_finds_and_mends_a_garbled_index(ecolink):
    ecolink.run("save", "Notes", stdin=f"{LONG} quasar".encode())
    assert ecolink.json("list", "quasar")["total"] == 1
    with closing(sqlite3.connect(ecolink.database)) as database, database:
        database.execute("UPDATE memories_search_data SET block = zeroblob(40) WHERE id > 10")

    assert "--reindex" in ecolink.run("doctor", "--port", 0, check=False).stdout
    ecolink.run("doctor", "--port", 0, "--reindex")

    assert ecolink.json("list", "quasar")["total"] == 1


def test_the_service_indexes_by_itself_what_another_process_wrote(ecolink):
    api = ecolink.serve().api
    assert api.get("/entries").json()["total"] == 0

    ecolink.run("save", "Notes", stdin=b"About a QUASAR")

    eventually(lambda: any(b"quasar" in f.read_bytes() for f in ecolink.home.glob("*.sqlite3*")))
    assert api.get("/entries", params={"query": "quasars"}).json()["total"] == 1
