"""How well search finds the labelled memories of three public sets, through the API."""

import random
from statistics import mean

from tests.benchmarks.client import Client
from tests.benchmarks.tables import against, print_table


def recall(found, relevant):
    return len(set(found) & set(relevant)) / len(relevant)


def reciprocal_rank(found, relevant):
    return next((1 / rank for rank, one in enumerate(found, 1) if one in relevant), 0)


SETS = [
    ("LoCoMo, recall@10", "locomo", recall, 0.65),
    ("MemoryBank-cn, recall@10", "memorybank-cn", recall, 0.97),
    ("CMRC 2018, MRR@10", "cmrc2018", reciprocal_rank, 0.985),
]


def title_in_text(memories):
    return [(one, {"content": f"{one['title']}\n{one['text']}"}) for one in memories]


def title_as_name(memories):
    """Numbered, since titles repeat and names may not."""
    named = enumerate(memories)
    return [(one, {"key": f"{one['title']} #{n}", "content": one["text"]}) for n, one in named]


def shuffled(memories):
    """Ranking lets a memory lend to those written next to it. This takes that help away."""
    return title_in_text(random.Random(1).sample(memories, len(memories)))


def score(bench, collection, metric, layout):
    with bench.installation() as ecolink, Client(ecolink.serve()) as client:
        ids = {
            client.post("/entries", pool=memory["group"], **fields).json()["ref"]: memory["id"]
            for memory, fields in layout(bench.lines(collection, "corpus"))
        }

        def found(query):
            page = client.get("/entries", query=query["text"], pool=query["group"]).json()
            return [ids[row["ref"]] for row in page["items"]]

        queries = bench.lines(collection, "queries")
        return mean(metric(found(query), query["relevant"]) for query in queries)


def run(bench):
    def rows():
        for label, collection, metric, target in SETS:
            layouts = (title_in_text, title_as_name, shuffled)
            scores = [score(bench, collection, metric, layout) for layout in layouts]
            yield [label, *(against(f"{one:.3f}", met=one >= target) for one in scores), target]

    print_table(["Set", "Title in the text", "Title as name", "Shuffled", "Target"], rows())
