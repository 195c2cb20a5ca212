"""The panel when the service is away or a setting is wrong. Each test has a host of its own."""

import json
import re
import signal
import sqlite3
import sys
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import QUIET_ROWS, Dsh, WebHost
from tests.e2e.scripted_model import ScriptedModel
from tests.e2e.sidebar.panel import Panel
from tests.e2e.sidebar.traffic import Traffic


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


def test_with_the_service_stopped_it_reads_and_injects_and_then_recovers(page, ecolink, model):
    service = ecolink.serve()
    Pool(service).fact("Drinks tea", "drink")
    with Dsh(ecolink, model, service.url) as dsh:
        traffic = Traffic(page)
        panel = Panel(page, dsh.web()).open()
        expect(panel.row("drink")).to_be_visible()
        service.stop()
        ecolink.run("save", "Saved meanwhile", stdin=b"While nothing listened.")
        expect(panel.root).to_contain_text("service is not running")
        expect(panel.row("Saved meanwhile")).to_be_visible()

        panel.preview("drink")
        changes = [
            *map(panel.button, ("Universal", "Correct", "Move to trash")),
        ]
        for control in changes:
            expect(control).to_be_disabled()
        panel.inject()
        assert "Drinks tea" in panel.send().text
        panel.expect_status("whole", "admitted")

        ecolink.serve(port=service.port)
        expect(panel.root).not_to_contain_text("service is not running")
        panel.reach("Universal").click()
        panel.expect_reach("Universal")
        traffic.assert_told_no_secret(ecolink, service.url)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot suspend a process by signal")
def test_a_change_that_was_refused_while_the_service_slept_does_not_happen(page, ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    pool.fact("Drinks tea", "drink")
    with Dsh(ecolink, model, service.url) as dsh:
        panel = Panel(page, dsh.web()).open()
        panel.preview("drink")
        panel.expect_reach("Manual")
        service.process.send_signal(signal.SIGSTOP)
        try:
            panel.reach("Universal").click()
            panel.type_command("/ecolink-push Never stored")
            expect(panel.alert).to_contain_text("reading only")
            expect(panel.notice).to_contain_text("reading only")
            expect(panel.message_box).to_contain_text("Never stored")
        finally:
            service.process.send_signal(signal.SIGCONT)
        pool.fact("Written after waking", "later")
        expect(panel.button("Correct")).to_be_enabled()
        assert [row["injectionPolicy"] for row in pool.rows()] == ["manual", "manual"]


def test_a_change_with_no_answer_yet_is_called_unknown_and_then_settled(page, ecolink, model):
    service = ecolink.serve()
    pool = Pool(service)
    pool.fact("Drinks tea", "drink")
    with Dsh(ecolink, model, service.url) as dsh:
        panel = Panel(page, dsh.web()).open()
        panel.preview("drink")
        panel.expect_reach("Manual")
        with closing(sqlite3.connect(ecolink.database, timeout=30)) as another_writer:
            another_writer.execute("BEGIN IMMEDIATE")
            panel.reach("Universal").click()
            panel.type_command("/ecolink-push Stored late")
            expect(panel.alert).to_contain_text("the outcome is unknown")
            expect(panel.notice).to_contain_text("the outcome is unknown")

        panel.expect_reach("Universal")
        expect(panel.alert).to_have_count(0)
        expect(panel.notice).to_contain_text("Added 1 fact")
        expect(panel.message_box).not_to_contain_text("Stored late")


def test_a_missing_pool_and_the_opening_that_it_cost_are_reported(page, ecolink, model):
    with Dsh(ecolink, model) as dsh:
        traffic = Traffic(page)
        host = dsh.web(poolPath=str(ecolink.folder / "elsewhere" / "ecolink.sqlite3"))
        panel = Panel(page, host).open()
        expect(panel.alert).to_contain_text("adapter.poolPath")
        expect(panel.root).not_to_contain_text("No memories yet")
        assert panel.send().memories == []

        ecolink.serve(port=dsh.service_url.rpartition(":")[2])
        expect(panel.alert).to_contain_text("The opening could not be loaded")
        expect(panel.search_box).to_be_visible()
        traffic.assert_told_no_secret(ecolink, dsh.service_url)


def test_a_wrong_setting_is_named_until_it_is_corrected(page, ecolink, model):
    with Dsh(ecolink, model, ecolink.serve().url) as dsh:
        # The file that users edit, which is the only one that DSH watches.
        patch = dsh.home / "cordis.patch.yml"
        installed = patch.read_text("utf-8")

        def set_budget(budget):
            adapter = {"serviceAutoStart": False, "maxInjectionChars": budget}
            rows = [*QUIET_ROWS, {"id": "ecolink", "config": {"adapter": adapter}}]
            patch.write_text(installed + "".join(f"- {json.dumps(row)}\n" for row in rows), "utf-8")

        set_budget("plenty")
        dsh.hosts.append(WebHost(dsh, [dsh.command, "web", "--no-open", "--port", "0"]))
        panel = Panel(page, dsh.hosts[-1].ready()).open()
        expect(panel.alert).to_contain_text(re.compile("adapter.maxInjectionChars.*whole number"))
        set_budget(1000)
        expect(panel.root).to_contain_text("No memories yet")


def test_a_switched_off_plugin_has_no_tab(page, ecolink, model):
    with Dsh(ecolink, model) as dsh:
        panel = Panel(page, dsh.web(enabled=False))
        panel.load()
        panel.open_sidebar()
        expect(page.locator("[data-sidebar-right-guide-entry]").first).to_be_visible()
        expect(page.get_by_text("Memory pool")).to_have_count(0)
