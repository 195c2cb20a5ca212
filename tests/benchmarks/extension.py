"""Time how long recall holds a message back, in Chromium against the stand-in site.

python -m tests.benchmarks.extension [MEMORY_JSON]

Each figure runs from the page's call of `send` to the start of the real request.
"""

import argparse
import signal
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.benchmarks.tables import ms, print_table
from tests.e2e.web.browser import Browser
from tests.e2e.web.stand_in import StandIn
from tests.support.installation import Installation

QUESTION = "数据库备份什么时候运行？Does the backup include the logs?"
_TIME_SENDS = """() => {
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    const calledAt = performance.now();
    this.addEventListener("loadstart", () => { window.held = performance.now() - calledAt; });
    send.call(this, body);
  };
}"""


def delay(label, tab, rounds, before=lambda: None, **waiting):
    times = []
    for _round in range(rounds):
        tab.page.evaluate("site.open('/')")
        tab.composer.fill(QUESTION)
        before()
        with tab.exchange(**waiting):
            tab.composer.press("Enter")
        times.append(tab.page.evaluate("held"))
    return label, ms(statistics.median(times)), ms(max(times))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("pool", nargs="?", type=Path, help="a dsh-ecolink memory.json")
    pool = parser.parse_args().pool
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder)) as ecolink,
        StandIn() as site,
        sync_playwright() as playwright,
    ):
        if pool:
            ecolink.run("import", pool.resolve())
        with Browser(playwright, ecolink, site) as web:
            web.add_fact("数据库备份每周日运行", "backup")
            web.sign_in().close()
            web.connect()
            tab = web.chat(real_timers=True)
            tab.page.evaluate(_TIME_SENDS)
            rows = [delay("Worker awake", tab, 21)]
            rows.append(delay("Worker stopped", tab, 7, web.stop_worker, delivered=False))
            web.service.process.send_signal(signal.SIGSTOP)
            try:
                rows.append(delay("Service hanging", tab, 7, delivered=False))
            finally:
                web.service.process.send_signal(signal.SIGCONT)
            with web.service_stopped():
                rows.append(delay("Service not running", tab, 7, delivered=False))
    print_table(["Delay to a message", "Median", "Slowest"], rows)


if __name__ == "__main__":
    main()
