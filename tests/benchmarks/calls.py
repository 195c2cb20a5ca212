"""The timed calls. No two samples of a call ask for the same thing."""

import random
import re
import uuid
from itertools import product
from statistics import mean, median

from huggingface_hub.constants import HF_HOME

from tests.benchmarks.bench import Size
from tests.support.waiting import eventually

SAMPLES, WARM_UP = 100, 10
COUNT = SAMPLES + WARM_UP
READS = ["List", "Search a keyword", "Read a page"]
QUESTION = "Search a question"
WRITES = ["Write a fact", "Save 20 KB"]
# For `serve`: the default model, from this user's own cache.
WITH_MODEL = {"ECOLINK_SEARCH_MODEL": "", "HF_HOME": HF_HOME}


class Workload:
    """The same for every size of pool."""

    def __init__(self, bench):
        rng = random.Random(1)
        unseen = bench.entries(Size(3 * COUNT, COUNT), seed=2)
        self.facts = [entry["content"] for entry in unseen if "kind" not in entry]
        self.documents = [entry["content"] for entry in unseen if "kind" in entry]
        # From the smallest pool's own text, so that each has a match in every pool.
        text = " ".join(entry["content"] for entry in bench.entries(Size(300, 0)))
        shapes = [r"[\u4e00-\u9fff]{2}", r"[\u4e00-\u9fff]{4}", r"\b[a-z]{5,}\b"]
        kinds = [list(dict.fromkeys(re.findall(shape, text))) for shape in shapes]
        self.keywords = _mixed(kinds, rng)
        asked = (bench.lines(name, "queries") for name in ("cmrc2018", "locomo"))
        self.questions = _mixed([[query["text"] for query in one] for one in asked], rng)


def _mixed(kinds, rng):
    chosen = [one for kind in kinds for one in rng.sample(kind, COUNT // len(kinds) + 1)]
    return rng.sample(chosen, COUNT)


def median_ms(replies):
    return median(reply.ms for reply in list(replies)[WARM_UP:])


def time_calls(client, workload):
    """Median milliseconds by call, and the mean number of matches of each kind of search."""
    pages = (client.get("/entries", kind="artifact", offset=at).json() for at in range(0, 110, 10))
    refs = [row["ref"] for page in pages for row in page["items"]]
    places = random.Random(1).sample(list(product(refs, range(0, 4000, 200))), COUNT)
    replies = {
        "List": [client.get("/entries", offset=offset) for offset in range(COUNT)],
        "Search a keyword": [client.get("/entries", query=one) for one in workload.keywords],
        QUESTION: [client.get("/entries", query=one) for one in workload.questions],
        "Read a page": [client.get(f"/entries/{ref}/content", offset=at) for ref, at in places],
        "Write a fact": [
            client.post("/entries", key=f"new_{n}", content=fact)
            for n, fact in enumerate(workload.facts[:COUNT])
        ],
        "Save 20 KB": [save(client, text) for text in workload.documents],
    }
    searches = (name for name in replies if name.startswith("Search"))
    matches = {name: mean(one.json()["total"] for one in replies[name]) for name in searches}
    return {name: median_ms(timed) for name, timed in replies.items()}, matches


def await_embedding(client):
    def state():
        return client.get("/status").json()["semantic"]["state"]

    eventually(lambda: state() not in {"loading", "indexing"}, seconds=3600)
    assert state() != "failed", "Run `serve` once first, so that the search model is downloaded."


def save(client, text):
    request_id = str(uuid.uuid4())
    return client.post("/artifacts", name=f"成果 {request_id}", content=text, requestId=request_id)
