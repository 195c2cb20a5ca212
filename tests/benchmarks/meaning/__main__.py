"""Time search by meaning beside mem0 and PyTorch, and weigh the service on the large pool."""

import argparse
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

import django
import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from memories.search.meaning.matrix import PASSAGE  # noqa: E402
from tests.benchmarks.bench import LARGE, Bench, Size  # noqa: E402
from tests.benchmarks.calls import Workload, median_ms  # noqa: E402
from tests.benchmarks.client import Client  # noqa: E402
from tests.benchmarks.meaning import floor  # noqa: E402
from tests.benchmarks.meaning.rival import ask_peer  # noqa: E402
from tests.benchmarks.tables import against, ms, print_table  # noqa: E402
from tests.support.installation import Installation  # noqa: E402
from tests.support.search_model import encoder, environment, wait_for_state  # noqa: E402

# How many times as fast as mem0 each pool should be.
TARGETS = {Size(300, 10): 2, LARGE: 5}
_QUESTIONS = 40
_EMBEDDED = 600
_FACTS = """
    SELECT content, passages FROM memories_entry
    JOIN memories_version ON memories_version.entry_id = memories_entry.id
    JOIN memories_embedding ON memories_embedding.entry_id = memories_entry.id
    WHERE kind = 'fact'
"""


def embedding_row(bench, python):
    facts = [entry["content"] for entry in bench.entries(Size(_EMBEDDED, 0))]
    encoder().embed(facts[:8])
    start = time.process_time()
    encoder().embed(facts)
    ours = len(facts) / (time.process_time() - start)
    theirs = ask_peer(bench, python, "embed", {"facts": facts})
    return ["Facts embedded a second", f"{ours:.0f}", f"{theirs:.0f}", *_ratio(ours / theirs, 1.5)]


@contextmanager
def indexed_service(bench, size, kept):
    """The large pool takes a quarter of an hour to embed, so it may be kept for the next run."""
    with Installation(kept / f"{size.facts}-{size.artifacts}") as ecolink:
        if not ecolink.database.exists():
            ecolink.run("import", bench.pool_file(size))
        service = ecolink.serve(**environment(), OPENBLAS_NUM_THREADS="1")
        wait_for_state(service, seconds=4 * 3600)
        yield service, ecolink.database


def search_rows(bench, python, size, kept):
    questions = Workload(bench).questions[:_QUESTIONS]
    with indexed_service(bench, size, kept) as (service, database), Client(service) as client:
        ours = {
            "A question": median_ms(client.get("/entries", query=one) for one in questions),
            "Recall": median_ms(
                client.post("/recall", conversation=f"{time.time()}", prompt=one)
                for one in questions
            ),
        }
        weigh = ["ps", "-o", "rss=", "-p", str(service.process.pid)]
        megabytes = int(subprocess.check_output(weigh)) / 1024
        with closing(sqlite3.connect(database)) as stored:
            facts, passages = zip(*stored.execute(_FACTS), strict=True)
    vectors = bench.scratch / "vectors.npy"
    np.save(vectors, [np.frombuffer(one, PASSAGE)["vector"][0] for one in passages])
    texts = {"facts": facts, "questions": questions}
    theirs = median(ask_peer(bench, python, "search", texts, vectors))
    for label, taken in ours.items():
        yield [f"{label}, {size}", ms(taken), ms(theirs), *_ratio(theirs / taken, TARGETS[size])]
    shown = against(f"{megabytes:.0f} MB", met=megabytes <= 450)
    yield [f"The service's memory, {size}", shown, "", "", "450 MB"]


def _ratio(ratio, target):
    return against(f"{ratio:.1f}x", met=ratio >= target), f"{target}x"


def rows(bench, python, kept):
    yield embedding_row(bench, python)
    for size in TARGETS:
        yield from search_rows(bench, python, size, kept)


def main():
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds bench/ and retrieval/")
    parser.add_argument("--peers", required=True, help="a Python with mem0ai and PyTorch")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the embedded pools")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch), None)
        measured = rows(bench, options.peers, (options.keep or bench.scratch).resolve())
        floor.run()
        print_table(["", "Ecolink", "Peer", "Ratio", "Target"], measured)


if __name__ == "__main__":
    main()
