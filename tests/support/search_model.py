"""The real search model, fetched and converted as it is for users, for slow tests and scripts."""

from contextlib import contextmanager
from functools import cache
from unittest import mock

from django.test import override_settings

from memories.search import meaning
from memories.search.meaning import files
from memories.search.meaning.encoder import Encoder
from memories.search.meaning.index import Index
from memories.search.meaning.worker import Worker


@cache
def encoder():
    return Encoder(files.ready_folder())


@contextmanager
def running_model():
    """As in the service, but with no thread: nothing is embedded until `catch_up`."""
    worker = Worker(print)
    worker.index = Index(encoder())
    with override_settings(ECOLINK_SEARCH_MODEL=""), mock.patch.object(meaning, "_worker", worker):
        yield worker.index


def catch_up():
    index = meaning._index()
    while index.follow() | index.embed_next():
        pass
