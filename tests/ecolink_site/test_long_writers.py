"""While another program, such as an import, holds the write lock."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memories.database import transactions
from memories.errors import Busy
from memories.models import Change
from tests.support.waiting import another_writer, eventually


def record(subject):
    transactions.record_soon(lambda: Change.objects.create(subject=subject))


def subjects():
    return list(Change.objects.order_by("id").values_list("subject", flat=True))


def test_records_are_kept_and_written_in_order_once_the_pool_is_free(transactional_db):
    record("at once")
    with another_writer():
        record("second")
        transactions.record_soon(lambda: 1 / 0)
        record("third")
        assert subjects() == ["at once"]

    assert transactions.wait_for_records(30)
    assert subjects() == ["at once", "second", "third"]


def test_a_reader_that_could_use_a_write_is_refused_rather_than_kept_waiting(transactional_db):
    with another_writer(), pytest.raises(Busy), transactions.recording_if_free():
        pass


def test_reads_are_answered_however_many_writes_wait(ecolink):
    service, writes = ecolink.serve(), transactions.MAX_WRITERS + 20

    def write(number):
        return service.api.post("/entries", json={"content": f"Fact {number}"}).status_code

    with ThreadPoolExecutor(writes) as threads:
        with closing(sqlite3.connect(ecolink.database)) as importer:
            importer.execute("BEGIN IMMEDIATE")
            waiting = [threads.submit(write, number) for number in range(writes)]
            eventually(lambda: sum(one.done() for one in waiting) >= 20)

            assert service.api.get("/status", timeout=30).json()["entries"] == 0
            assert service.api.get("/entries", params={"query": "Fact"}, timeout=30).is_success
        statuses = [one.result() for one in waiting]

    assert set(statuses) == {201, 503}
    assert service.api.get("/status").json()["entries"] == statuses.count(201)
