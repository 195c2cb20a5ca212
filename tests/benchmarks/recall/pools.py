"""A person's pool in this process, filled and asked through the API as the scorer does it."""

import importlib.util
import json
from contextlib import ExitStack, contextmanager
from functools import cache
from unittest import mock

import numpy as np
from django.conf import settings
from django.db import transaction
from django.test import override_settings

from memories import search
from tests.support import search_model
from tests.support.rest import client_with


@cache
def scorer(data):
    """`score.py`, which comes with the data and defines the figures."""
    spec = importlib.util.spec_from_file_location("score", data / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@contextmanager
def remembered_vectors():
    """Fitting asks for the same few thousand vectors again and again."""
    with override_settings(ECOLINK_SEARCH_MODEL=""):
        encoder = search_model.encoder()
    embed_afresh, known = encoder.embed, {}

    def embed(texts):
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, embed_afresh(new), strict=True))
        return np.array([known[text] for text in texts])

    with mock.patch.object(encoder, "embed", embed):
        yield


@contextmanager
def empty_pool(basis):
    """Yields the scorer's `call`. With the basis "meaning", the search model runs."""
    client = client_with(settings.ECOLINK_TOKEN)

    def call(method, path, body=None):
        if path == "/status":
            search.catch_up()
            if basis == "meaning":
                search_model.catch_up()
            return {}
        reply = client.generic(method, f"/api/v1{path}", json.dumps(body), "application/json")
        assert reply.status_code < 300, reply.content
        return json.loads(reply.content or "null")

    with transaction.atomic(), ExitStack() as stack:
        if basis == "meaning":
            stack.enter_context(search_model.running_model())
        yield call
        transaction.set_rollback(True)
