"""Measure the sidebar as its user sees it, in Chromium and the real DSH.

python -m tests.benchmarks.sidebar [MEMORY_JSON...]

A save is timed from the stored entry's own timestamp to its row in the page, and a search from the
keystroke to its results. Each figure is a median, with the slowest round in brackets.
"""

import argparse
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.benchmarks.dsh import SAMPLE
from tests.benchmarks.tables import print_table
from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import ScriptedModel
from tests.e2e.sidebar.panel import SCREEN, Panel
from tests.support.chromium import QUIET_FLAGS, chromium_path
from tests.support.installation import Installation

ROUNDS = 20
# Leaves in `window.drawn` the time at which the panel first holds the text.
WATCH = """(root, text) => {
  window.drawn = new Promise((resolve) => {
    new MutationObserver((_changes, observer) => {
      if (!root.textContent.includes(text)) return;
      observer.disconnect();
      resolve(Date.now());
    }).observe(root, { subtree: true, childList: true, characterData: true });
  });
}"""
WATCH_SEARCH = """(root) => {
  window.took = new Promise((resolve) => {
    root.addEventListener("input", ({ timeStamp }) => {
      new MutationObserver((_changes, observer) => {
        if (root.querySelector("[aria-busy=true]")) return;
        observer.disconnect();
        resolve(performance.now() - timeStamp);
      }).observe(root, { subtree: true, attributeFilter: ["aria-busy"] });
    }, { once: true });
  });
}"""


def save_ms(panel, name, save):
    panel.root.evaluate(WATCH, name)
    stored = datetime.fromisoformat(save(name)["timestamp"])
    return panel.page.evaluate("window.drawn") - stored.timestamp() * 1000


def search_ms(panel, words):
    panel.root.evaluate(WATCH_SEARCH)
    panel.search(words)
    return panel.page.evaluate("window.took")


def measure(browser, source):
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(Path(folder)) as ecolink,
        ScriptedModel() as model,
    ):
        ecolink.run("import", source)
        service = ecolink.serve()
        pool = Pool(service)
        # A search waits for the index, which would otherwise be built during the measurements.
        pool.api.get("/entries", params={"query": "warm up"}, timeout=None)
        entries = pool.api.get("/status").json()["entries"]
        queries = dict.fromkeys(row["preview"][:12] for row in pool.rows(kind="fact", limit=ROUNDS))

        def by_api(name):
            return pool.artifact(name, "Saved through the API.")

        def by_command(name):
            return ecolink.json("save", name, stdin=b"Saved by another process.")

        with (
            Dsh(ecolink, model, service.url) as dsh,
            browser.new_context(locale="en-US", viewport=SCREEN) as context,
        ):
            panel = Panel(context.new_page(), dsh.web()).open()
            expect(panel.rows.first).to_be_visible(timeout=60_000)
            timings = [
                [save_ms(panel, f"{save.__name__} {turn:02}", save) for turn in range(ROUNDS)]
                for save in (by_api, by_command)
            ]
            timings.append([search_ms(panel, words) for words in queries])
    return f"{entries:,}", *(f"{statistics.median(ms):.0f} ({max(ms):.0f})" for ms in timings)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pools", nargs="*", type=Path, metavar="MEMORY_JSON", default=[SAMPLE])
    pools = [path.resolve() for path in parser.parse_args().pools]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET_FLAGS)
        print_table(
            ["Entries", "API save appears (ms)", "Command-line save appears", "Search"],
            (measure(browser, pool) for pool in pools),
        )


if __name__ == "__main__":
    main()
