"""What mem0 finds with the same model, on the data that scores search and recall."""

import argparse
import json
import subprocess
import tempfile
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import mean

from tests.benchmarks.bench import Bench
from tests.benchmarks.quality import SETS, title_in_text
from tests.benchmarks.recall.people import everyone
from tests.benchmarks.tables import print_table

_SENT = 5


def ask_peer(bench, python, job, texts, *files):
    file = bench.scratch / "texts.json"
    file.write_text(json.dumps(texts), "utf-8")
    command = [python, Path(__file__).with_name("peers.py"), job, file, *files]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def search_rows(bench, python):
    by_group = itemgetter("group")
    for label, collection, metric, _target in SETS:
        corpus = title_in_text(bench.lines(collection, "corpus"))
        queries = sorted(bench.lines(collection, "queries"), key=by_group)
        groups = [
            {
                "facts": {one["id"]: new["content"] for one, new in corpus if one["group"] == name},
                "questions": [query["text"] for query in asked],
            }
            for name, asked in groupby(queries, by_group)
        ]
        ranked = zip(ask_peer(bench, python, "rank", groups), queries, strict=True)
        yield [label, f"{mean(metric(found, query['relevant']) for found, query in ranked):.3f}"]


def recall_rows(bench, python):
    """mem0 does not decide what to send, so its best five go with every message."""
    people = list(everyone(bench.data / "recall").values())
    for tags, wording in (("hints", "{key}: {content} ({when})"), ("plain", "{key}: {content}")):
        groups = [
            {
                "facts": {fact["id"]: wording.format(**fact) for fact in person["facts"]},
                "questions": [asked["prompt"] for asked in person["prompts"]],
            }
            for person in people
        ]
        ranked = iter(ask_peer(bench, python, "rank", groups))
        needed = reached = sent = fair = leaks = 0
        for person in people:
            sensitive = {fact["id"] for fact in person["facts"] if fact["sensitive"]}
            for asked in person["prompts"]:
                best = set(next(ranked)[:_SENT])
                wrong = best - {*asked["needs"], *asked["allows"]}
                needed += len(asked["needs"])
                reached += len(best.intersection(asked["needs"]))
                sent += len(best)
                fair += len(best - wrong)
                leaks += len(wrong & sensitive)
        yield [tags, f"{reached / needed:.2f}", f"{fair / sent:.2f}", leaks]


def main():
    parser = argparse.ArgumentParser(prog=f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds recall/ and retrieval/")
    parser.add_argument("--peers", required=True, help="a Python with mem0ai and PyTorch")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch), None)
        print_table(["Tags", "reached", "precision", "leaks"], recall_rows(bench, options.peers))
        print_table(["Set", "mem0"], search_rows(bench, options.peers))


if __name__ == "__main__":
    main()
