"""Time the strip, and how long recall holds a message back, in Chromium on the stand-in site.

python -m tests.benchmarks.extension [POOL] [--model]

The strip's time runs from the last keystroke to the frame that draws it. A message's delay runs
from the page's call of `send` to the start of the real request.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.calls import WITH_MODEL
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
_NOT_READY = ("loading", "indexing")
_NOW = "performance.timeOrigin + performance.now()"
_TIME_TYPING = f"() => addEventListener('input', () => {{ window.typedAt = {_NOW}; }}, true)"
_TIME_DRAWING = f"""() => new MutationObserver(() =>
  requestAnimationFrame(() => {{ window.drawnAt = {_NOW}; }})
).observe(document.getElementById("going"), {{ childList: true }})"""


def strip_times(tab, rounds):
    tab.page.evaluate(_TIME_TYPING)
    tab.type("…").frame.evaluate(_TIME_DRAWING)
    times = []
    for number in range(rounds):
        strip = tab.type("")
        expect(strip.line).to_be_hidden()
        # New words each time, so that no cache answers.
        tab.type(f"{QUESTION} {number}")
        tab.page.wait_for_timeout(500)
        expect(strip.line).to_be_visible()
        times.append(strip.frame.evaluate("drawnAt") - tab.page.evaluate("typedAt"))
    return "The strip appears", ms(statistics.median(times)), ms(max(times))


def delay(label, tab, rounds, before=lambda: None, pause=0, **waiting):
    times = []
    for _round in range(rounds):
        tab.page.evaluate("site.open('/')")
        before()
        tab.composer.fill(QUESTION)
        tab.page.wait_for_timeout(pause)
        tab.enter(**waiting)
        times.append(tab.page.evaluate("held"))
    return label, ms(statistics.median(times)), ms(max(times))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument(
        "pool", nargs="?", type=Path, help="a memory.json, or an embedded pool's backup"
    )
    parser.add_argument("--model", action="store_true", help="with the search model")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder)) as ecolink,
        StandIn() as site,
        sync_playwright() as playwright,
    ):
        if asked.pool and asked.pool.suffix == ".sqlite3":
            ecolink.run("restore", asked.pool.resolve())
        elif asked.pool:
            ecolink.run("import", asked.pool.resolve())
        if asked.model:
            ecolink.env |= WITH_MODEL
        with Browser(playwright, ecolink, site) as web:
            web.add_fact("数据库备份每周日运行", "backup")
            while web.service.api.get("status").json()["semantic"]["state"] in _NOT_READY:
                web.blank.wait_for_timeout(2000)
            web.sign_in().close()
            web.connect()
            tab = web.chat(real_timers=True)
            tab.page.evaluate(_TIME_SENDS)
            rows = [strip_times(tab, 21), delay("Delay, strip caught up", tab, 11, pause=500)]
            rows.append(delay("Delay, Enter at once", tab, 11))
            rows.append(delay("Delay, worker stopped", tab, 7, web.stop_worker, delivered=False))
            with web.service_frozen():
                rows.append(delay("Delay, service hanging", tab, 7, delivered=False))
            with web.service_stopped():
                rows.append(delay("Delay, service not running", tab, 7, delivered=False))
    print_table(["", "Median", "Slowest"], rows)


if __name__ == "__main__":
    main()
