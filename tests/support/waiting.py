import threading
import time
from contextlib import contextmanager

from django.db import connection

from memories.database.transactions import wait_for_records, writing


def eventually(probe, seconds=30):
    """Return the first true result of `probe`. The deadline only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Still {result!r} after {seconds} s"
        time.sleep(0.05)
    return result


@contextmanager
def another_writer():
    """It lets go only afterwards, and then all that was put off is written."""
    holding, done = threading.Event(), threading.Event()

    def hold():
        with writing():
            holding.set()
            done.wait()
        connection.close()

    writer = threading.Thread(target=hold)
    writer.start()
    holding.wait()
    try:
        yield writer
    finally:
        done.set()
        writer.join()
    assert wait_for_records(30)
