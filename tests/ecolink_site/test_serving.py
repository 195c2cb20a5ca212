import json
import os
import shutil
import socket
import sqlite3
import stat
from contextlib import closing

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.installation import Installation

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("newcomer")) as newcomer:
        yield newcomer


@pytest.fixture(scope="module")
def service(installation):
    return installation.serve()


@pytest.fixture
def visitor(service):
    with httpx2.Client(base_url=service.url, trust_env=False, follow_redirects=True) as client:
        yield client


def events(service, token, host="127.0.0.1"):
    return connect(
        f"ws://{host}:{service.port}/api/v1/events",
        sock=socket.create_connection(("127.0.0.1", service.port)),
        additional_headers={"Authorization": f"Bearer {token}"},
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_the_first_start_makes_a_private_data_folder(installation, service):
    secrets = [installation.database, installation.home / "token", installation.home / "secret-key"]

    assert stat.S_IMODE(installation.home.stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in secrets} == {0o600}


@pytest.mark.parametrize("authorization", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9\xff"])
def test_a_call_without_the_token_is_refused(visitor, authorization):
    reply = visitor.get("/api/v1/status", headers={"Authorization": authorization})

    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthorized")


@pytest.mark.parametrize("path", ["/api/v1/status", "/admin/", "/static/admin/css/base.css"])
def test_a_foreign_host_name_is_refused(service, path):
    reply = service.api.get(service.url + path, headers={"Host": "rebound.example"})

    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "unknown_host")


def test_no_reply_invites_another_origin(service):
    origin = {"Origin": "https://chat.deepseek.com", "Access-Control-Request-Method": "GET"}
    style = service.api.get(f"{service.url}/static/admin/css/base.css", headers=origin)

    assert style.status_code == 200
    for reply in (style, service.api.options("/status", headers=origin)):
        assert not [name for name in reply.headers if name.startswith("access-control")]


def test_a_chunked_body_arrives_whole(service):
    reply = service.api.post("/entries", content=iter([b'{"content":', b'"In pieces"}']))

    assert reply.json()["preview"] == "In pieces"


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_is_refused(service, chunked):
    pieces = [b" " * 2**20] * 20

    reply = service.api.post("/entries", content=iter(pieces) if chunked else b"".join(pieces))

    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_an_oversized_body_is_refused_before_it_is_sent(service):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as client:
        client.sendall(
            b"POST /api/v1/entries HTTP/1.1\r\nHost: localhost\r\n"
            b"Content-Length: 99999999999\r\n\r\n"
        )

        assert client.recv(12) == b"HTTP/1.1 413"


def test_the_sign_in_link_works_once_and_opens_no_api(service, visitor):
    assert "manage.py open" in visitor.get("/admin/memories/entry/").text

    assert visitor.get(service.sign_in_link).url.path == "/admin/memories/entry/"
    assert all(name.startswith("ecolink_") for name in visitor.cookies)
    assert visitor.get("/api/v1/status").status_code == 401

    visitor.cookies.clear()
    assert visitor.get(service.sign_in_link).status_code == 403
    assert service.sign_in_link.rpartition("/")[2] not in service.log()


def test_open_gives_a_fresh_link_that_leads_nowhere_else(installation, visitor):
    visitor.get("/admin/login/", params={"next": "//elsewhere.example/"})
    link = installation.run("open", "--no-open").stdout.split()[-1]

    assert visitor.get(link, follow_redirects=False).headers["location"] == "/admin/"


def test_a_port_in_use_is_named(installation, service):
    result = installation.run("serve", "--no-open", "--port", service.port, check=False)

    assert result.returncode == 1
    assert f"Port {service.port} is in use" in result.stderr


def test_events_carry_a_write_from_another_process(installation, service):
    with events(service, service.token) as feed:
        assert json.loads(feed.recv(30))["type"] == "refresh"
        row = installation.json("save", "From the command line", stdin=b"Text")

        event = json.loads(feed.recv(30))

    assert (event["topic"], event["action"], event["subject"]) == ("entry", "added", row["ref"])


def test_events_need_the_token_and_a_known_host(service):
    with pytest.raises(InvalidStatus):
        events(service, "wrong")
    with pytest.raises(InvalidStatus):
        events(service, service.token, host="rebound.example")


def test_revoking_a_machine_ends_its_calls_and_its_events(installation, service):
    token = installation.run("token", "add", "笔记本").stdout.strip()
    as_laptop = {"Authorization": f"Bearer {token}"}
    assert service.api.get("/status", headers=as_laptop).status_code == 200
    assert "笔记本" in installation.run("token", "list").stdout

    with events(service, token) as feed:
        feed.recv(30)
        installation.run("token", "revoke", "笔记本")
        service.api.post("/entries", json={"content": "After revoking"})
        with pytest.raises(ConnectionClosed):
            feed.recv(30)

    assert service.api.get("/status", headers=as_laptop).status_code == 401


def test_stop_ends_the_service(ecolink):
    service = ecolink.serve()

    assert service.url in ecolink.run("stop").stdout
    assert service.process.wait(30) == 0
    assert "not running" in ecolink.run("stop").stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_a_terminated_service_leaves_a_database_file_that_is_whole_by_itself(ecolink, tmp_path):
    service = ecolink.serve()
    service.api.post("/entries", json={"content": "The last write", "key": "last"})

    service.stop()

    copy = shutil.copy(ecolink.database, tmp_path / "copy.sqlite3")
    assert ecolink.run("read", "last", ECOLINK_DATABASE_FILE=str(copy)).stdout == "The last write"


def test_a_killed_service_is_not_taken_for_a_running_one(ecolink):
    service = ecolink.serve()
    service.process.kill()
    service.process.wait()

    assert "not running" in ecolink.run("open", check=False).stderr


def test_serve_mentions_the_originals_folder_while_the_pool_is_empty(ecolink):
    (ecolink.user_home / ".dsh-memory").mkdir()
    service = ecolink.serve()
    ecolink.run("stop")

    assert "import ~/.dsh-memory" in service.process.stdout.read()


def test_a_read_only_service_reads_refuses_writes_and_ends_with_its_input(ecolink):
    ecolink.run("save", "Plan", stdin=b"Text")
    service = ecolink.serve("--read-only", ECOLINK_TOKEN="private")

    assert service.api.get("/status").json()["readOnly"] is True
    assert service.api.get("/entries/Plan/content").json()["content"] == "Text"
    assert service.api.post("/entries", json={"content": "New"}).status_code == 503
    assert service.api.get(f"{service.url}/admin/").status_code == 503

    service.process.stdin.close()
    assert service.process.wait(30) == 0


def test_a_read_only_service_creates_nothing(tmp_path):
    nowhere = Installation(tmp_path)

    result = nowhere.run("serve", "--read-only", "--port", 0, check=False)

    assert result.returncode == 1
    assert not nowhere.home.exists()


@pytest.mark.parametrize("parameter", ["charset=latin-1", "charset=hex", "name*=zz''%ff"])
def test_a_query_is_utf8_whatever_the_content_type_says(service, parameter):
    service.api.post("/entries", json={"key": "编码", "content": "Text"})
    headers = {"Content-Type": f"application/json; {parameter}"}

    assert service.api.get("/entries", params={"key": "编码"}, headers=headers).json()["total"] == 1


def test_signing_in_leads_on_to_an_address_in_chinese(installation, visitor):
    visitor.get("/admin/login/", params={"next": "/admin/memories/entry/?q=方案"})
    link = installation.run("open", "--no-open").stdout.split()[-1]

    assert visitor.get(link).url.params["q"] == "方案"


def test_a_page_names_a_damaged_database_and_the_log_holds_no_sign_in_link(ecolink):
    service = ecolink.serve()
    with closing(sqlite3.connect(ecolink.database)) as database:
        database.executescript(
            "PRAGMA writable_schema=ON; PRAGMA schema_version=9999;"
            "UPDATE sqlite_master SET sql = 'CREATE TABLE (' WHERE name = 'django_session'"
        )

    page = httpx2.get(service.sign_in_link, trust_env=False)

    assert page.status_code == 503
    assert "manage.py restore" in page.text
    assert "Status 503 at /sign-in/" in service.log()
    assert service.sign_in_link.rpartition("/")[2] not in service.log()


def test_events_start_afresh_after_a_restore(ecolink, tmp_path):
    ecolink.run("backup", tmp_path / "empty")
    ecolink.run("save", "Undone", stdin=b"Text")
    service = ecolink.serve("--read-only")

    with events(service, service.token) as feed:
        feed.recv(30)
        ecolink.run("restore", tmp_path / "empty")
        assert json.loads(feed.recv(30)) == {"type": "refresh", "id": 0}

        row = ecolink.json("save", "New", stdin=b"Text")
        assert json.loads(feed.recv(30))["subject"] == row["ref"]


def test_a_device_reads_while_another_program_holds_the_write_lock(ecolink):
    as_laptop = {"Authorization": f"Bearer {ecolink.run('token', 'add', 'Laptop').stdout.strip()}"}
    service = ecolink.serve()

    with closing(sqlite3.connect(ecolink.database)) as importer:
        importer.execute("BEGIN IMMEDIATE")
        assert service.api.get("/entries", headers=as_laptop, timeout=30).status_code == 200

    service.api.get("/entries", headers=as_laptop)
    assert "never used" not in ecolink.run("token", "list").stdout


def test_a_reply_states_its_length(service):
    reply = service.api.get("/status")

    assert int(reply.headers["content-length"]) == len(reply.content)
