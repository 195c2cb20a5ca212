"""Recall and contacts go on while another writer, such as an import, holds the pool."""

import pytest
from django.conf import settings

from injections.conversations import conversation_find, conversation_seen, host_seen, last_host
from tests.injections.sending import Sender, keys
from tests.support.factories import make_fact
from tests.support.rest import client_with
from tests.support.waiting import another_writer

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_recall_is_answered_at_once_and_recorded_later():
    make_fact("The nightly backup schedule is 2 am", "backup")
    chat = Sender(client_with(settings.ECOLINK_TOKEN))
    with another_writer():
        reply = chat.asks("nightly backup schedule")
        path = f"/api/v1/recall/{reply['id']}/sent"
        assert chat.client.post(path, {"responseMessageId": 2}).status_code == 204
        assert chat.post("/recall/regenerated", messageId=2, responseMessageId=3).status_code == 204
        assert (keys(reply), conversation_find("chat")) == (["backup"], None)
    assert keys(chat.asks("nightly backup schedule", parentMessageId=3)) == []


def test_a_contact_is_noted_later_with_its_project():
    with another_writer():
        host_seen(version="1", budget=900)
        assert conversation_seen("chat", "dsh", workspace="shop", project="p1").project == "p1"
        conversation_seen("chat", "dsh")
    assert (conversation_find("chat").project, last_host().budget) == ("p1", 900)
