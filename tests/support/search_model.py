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
from tests.support.waiting import eventually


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
    while index.follow() | index.work():
        pass


def environment():
    """For an Ecolink with a home of its own, so that it finds the model already converted."""
    return {"ECOLINK_SEARCH_MODEL": "", "HF_ASSETS_CACHE": str(files.ready_folder().parents[1])}


def state_of(service):
    return service.api.get("/status").json()["semantic"]


def wait_for_state(service, state="ready", seconds=120):
    eventually(lambda: state_of(service)["state"] == state, seconds)
    return state_of(service)
