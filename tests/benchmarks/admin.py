"""Time the admin's pages, comparisons and bulk actions through a real service.

python -m tests.benchmarks.admin MEMORY_JSON

Each page is also given as a multiple of the settings page, which is Django and the theme alone.
"""

import argparse
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import httpx2

from tests.benchmarks.tables import against, ms, print_table
from tests.support.installation import Installation

ENTRIES = "/admin/memories/entry/"
TRASH = "/admin/trash/"
BASELINE = "/admin/memories/preferences/"
PAGES = {
    "Home": "/admin/",
    "Memories": ENTRIES,
    "Memories, last page": f"{ENTRIES}?p=99999",
    "Memories, by length": f"{ENTRIES}?o=-4",
    "Memories, not used for 30 days": f"{ENTRIES}?state=unused",
    "Memories, facts of one pool": f"{ENTRIES}?pool=shared&kind=fact",
    "Memories, searched": f"{ENTRIES}?q=用户",
    "Add a memory": f"{ENTRIES}add/",
    "Pools": "/admin/memories/pool/",
    "The shared pool": "/admin/memories/pool/shared/change/",
    "Review inbox": "/admin/memories/suggestion/",
    "Conversations": "/admin/injections/conversation/",
    "Trash": TRASH,
}
ACTIONS = [
    ("Make universal", ENTRIES, "make_universal", "Home"),
    ("Move to one pool", ENTRIES, "move", "Pools"),
    ("Move the facts to the trash", f"{ENTRIES}?kind=fact", "trash", "Trash"),
    ("Erase", TRASH, "erase", "Memories"),
]
LIMIT = 1_500_000


def chinese(rng, length):
    return "".join(map(chr, rng.choices(range(0x4E00, 0x5800), k=length)))


def edited(pieces, rng, edits):
    pieces = list(pieces)
    for _ in range(edits):
        del pieces[rng.randrange(len(pieces))]
    return "".join(pieces)


def text_pairs():
    """Two versions of about 1.5 MB each, by what makes them hard to compare."""
    rng = random.Random(1)
    lines = [f"- **{chinese(rng, 4)}** {chinese(rng, 20)}\n" for _ in range(LIMIT // 80)]
    numbers = [f"{number}\n" for number in range(225_000)]
    line = chinese(rng, LIMIT // 3)
    return {
        "10 lines removed": ("".join(lines), edited(lines, rng, 10)),
        "3,000 lines removed": ("".join(lines), edited(lines, rng, 3000)),
        "225,000 lines shuffled": ("".join(numbers), "".join(rng.sample(numbers, len(numbers)))),
        "One line, 10 edits": (line, edited(line, rng, 10)),
        "One line, wholly different": (line, chinese(rng, LIMIT // 3)),
        "750,000 random one-letter lines": tuple(
            "".join(rng.choices(["a\n", "b\n"], k=LIMIT // 2)) for _ in "12"
        ),
        "One table of 250,000 rows": (
            "|a|b|\n|-|-|\n" + "|1|2|\n" * (LIMIT // 6 - 2),
            "|a|b|\n|-|-|\n" + "|3|4|\n" * (LIMIT // 6 - 2),
        ),
    }


def milliseconds(request, repeats=5):
    def once():
        start = time.perf_counter()
        assert not request().is_error
        return time.perf_counter() - start

    return 1000 * statistics.median(once() for _ in range(repeats))


def within(limit, taken):
    return against(ms(taken), met=taken < limit)


def time_page(browser, name, url):
    browser.get(url).raise_for_status()
    page = milliseconds(lambda: browser.get(url))
    baseline = milliseconds(lambda: browser.get(BASELINE))
    limit = 150 if name.startswith("Memories") else 300
    return name, within(limit, page), f"{page / baseline:.1f}"


def time_versions(browser, api, name, old, new):
    row = api.post("/artifacts", json={"name": name, "content": old, "requestId": name}).json()
    edit = {"version": row["version"], "content": new}
    api.patch(f"/entries/{row['ref']}", json=edit).raise_for_status()
    # Searching waits for the index, which would otherwise be built during the timing.
    api.get("/entries", params={"query": name})
    entry = re.search(rf"{ENTRIES}\d+/", browser.get(ENTRIES).text)[0]
    return (
        name,
        within(300, milliseconds(lambda: browser.get(f"{entry}change/"), 3)),
        within(2000, milliseconds(lambda: browser.get(f"{entry}history/"), 3)),
    )


def time_action(browser, name, url, action, then):
    """Run an action on everything that the list at `url` holds, then open the page `then`."""
    listing = browser.get(url).text
    fields = ("csrfmiddlewaretoken", "seen", "_selected_action")
    data = {field: re.search(f'name="{field}" value="([^"]+)', listing)[1] for field in fields}
    data |= {"action": action, "select_across": 1, "confirmed": "yes", "pool": "shared"}
    taken = milliseconds(lambda: browser.post(url, data=data), repeats=1)
    assert "eco-note success" in browser.get(url).text
    total = re.search(r"([\d,]+) in all", listing)[1]
    return name, total, ms(taken), ": ".join(time_page(browser, then, PAGES[then])[:2])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path, help="a dsh-ecolink memory.json")
    pool = parser.parse_args().pool.resolve()
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as ecolink:
        ecolink.run("import", pool)
        service = ecolink.serve()
        with httpx2.Client(base_url=service.url, trust_env=False, timeout=300) as browser:
            browser.get(service.sign_in_link)
            print_table(
                ["Page", "Median", "Times the settings page"],
                (time_page(browser, *page) for page in PAGES.items()),
            )
            print_table(
                ["Two 1.5 MB versions", "The memory's page", "Comparison"],
                (
                    time_versions(browser, service.api, name, *texts)
                    for name, texts in text_pairs().items()
                ),
            )
            print_table(
                ["Select all, and", "Memories", "Time", "A page afterwards"],
                (time_action(browser, *action) for action in ACTIONS),
            )


if __name__ == "__main__":
    main()
