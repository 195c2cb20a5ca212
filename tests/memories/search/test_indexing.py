import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from django.db import connection, transaction

from memories import search
from memories.errors import DiskFull
from memories.models import Entry
from memories.queries.catalog import catalog_page
from memories.queries.scope import Scope
from memories.search import backends, indexing
from memories.search.terms import term_of
from memories.selections import feed_head
from memories.services.entries import entry_update
from memories.services.pools import pool_rename
from memories.services.trash import entries_erase, entries_restore, entries_trash
from tests.support.factories import BY_USER, make_artifact, make_fact, only
from tests.support.waiting import eventually

pytestmark = pytest.mark.django_db
LONG = "Some words that only take room. " * 200


def indexed(word):
    (rows,) = backends.backend().find([[term_of(word)]], 100)
    return [row >> indexing.SIZE_BITS for row in rows]


def total(query="", **scope):
    return catalog_page(query, Scope(**scope))["total"]


def test_a_save_leaves_indexing_to_the_next_search():
    search.rebuild()
    entry = make_artifact(content=f"{LONG} quasar")
    assert indexed("quasar") == []

    assert total("quasar") == 1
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
    monkeypatch.delattr(indexing, "entry_terms")

    entry_update(entry.ref, entry.version, BY_USER, policy="universal")
    search.catch_up()

    assert indexed("quasar") == [entry.id]


def test_a_full_disk_does_not_hide_new_entries(monkeypatch):
    def refuse(*_arguments):
        raise DiskFull

    make_fact("An old quasar")
    search.catch_up()
    monkeypatch.setattr(type(backends.backend()), "add", refuse)
    make_artifact(content=f"{LONG} quasar")

    assert total("quasar") == 2


def test_batches_index_everything_and_report_progress(monkeypatch):
    monkeypatch.setattr(indexing, "_BATCH_CHANGES", 3)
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


def test_totals_follow_every_kind_of_change():
    first = make_fact("one", pool="chat-1")
    assert (total(), total(policy="universal"), total(pool="Trip")) == (1, 0, 0)

    second = make_fact("two", universal=True)
    pool_rename("chat-1", "Trip")
    assert (total(), total(policy="universal"), total(pool="Trip")) == (2, 1, 1)

    entries_trash(only(first))
    assert (total(), total(pool="Trip")) == (1, 0)
    entries_restore(only(first))
    assert total() == 2

    entries_trash(only(second))
    entries_erase(only(second))
    assert (total(), total(policy="universal")) == (1, 0)


def test_totals_are_not_fooled_when_change_ids_are_used_again():
    make_fact("kept")
    with transaction.atomic():
        make_fact("undone", universal=True)
        assert total(policy="universal") == 1
        transaction.set_rollback(True)

    make_fact("manual one")
    make_fact("manual two")

    assert (total(policy="universal"), total()) == (0, 3)


@pytest.mark.django_db(transaction=True)
def test_erasing_takes_old_and_new_terms_out_of_the_index():
    entry = make_fact("quasar", "pulsar")
    search.catch_up()
    entry_update(entry.ref, entry.version, BY_USER, content="nebula")
    entries_trash(only(entry))

    entries_erase(Entry.objects.all())
    search.catch_up()

    assert [indexed(word) for word in ("quasar", "pulsar", "nebula")] == [[], [], []]
    assert indexing.position() == feed_head().id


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
