"""Time the admin's pages, comparisons and bulk actions through a real service.

python -m tests.benchmarks.admin MEMORY_JSON

Each page is also given as a multiple of the settings page, which is Django and the theme alone.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import httpx

from tests.support.installation import Installation

ENTRIES = "/admin/memories/entry/"
TRASH = "/admin/trash/"
BASELINE = "/admin/memories/preferences/"
PAGES = {
    "home": "/admin/",
    "entries": ENTRIES,
    "entriesLastPage": f"{ENTRIES}?p=99999",
    "entriesByLength": f"{ENTRIES}?o=-4",
    "entriesUnused": f"{ENTRIES}?state=unused",
    "entriesOfShared": f"{ENTRIES}?pool=shared&kind=fact",
    "search": f"{ENTRIES}?q=用户",
    "add": f"{ENTRIES}add/",
    "pools": "/admin/memories/pool/",
    "inbox": "/admin/memories/suggestion/",
    "conversations": "/admin/injections/conversation/",
    "trash": TRASH,
}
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
        "fewEdits": ("".join(lines), edited(lines, rng, 10)),
        "manyEdits": ("".join(lines), edited(lines, rng, 3000)),
        "shuffled": ("".join(numbers), "".join(rng.sample(numbers, len(numbers)))),
        "oneLine": (line, edited(line, rng, 10)),
        "oneLineUnrelated": (line, chinese(rng, LIMIT // 3)),
        "tinyLines": tuple("".join(rng.choices(["a\n", "b\n"], k=LIMIT // 2)) for _ in "12"),
        "table": (
            "|a|b|\n|-|-|\n" + "|1|2|\n" * (LIMIT // 6 - 2),
            "|a|b|\n|-|-|\n" + "|3|4|\n" * (LIMIT // 6 - 2),
        ),
    }


def milliseconds(request, repeats=5):
    def once():
        start = time.perf_counter()
        assert not request().is_error
        return time.perf_counter() - start

    return round(1000 * statistics.median(once() for _ in range(repeats)))


def time_pages(browser, pages):
    for name, url in pages.items():
        browser.get(url).raise_for_status()
        page = milliseconds(lambda url=url: browser.get(url))
        baseline = milliseconds(lambda: browser.get(BASELINE))
        yield {"page": name, "ms": page, "overBaseline": round(page / baseline, 1)}


def time_action(browser, url, action):
    """Run an action on everything that the list at `url` holds."""
    listing = browser.get(url).text
    names = ("csrfmiddlewaretoken", "seen", "_selected_action")
    data = {name: re.search(f'name="{name}" value="([^"]+)', listing)[1] for name in names}
    data |= {"action": action, "select_across": 1, "confirmed": "yes", "pool": "shared"}
    taken = milliseconds(lambda: browser.post(url, data=data), repeats=1)
    after = browser.get(url).text
    assert "errornote" not in after
    return {
        "action": action,
        "entries": int(re.search(r"([\d,]+) in all", listing)[1].replace(",", "")),
        "ms": taken,
    }


def time_long_texts(browser, api):
    for name, (old, new) in text_pairs().items():
        row = api.post("/artifacts", json={"name": name, "content": old, "requestId": name}).json()
        api.patch(
            f"/entries/{row['ref']}", json={"version": row["version"], "content": new}
        ).raise_for_status()
        # Searching waits for the index, which would otherwise be built during the timing.
        api.get("/entries", params={"query": name})
        entry = re.search(rf"{ENTRIES}\d+/", browser.get(ENTRIES).text)[0]
        yield {
            "texts": name,
            "entryMs": milliseconds(lambda entry=entry: browser.get(f"{entry}change/"), 3),
            "compareMs": milliseconds(lambda entry=entry: browser.get(f"{entry}history/"), 3),
        }


def measure(pool):
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as ecolink:
        ecolink.run("import", pool)
        service = ecolink.serve()
        with httpx.Client(base_url=service.url, trust_env=False, timeout=300) as browser:
            browser.get(service.sign_in_link)
            yield from time_pages(browser, PAGES)
            yield from time_long_texts(browser, service.api)
            yield time_action(browser, ENTRIES, "make_universal")
            yield from time_pages(browser, {"homeAllUniversal": "/admin/"})
            yield time_action(browser, ENTRIES, "move")
            yield time_action(browser, f"{ENTRIES}?kind=fact", "trash")
            yield from time_pages(browser, {"trashFull": TRASH})
            yield time_action(browser, TRASH, "erase")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", type=Path, help="a dsh-ecolink memory.json")
    for result in measure(parser.parse_args().pool.resolve()):
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
