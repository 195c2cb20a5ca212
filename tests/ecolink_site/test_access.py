from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from ecolink_site.access import sign_in, tokens
from ecolink_site.models import Device, SignInLink
from tests.support.factories import make_fact
from tests.support.rest import client_with

SOME_UUID = "6c566944-0d43-4cb0-bd8a-9f51379ab226"


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("patch", "entries/{ref}"),
        ("delete", "entries/{ref}"),
        ("post", f"suggestions/{SOME_UUID}/accept"),
        ("post", "bridge/command"),
    ],
)
def test_the_extension_cannot_reclassify_delete_or_accept(extension_api, method, path):
    fact = make_fact()
    url = "/api/v1/" + path.format(ref=fact.ref)
    body = {"version": fact.version, "injectionPolicy": "universal"}

    assert getattr(extension_api, method)(url, body, format="json").status_code == 403


def test_a_short_token_ends_when_it_is_revoked(extension_api):
    assert extension_api.get("/api/v1/entries").status_code == 200

    tokens.devices_revoke(Device.objects.all())

    assert extension_api.get("/api/v1/entries").status_code == 401


def test_a_short_token_expires(extension_api, monkeypatch):
    monkeypatch.setattr(tokens, "SHORT_TOKEN_LIFE", timedelta(seconds=-1))

    assert extension_api.get("/api/v1/entries").status_code == 401


def test_the_extensions_secret_is_not_itself_a_token(db):
    tokens.device_add("Chrome", Device.Kind.EXTENSION, "the-secret")

    assert client_with("the-secret").get("/api/v1/entries").status_code == 401


def test_an_old_sign_in_link_is_refused(db, client):
    path = sign_in.sign_in_path()
    SignInLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))

    assert client.get(path).status_code == 403


def test_a_second_link_leaves_open_forms_valid(db, client):
    client.get(sign_in.sign_in_path())
    before = client.cookies["ecolink_csrf"].value

    assert client.get(sign_in.sign_in_path()).status_code == 302
    assert client.cookies["ecolink_csrf"].value == before
    assert not SignInLink.objects.exists()


def test_the_owner_has_no_password(db):
    assert not sign_in.owner().has_usable_password()


@pytest.mark.parametrize("path", ["/api/v1/status", "/sign-in/anything"])
def test_a_stranger_is_not_told_where_an_unreachable_database_is(db, client, path):
    def fail(*_query):
        raise OperationalError('password authentication failed for user "lin"')

    client.raise_request_exception = False
    with connection.execute_wrapper(fail):
        reply = client.get(path, HTTP_HOST="127.0.0.1", HTTP_AUTHORIZATION="Bearer wrong")

    assert reply.status_code == 503
    assert "manage.py doctor" in reply.text
    assert "password authentication" not in reply.text
