"""Restarts of the host, and a service that is stopped, hung or not yet started."""

import json
import signal
import socket
import sqlite3
import sys
from contextlib import closing

import httpx2
import pytest

from memories.wording import command
from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import Call
from tests.support.tags import tag
from tests.support.waiting import eventually


def test_a_resume_after_a_restart_gets_what_was_pending_and_nothing_twice(ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    pool.fact("From the opening", universal=True)
    with Dsh(ecolink, model, service.url) as dsh:
        host = dsh.web()
        session = host.new_session()
        before = host.prompt(session)
        pool.click(session, pool.fact("Pending over the restart"))
        pool.fact("Universal since then", universal=True)
        host.stop()
        after = dsh.web().prompt(session)

    assert after.memories[:1] == before.memories
    assert len(after.memories) == 2
    assert "Pending over the restart" in after.memories[1]
    assert pool.statuses(session) == ["admitted", "admitted"]


def test_with_the_service_stopped_dsh_reads_injects_and_keeps_tags_for_later(ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    pool.fact("Universal in an outage", universal=True)
    with Dsh(ecolink, model, service.url) as dsh:
        host = dsh.web()
        session = host.new_session()
        pool.click(session, pool.fact("Clicked before the outage", "outage"))
        service.stop()

        assert "Clicked before" in host.command(session, "/ecolink-read outage")["text"]
        refused = host.command(session, "/ecolink-push Never stored")
        assert refused["kind"] == "error"
        assert command("serve") in refused["text"]
        model.script += [Call("ecolink_memory", {"action": "list"}), tag("pet", "Has a gecko")]
        request = host.prompt(session)
        assert len(request.memories) == 2
        assert json.loads(request.tool_results[0])["total"] == 2
        host.stop()

        pool = Pool(ecolink.serve(port=service.port))
        assert pool.statuses(session) == ["admitted", "admitted"]
        dsh.headless("Hello")
    assert [row["preview"] for row in pool.rows(key="pet")] == ["Has a gecko"]
    assert pool.rows(query="Never stored") == []


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot suspend a process by signal")
def test_a_hung_service_fails_no_turn_and_is_used_again_when_it_wakes(ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    with Dsh(ecolink, model, service.url) as dsh:
        host = dsh.web()
        session = host.new_session()
        host.prompt(session)
        pool.click(session, pool.fact("Waited out the hang", "hang"))
        service.process.send_signal(signal.SIGSTOP)
        try:
            assert host.prompt(session).memories == []
            assert "Waited out" in host.command(session, "/ecolink-read hang")["text"]
            assert host.prompt(session).text.count("Waited out the hang") == 1
        finally:
            service.process.send_signal(signal.SIGCONT)
        eventually(lambda: host.command(session, "/ecolink-push Awake")["kind"] == "success")
        assert host.prompt(session).text.count("Waited out the hang") == 1


def test_a_turn_goes_on_while_an_import_writes_and_is_recorded_after_it(ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    pool.fact("Opens during an import", universal=True)
    with Dsh(ecolink, model, service.url) as dsh:
        host = dsh.web()
        with closing(sqlite3.connect(ecolink.database)) as importer:
            importer.execute("BEGIN IMMEDIATE")
            session = host.new_session()
            model.script.append(Call("ecolink_memory", {"action": "list", "query": "import"}))
            request = host.prompt(session)

        assert "Opens during an import" in request.memories[0]
        assert json.loads(request.tool_results[0])["total"] == 1
        pool.wait_for(session, "admitted")
        assert host.prompt(session).memories == request.memories


def test_an_opening_that_could_not_be_loaded_is_reported_and_not_made_up_for(ecolink, model):
    missing = ecolink.folder / "mistyped.sqlite3"
    with Dsh(ecolink, model) as dsh:
        host = dsh.web(poolPath=str(missing), serviceAutoStart=True)
        session = host.new_session()
        host.prompt(session)
        assert "poolPath" in host.command(session, "/ecolink-list")["text"]
        assert not missing.exists()

        pool = Pool(ecolink.serve(port=httpx2.URL(dsh.service_url).port))
        pool.fact("Too late for this one", universal=True)
        assert host.prompt(session).memories == []
        eventually(lambda: pool.state(session)["opening"] == "failed")


def test_an_opening_that_failed_is_still_reported_after_a_restart_of_the_host(ecolink, model):
    with Dsh(ecolink, model) as dsh:
        host = dsh.web(poolPath=str(ecolink.folder / "mistyped.sqlite3"))
        session = host.new_session()
        host.prompt(session)
        host.stop()

        pool = Pool(ecolink.serve(port=httpx2.URL(dsh.service_url).port))
        dsh.web().prompt(session)
        eventually(lambda: pool.state(session)["opening"] == "failed")
        eventually(lambda: not any((ecolink.home / "dsh" / "missed-openings").iterdir()))


def test_a_service_that_the_user_stopped_stays_stopped_until_dsh_restarts(ecolink, model):
    service = ecolink.serve()
    Pool(service).fact("Read while stopped")
    with Dsh(ecolink, model, service.url) as dsh:
        try:
            host = dsh.web(serviceAutoStart=True)
            session = host.new_session()
            ecolink.run("stop")
            assert "Read while stopped" in host.command(session, "/ecolink-list")["text"]
            assert command("serve") in host.command(session, "/ecolink-push No")["text"]
            assert not is_listening(dsh.service_url)
            host.stop()

            host = dsh.web(serviceAutoStart=True)
            assert host.command(host.new_session(), "/ecolink-push Yes")["kind"] == "success"
        finally:
            ecolink.run("stop", check=False)


def test_two_hosts_start_one_service_which_gets_none_of_their_environment(ecolink, model):
    with Dsh(ecolink, model) as dsh:
        elsewhere = ecolink.folder / "the project's own.sqlite3"
        (dsh.workspace / ".env").write_text(f'ECOLINK_DATABASE_FILE="{elsewhere}"', "utf-8")
        hosts = [dsh.web(wait=False, serviceAutoStart=True) for _host in range(2)]
        try:
            sessions = [host.ready().new_session() for host in hosts]
            for number, (host, session) in enumerate(zip(hosts, sessions, strict=True)):
                assert host.command(session, f"/ecolink-push Host {number}")["kind"] == "success"
            for host in hosts:
                host.stop()
            assert ecolink.json("list")["total"] == 2
            assert not elsewhere.exists()
            assert is_listening(dsh.service_url)
        finally:
            for host in hosts:
                host.stop()
            ecolink.run("stop", check=False)
        assert not is_listening(dsh.service_url)


def is_listening(url):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", httpx2.URL(url).port)) == 0
