"""Taking the pool out, a batch at a time, as it stood at one moment."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection
from django.utils import timezone

# A text may take 1.5 MB.
TEXTS_PER_FETCH = 10


@contextmanager
def one_moment() -> Iterator[None]:
    """Reads in this block see one state of the pool, and keep no writer waiting."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite is set to take the write lock.
    isolation = "" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def default_name() -> str:
    return f"ecolink-{timezone.localtime():%Y-%m-%d-%H%M%S}"
