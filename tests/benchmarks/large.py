"""Everything else that must stay quick on the large pool."""

import subprocess
import time
from statistics import median

import httpx2

from tests.benchmarks.bench import LARGE
from tests.benchmarks.calls import Workload, median_ms, save
from tests.benchmarks.client import Client
from tests.benchmarks.tables import against, ms, print_table

ADMIN_LIST = "/admin/memories/entry/"
LARGEST_BYTES = 1_500_000
DEGENERATE = {"one letter": "a" * LARGEST_BYTES, "combining marks": "e" + "\u0301\u0323" * 370_000}


def timed(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - start) * 1000


def row(label, milliseconds, limit=None):
    if limit is None:
        return [label, ms(milliseconds), ""]
    return [label, against(ms(milliseconds), met=milliseconds < limit), ms(limit).replace(".0", "")]


def api_rows(client, workload):
    def recall_ms(name, prompts):
        return median_ms(
            client.post("/recall", conversation=f"{name} {n}", prompt=prompt)
            for n, prompt in enumerate(prompts)
        )

    yield row("Recall for a question", recall_ms("short", workload.questions), 30)
    pasted = map("\n".join, zip(workload.documents, workload.questions, strict=True))
    yield row("Recall for a 20 KB prompt", recall_ms("long", pasted), 30)

    saves, searches = [], []
    text = "".join(workload.documents).encode()[: LARGEST_BYTES - 20].decode(errors="ignore")
    for needle in (f"needle{n}x" for n in range(5)):
        saved = save(client, f"{text} {needle}")
        found = client.get("/entries", query=needle)
        assert [one["ref"] for one in found.json()["items"]] == [saved.json()["ref"]]
        saves.append(saved.ms)
        searches.append(found.ms)
    yield row("Save 1.5 MB", median(saves), 100)
    yield row("The next search, which reads it unindexed", median(searches))
    scans = [client.get("/entries", query=f"edle{n}x").ms for n in range(5)]
    yield row("Search for the middle of a word", median(scans))
    for label, text in DEGENERATE.items():
        save(client, text)
        slowest = max(client.get("/entries", query=one).ms for one in (text[:1], text[:9], "tea"))
        yield row(f"The slowest search after saving 1.5 MB of {label}", slowest, 1000)


def admin_rows(service, workload):
    with httpx2.Client(base_url=service.url, trust_env=False, timeout=120) as browser:
        browser.get(service.sign_in_link)

        def load(**query):
            browser.get(ADMIN_LIST, params=query).raise_for_status()

        yield row("Admin list page", median(timed(load, p=page) for page in range(1, 12)), 150)
        yield row("Admin search", median(timed(load, q=one) for one in workload.keywords[:11]), 150)


def memory_row(service):
    command = ["ps", "-o", "rss=", "-p", str(service.process.pid)]
    megabytes = int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024
    shown = against(f"{megabytes:.0f} MB", met=megabytes < 150)
    return ["The service's memory after all of these, without the model", shown, "150 MB"]


def rows(bench, ecolink):
    workload, pool = Workload(bench), bench.pool_file(LARGE)
    yield row("Import, with indexing", timed(ecolink.run, "import", pool), 20_000)

    def start():
        ecolink.serve().api.get("/status").raise_for_status()

    starts = []
    for _ in range(3):
        starts.append(timed(start))
        ecolink.services.pop().stop()
    yield row("Start `serve`, to its first reply", median(starts), 1500)
    reads = [timed(ecolink.run, "read", f"fact_{n}") for n in range(7)]
    yield row("`ecolink read`", median(reads), 600)

    service = ecolink.serve()
    yield from admin_rows(service, workload)
    with Client(service) as client:
        yield from api_rows(client, workload)
    yield memory_row(service)


def run(bench):
    with bench.installation() as ecolink:
        print_table([f"With {LARGE} entries", "Median", "Target"], rows(bench, ecolink))
