import json
import sys
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from django.core.management import CommandError, call_command
from django.utils import translation
from ruamel.yaml import YAML

from dsh_bridge import installer, plugin_copy

OWN_FILES = {
    "block": "# Mine\n- id: a  # why\n  config:\n    n: !!js 1 + 1\n\n# The end\n",
    "no last newline": "- {id: a}",
    "crlf": "# 我的\r\n- id: a\r\n  disabled: true\r\n",
    "indented": "---\n  - id: a\n    config: &shared {n: 1}\n  - id: b\n    config: *shared\n",
    "end marker": "- id: a\n...\n",
    "long text": "- id: a\n  config:\n    text: |\n      one\n      two\n",
    "json": '[\n  {"id": "a"},\n  {"id": "b"}\n]\n',
    "empty list": "# Nothing yet\n[]\n",
}


@pytest.fixture(autouse=True)
def patch(tmp_path, settings, monkeypatch):
    settings.ECOLINK_HOME = tmp_path / "数据 #1"
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    (tmp_path / "dsh").mkdir()
    return installer.patch_path()


def rows_of(patch):
    return YAML().load(patch.read_text("utf-8"))


def add_original_to_a_profile():
    profile = installer.dsh_home() / "profiles" / "web"
    profile.mkdir(parents=True)
    manifest = {"dependencies": {"@zoria-lind/dsh-ecolink-adapter": "0.3.0"}}
    (profile / "package.json").write_text(json.dumps(manifest))


def installation():
    return json.loads((plugin_copy.folder() / "installation.json").read_text())


@pytest.mark.parametrize("original", [False, True])
@pytest.mark.parametrize("own", OWN_FILES.values(), ids=OWN_FILES)
def test_installing_keeps_the_users_rows_and_uninstalling_gives_back_the_file(patch, own, original):
    patch.write_bytes(own.encode())
    own_ids = [row["id"] for row in rows_of(patch)]
    if original:
        add_original_to_a_profile()
    assert installer.install() == original

    ours, *rest = rows_of(patch)
    assert ours == {"insert": [{"id": "ecolink", "name": plugin_copy.entry_url()}]}
    assert [row["id"] for row in rest] == own_ids + ["ecolink-adapter"] * original
    assert patch.with_suffix(".yml.ecolink-backup").read_bytes() == own.encode()
    assert installer.status() == (True, [])
    once = patch.read_bytes()
    installer.install()
    assert patch.read_bytes() == once

    assert installer.uninstall()
    assert patch.read_bytes().decode().rstrip() == own.rstrip()
    assert not installer.uninstall()


@pytest.mark.parametrize("own", [None, b"", b"\xef\xbb\xbf", b"# Only a comment", b"---\n"])
def test_a_file_without_rows_always_ends_up_a_list(patch, own):
    if own is not None:
        patch.write_bytes(own)
    installer.install()
    assert len(rows_of(patch)) == 1
    installer.uninstall()
    assert rows_of(patch) == []


@pytest.mark.parametrize("own", [b"- a: [", b"id: a\n", b"- a\n---\n- b\n", "- 甲".encode("gbk")])
def test_a_file_that_cannot_be_read_is_left_alone(patch, own):
    patch.write_bytes(own)
    with pytest.raises(CommandError):
        call_command("dsh", "install")
    assert patch.read_bytes() == own
    assert installer.status().problems


def test_settings_that_the_user_added_to_our_row_survive_installing_from_elsewhere(patch):
    row = "{id: ecolink, name: /old/index.js, config: {adapter: {enabled: false}}}"
    patch.write_text(f"- insert:\n  - {row}\n  - id: other\n")
    assert installer.status().problems
    installer.install()
    assert patch.read_text() == f"- insert:\n  - {row}\n  - id: other\n".replace(
        "/old/index.js", json.dumps(plugin_copy.entry_url())
    )
    installer.uninstall()
    assert patch.read_text() == "- insert:\n  - id: other\n"


def test_an_adapter_that_the_user_disabled_stays_disabled(patch):
    patch.write_text("- {id: ecolink-adapter, disabled: true}\n")
    add_original_to_a_profile()
    assert not installer.install()
    installer.uninstall()
    assert rows_of(patch) == [{"id": "ecolink-adapter", "disabled": True}]


def test_the_row_names_a_copy_that_knows_where_everything_is(settings):
    installer.install("https://memory.example.com")
    installer.install()
    assert url2pathname(urlsplit(plugin_copy.entry_url()).path) == str(
        settings.ECOLINK_HOME / "dsh" / "plugin" / "index.js"
    )
    known = installation()
    assert known["serviceUrl"] == "https://memory.example.com"
    assert known["home"] == str(settings.ECOLINK_HOME)


def test_refreshing_follows_a_moved_python_and_repairs_the_copy(monkeypatch):
    installer.refresh()
    assert not plugin_copy.folder().exists()
    installer.install("http://127.0.0.1:4000")
    (plugin_copy.folder() / "index.js").unlink()
    monkeypatch.setattr(sys, "executable", "/moved/python")
    assert installer.status().problems

    installer.refresh()
    assert installer.status() == (True, [])
    assert installation()["python"].endswith("python")
    assert "moved" in installation()["python"]
    assert installation()["serviceUrl"] == "http://127.0.0.1:4000"


@pytest.mark.parametrize(
    "url", ["127.0.0.1:17521", "ftp://host", "http://host:99999", "http://a b"]
)
def test_a_wrong_service_url_changes_nothing(patch, url):
    with pytest.raises(CommandError, match="--service-url"):
        call_command("dsh", "install", "--service-url", url)
    assert not patch.exists()


def test_the_plugin_has_the_version_of_the_release(settings):
    manifest = json.loads((plugin_copy.SOURCE / "package.json").read_text())
    assert manifest["version"] == settings.ECOLINK_VERSION


def test_a_stop_is_noted_for_an_installed_plugin_until_the_service_next_runs():
    installer.suspend_autostart()
    assert not plugin_copy.stop_note().exists()
    installer.install()
    installer.suspend_autostart()
    assert plugin_copy.stop_note().exists()
    installer.refresh()
    assert not plugin_copy.stop_note().exists()


@pytest.mark.parametrize(("language", "word"), [("en", "uploads"), ("zh-hans", "上传")])
def test_install_says_how_to_stop_the_upload_of_dshs_log(patch, capsys, language, word):
    with translation.override(language):
        call_command("dsh", "install")
    *_earlier, notice, row = capsys.readouterr().out.splitlines()
    assert word in notice
    patch.write_text(f"{patch.read_text('utf-8')}{row}\n", "utf-8")
    assert rows_of(patch)[-1] == {"id": "session-log-deepseek", "config": {"enabled": False}}
