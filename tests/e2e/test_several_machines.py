"""Two service processes on one PostgreSQL database, also behind a real proxy with TLS."""

import json
import re
import shutil
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
import trustme
from websockets.sync.client import connect

from tests.support.installation import ROOT, Installation
from tests.support.postgres import new_database
from tests.support.waiting import eventually

HOST = "memory.example.com"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with new_database() as url, Installation(tmp_path_factory.mktemp("server")) as installation:
        installation.env |= {"ECOLINK_DATABASE_URL": url, "ECOLINK_ALLOWED_HOSTS": HOST}
        yield installation


@pytest.fixture(scope="module")
def services(server):
    # Started together on an empty database, so that both try to migrate it.
    with ThreadPoolExecutor(2) as threads:
        return list(threads.map(lambda _: server.serve(), range(2)))


def test_a_write_to_one_process_reaches_the_events_and_search_of_the_other(services):
    one, other = services
    authorization = {"Authorization": f"Bearer {other.token}"}
    url = f"ws://127.0.0.1:{other.port}/api/v1/events"

    with connect(url, additional_headers=authorization, proxy=None) as feed:
        feed.recv(30)
        row = one.api.post("/entries", json={"content": "数据库每周日备份"}).json()

        assert json.loads(feed.recv(30))["subject"] == row["ref"]
    found = other.api.get("/entries", params={"query": "备份 数据库"}).json()["items"]
    assert [item["ref"] for item in found] == [row["ref"]]


def test_of_writers_in_two_processes_holding_one_version_exactly_one_wins(services):
    for round_number in range(10):
        row = services[0].api.post("/entries", json={"content": f"Round {round_number}"}).json()

        def attempt(number, row=row):
            change = {"version": row["version"], "content": f"Writer {number}"}
            return services[number % 2].api.patch(f"/entries/{row['ref']}", json=change).status_code

        with ThreadPoolExecutor(8) as threads:
            assert sorted(threads.map(attempt, range(8))) == [200] + [409] * 7


def test_export_and_import_move_a_pool_over(ecolink, server, services, tmp_path):
    saved = ecolink.json("save", "图书角 方案", stdin=b"  Exact\r\n")
    ecolink.run("export", tmp_path / "pool.json")

    server.run("import", tmp_path / "pool.json")

    page = services[1].api.get(f"/entries/{saved['ref']}/content").json()
    assert (page["content"], page["version"]) == ("  Exact\r\n", saved["version"])
    assert not server.database.exists()


def test_an_unreachable_database_is_one_clear_line(ecolink):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"postgresql://me:hunter2@127.0.0.1:{closed.getsockname()[1]}/pool"
        result = ecolink.run("list", check=False, ECOLINK_DATABASE_URL=url)

    assert result.stderr.startswith("The database cannot be opened")
    assert len(result.stderr.splitlines()) == 1
    assert "hunter2" not in result.stderr


@pytest.fixture
def proxy(services, tmp_path):
    """nginx, on the configuration that the manual gives."""
    nginx = shutil.which("nginx") or pytest.skip("nginx is not on PATH")
    authority = trustme.CA()
    authority.issue_cert(HOST).private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls.pem")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    documented = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    processes = "".join(f"server 127.0.0.1:{service.port};" for service in services)
    site = (
        f"upstream ecolink {{ {processes} }} server {{ listen 127.0.0.1:{port} ssl;"
        " ssl_certificate tls.pem; ssl_certificate_key tls.pem;"
        f" {documented.replace('127.0.0.1:17521', 'ecolink')} }}"
    )
    temporary = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
        f"http {{ {temporary} {site} }}"
    )
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually((tmp_path / "nginx.pid").exists)
            yield port, trust
        finally:
            process.terminate()


def test_behind_the_documented_proxy_a_machine_calls_listens_and_signs_in(server, proxy):
    port, trust = proxy
    laptop = {"Authorization": f"Bearer {server.run('token', 'add', 'Laptop').stdout.strip()}"}
    link = re.search(rf"https://{HOST}(\S+)", server.run("open", "--no-open").stdout)
    large = {"name": "Large", "content": "字" * 500_000, "requestId": "through-the-proxy"}

    with httpx2.Client(
        base_url=f"https://127.0.0.1:{port}",
        headers={"Host": HOST, "Origin": f"https://{HOST}"},
        verify=trust,
        trust_env=False,
        timeout=60,
        event_hooks={"request": [lambda request: request.extensions.update(sni_hostname=HOST)]},
    ) as browser:
        assert browser.post("/api/v1/artifacts", json=large, headers=laptop).status_code == 201
        assert "Secure" in browser.get(link[1]).headers["set-cookie"]
        # Twice, so that each process accepts the session.
        assert [browser.get("/admin/").status_code for _ in range(2)] == [200, 200]
        form = {"csrfmiddlewaretoken": browser.cookies["ecolink_csrf"]}
        assert browser.post("/admin/logout/", data=form).status_code != 403

    with connect(
        f"wss://{HOST}/api/v1/events",
        sock=socket.create_connection(("127.0.0.1", port)),
        ssl=trust,
        additional_headers=laptop,
    ) as feed:
        assert json.loads(feed.recv(30))["type"] == "refresh"
