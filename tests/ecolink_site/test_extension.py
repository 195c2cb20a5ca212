"""The service's side of the browser extension: its folder, its approval and its tokens."""

import json
import re
from pathlib import Path

import pytest
from django.test import Client
from django.urls import reverse

from ecolink_site import __version__
from ecolink_site.access import sign_in, tokens
from ecolink_site.models import Device
from ecolink_site.service import extension_folder
from tests.support.rest import client_with

SECRET = "5" * 64
APPROVAL = {"name": "Chrome (macOS)", "digest": tokens.secret_digest(SECRET)}


@pytest.fixture(autouse=True)
def _home(settings, tmp_path):
    settings.ECOLINK_HOME = tmp_path / "用户 home"


def buy_token(secret=SECRET):
    return client_with(secret).post("/api/v1/extension/token")


def manifest_in(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))


def test_an_approved_secret_buys_a_token_and_is_good_for_nothing_else(owner_client):
    assert buy_token().status_code == 401

    owner_client.post(reverse("admin:extension_approve"), APPROVAL)

    token = buy_token().json()["token"]
    assert client_with(token).get("/api/v1/status").status_code == 200
    assert client_with(token).get("/api/v1/suggestions").status_code == 403
    assert client_with(SECRET).get("/api/v1/status").status_code == 401
    for other in (token, APPROVAL["digest"], ""):
        assert buy_token(other).json()["error"]["code"] == "unauthorized"


def test_a_machines_token_buys_none(db):
    tokens.device_add("Laptop", Device.Kind.MACHINE, SECRET)

    assert buy_token().status_code == 401


def test_only_the_owners_own_form_approves(db, client):
    url, forger = reverse("admin:extension_approve"), Client(enforce_csrf_checks=True)
    forger.force_login(sign_in.owner())

    client.post(url, APPROVAL)
    assert forger.post(url, APPROVAL).status_code == 403
    linked = forger.get(url, APPROVAL)

    assert APPROVAL["digest"] not in re.search(r"<form id=\"extension.*", linked.text, re.S)[0]
    assert not Device.objects.exists()


@pytest.mark.parametrize("wrong", [{"digest": ""}, {"digest": "xyz"}, {"name": "a\tb"}])
def test_a_malformed_approval_lets_nothing_in(owner_client, wrong):
    response = owner_client.post(reverse("admin:extension_approve"), APPROVAL | wrong, follow=True)

    assert response.status_code == 200
    assert not Device.objects.exists()


def test_the_admin_lists_and_revokes_extensions_and_machines(owner_client):
    url = reverse("admin:ecolink_site_device_changelist")
    extension = tokens.device_add("<Edge>", Device.Kind.EXTENSION, SECRET)
    machine = tokens.device_add("Laptop", Device.Kind.MACHINE, "6" * 64)
    tokens.device_add("Desktop", Device.Kind.MACHINE, "7" * 64)
    token = buy_token().json()["token"]

    chosen = {"action": "revoke", "_selected_action": [extension.pk, machine.pk]}
    page = owner_client.post(url, chosen, follow=True).text

    assert all(text in page for text in ("Revoked 2 connections.", "&lt;Edge&gt;", "Laptop"))
    statuses = [client_with(one).get("/api/v1/status") for one in (token, "6" * 64, "7" * 64)]
    assert [reply.status_code for reply in statuses] == [401, 401, 200]
    assert buy_token().status_code == 401


def test_the_setup_page_prepares_the_folder_that_it_names(owner_client):
    page = owner_client.get(reverse("admin:extension_setup"), HTTP_HOST="127.0.0.1:4321").text

    assert str(extension_folder.location()) in page
    assert "http://127.0.0.1:4321" in page
    assert manifest_in(extension_folder.location())["version"] == __version__


def test_refreshing_makes_no_folder_that_was_not_asked_for():
    extension_folder.refresh()

    assert not extension_folder.location().exists()


def test_an_upgrade_changes_the_stamp_and_drops_old_files(monkeypatch, tmp_path):
    source = tmp_path / "source"
    source.mkdir()
    (source / "manifest.json").write_text('{"version": "1"}')
    (source / "old.js").write_text("old")
    monkeypatch.setattr(extension_folder, "SOURCE", source)
    folder = extension_folder.install()
    stamp = manifest_in(folder)["version_name"]
    assert manifest_in(extension_folder.install())["version_name"] == stamp

    (source / "old.js").unlink()
    (source / "new.js").write_text("new")
    extension_folder.refresh()

    assert [file.name for file in folder.glob("*.js")] == ["new.js"]
    assert manifest_in(folder)["version_name"] != stamp


def test_the_verb_names_the_folder_and_serve_keeps_it_current(ecolink):
    printed = ecolink.run("extension").stdout
    assert str(ecolink.home / "extension") in printed
    assert "⌘⇧G" in printed
    hook = Path(ecolink.json("extension")["folder"], "hook.js")
    hook.write_text("// an older version")

    ecolink.serve().api.get("status")

    assert hook.read_bytes() == (extension_folder.SOURCE / "hook.js").read_bytes()
