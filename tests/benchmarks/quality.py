"""How well search finds the labelled memories of three public sets, through the API."""

import random
from statistics import mean

from tests.benchmarks.calls import WITH_MODEL, await_embedding, save
from tests.benchmarks.client import Client
from tests.benchmarks.tables import against, print_table


def recall(found, relevant):
    return len(set(found) & set(relevant)) / len(relevant)


def reciprocal_rank(found, relevant):
    return next((1 / rank for rank, one in enumerate(found, 1) if one in relevant), 0)


SETS = [
    ("LoCoMo, recall@10", "locomo", recall, 0.71),
    ("MemoryBank-cn, recall@10", "memorybank-cn", recall, 0.98),
    ("CMRC 2018, MRR@10", "cmrc2018", reciprocal_rank, 0.985),
]
# Ranking was fitted on the other conversations.
HELD_OUT = {"conv-47", "conv-49"}
PARAGRAPHS, PASSAGE_TARGET = 30, 0.97


def title_in_text(memories):
    return [(one, {"content": f"{one['title']}\n{one['text']}"}) for one in memories]


def title_as_name(memories):
    """Numbered, since titles repeat and names may not."""
    named = enumerate(memories)
    return [(one, {"key": f"{one['title']} #{n}", "content": one["text"]}) for n, one in named]


def shuffled(memories):
    """Ranking lets a memory lend to those written next to it. This takes that help away."""
    return title_in_text(random.Random(1).sample(memories, len(memories)))


def scores(bench, collection, metric, layout, env):
    """Each question's group and score."""
    with bench.installation() as ecolink, Client(ecolink.serve(**env)) as client:
        ids = {
            client.post("/entries", pool=memory["group"], **fields).json()["ref"]: memory["id"]
            for memory, fields in layout(bench.lines(collection, "corpus"))
        }
        await_embedding(client)

        def found(query):
            page = client.get("/entries", query=query["text"], pool=query["group"]).json()
            return [ids[row["ref"]] for row in page["items"]]

        queries = bench.lines(collection, "queries")
        return [(query["group"], metric(found(query), query["relevant"])) for query in queries]


def passage_shares(bench, env):
    """Of CMRC's questions, those whose page holds their paragraph, and those that start in it."""
    corpus, homes = bench.lines("cmrc2018", "corpus"), {}
    with bench.installation() as ecolink, Client(ecolink.serve(**env)) as client:
        for start in range(0, len(corpus) - PARAGRAPHS + 1, PARAGRAPHS):
            paragraphs = corpus[start : start + PARAGRAPHS]
            ref = save(client, "\n\n".join(one["text"] for one in paragraphs)).json()["ref"]
            homes |= {one["id"]: (ref, one["text"]) for one in paragraphs}
        await_embedding(client)
        pages = [
            (client.get(f"/entries/{home[0]}/content", query=query["text"]).json(), home[1])
            for query in bench.lines("cmrc2018", "queries")
            if (home := homes.get(query["relevant"][0]))
        ]
    held = mean(text in page["content"] for page, text in pages)
    return held, mean(page["content"][:40] in text for page, text in pages)


def shown(score, target):
    return against(f"{score:.3f}", met=score >= target)


def ranking_rows(bench):
    ways = [(title_in_text, WITH_MODEL), (title_as_name, WITH_MODEL), (shuffled, WITH_MODEL)]
    for label, collection, metric, target in SETS:
        runs = [scores(bench, collection, metric, *way) for way in [*ways, (title_in_text, {})]]
        yield [label, *(shown(mean(one for _group, one in run), target) for run in runs), target]
        held_out = [[one for group, one in run if group in HELD_OUT] for run in runs]
        if all(held_out):
            yield ["The same, held out", *(shown(mean(run), target) for run in held_out), target]


def run(bench):
    layouts = ["Title in the text", "Title as name", "Shuffled", "Without the model"]
    print_table(["Set", *layouts, "Target"], ranking_rows(bench))

    def passage_rows():
        for label, env in (("With the model", WITH_MODEL), ("Without", {})):
            held, first = passage_shares(bench, env)
            yield [label, shown(held, PASSAGE_TARGET), f"{first:.3f}", PASSAGE_TARGET]

    header = ["Reading with a query", "The page holds the paragraph", "Starts in it", "Target"]
    print_table(header, passage_rows())
