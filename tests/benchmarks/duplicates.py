"""Time finding duplicates, and the compression pages, through a real service.

python -m tests.benchmarks.duplicates [--facts 30000] [MEMORY_JSON...]

It runs on invented pools in which thousands of facts are alike, and on any pool that is given.
Each search is also given as a multiple of that pool's import, which varies less by machine.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
import time
import uuid
from pathlib import Path

import httpx2

from tests.benchmarks.tables import ms, print_table
from tests.support.installation import Installation

PAGES = "/admin/memories/merge/"
TABS = ("repeats", "places", "wording")


def equal(count, _rng):
    return ["用户喜欢喝绿茶，不加糖。"] * count


def series(count, _rng):
    return [f"Server {n} of the build farm runs Debian in rack {n % 40}" for n in range(count)]


def near_pairs(count, rng):
    """Half are random sentences, and half repeat one of those with a character changed."""
    characters = [chr(0x4E00 + offset) for offset in range(2500)]
    weights = [1 / rank for rank in range(1, len(characters) + 1)]
    texts = []
    for _ in range(count // 2):
        sentence = rng.choices(characters, weights, k=rng.randint(12, 60))
        texts.append("".join(sentence))
        sentence[rng.randrange(len(sentence))] = "龟"
        texts.append("".join(sentence))
    return texts


def write_pool(path, invent, count):
    rng = random.Random(1)
    texts = invent(count, rng)
    rng.shuffle(texts)
    facts = [
        {"id": str(uuid.UUID(int=rng.getrandbits(128), version=4)), "content": text}
        for text in texts
    ]
    path.write_text(json.dumps({"version": 1, "shared_pool": facts, "session_pools": {}}), "utf-8")
    return path


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(pool):
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as ecolink:
        importing = seconds(lambda: ecolink.run("import", pool))
        service = ecolink.serve()
        with httpx2.Client(base_url=service.url, trust_env=False, timeout=120) as browser:
            browser.get(service.sign_in_link)
            token = re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(PAGES).text)[1]

            def search():
                browser.post(f"{PAGES}search/", data={"csrfmiddlewaretoken": token})

            def page_ms(path):
                def load():
                    browser.get(PAGES + path).raise_for_status()

                return 1000 * statistics.median(seconds(load) for _ in range(5))

            searching = seconds(search)
            counts = re.findall(r'eco-badge[^"]*">(\d+)</span></a>', browser.get(PAGES).text)
            return (
                f"{searching:.1f} s",
                f"{searching / importing:.2f}x",
                sum(map(int, counts[-5:])),
                ms(
                    max(page_ms(path) for path in ["", *(f"?tab={tab}&page=99999" for tab in TABS)])
                ),
                ms(page_ms("ask/?part=99999")),
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pools", nargs="*", type=Path, help="dsh-ecolink memory.json files")
    parser.add_argument("--facts", type=int, default=30_000, help="size of each invented pool")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        invented = [
            write_pool(Path(folder, f"{invent.__name__}.json"), invent, options.facts)
            for invent in (equal, series, near_pairs)
        ]
        print_table(
            ["Pool", "Search", "Against its import", "Proposals", "Slowest list", "Task page"],
            ((pool.stem, *measure(pool.resolve())) for pool in [*options.pools, *invented]),
        )


if __name__ == "__main__":
    main()
