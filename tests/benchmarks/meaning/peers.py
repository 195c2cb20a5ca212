"""The peers' side of the benchmark. It runs in a Python that has mem0ai and sentence-transformers.

peers.py embed TEXTS.json                    facts a second in PyTorch
peers.py search TEXTS.json VECTORS.npy       mem0's milliseconds for each question
peers.py rank GROUPS.json                    the ids of mem0's best ten for each question
peers.py reference                           what test_encoder.py compares with
"""

import json
import os
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

os.environ.update(MEM0_TELEMETRY="False", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

MODEL = "ibm-granite/granite-embedding-107m-multilingual"
_REFERENCE_TEXTS = [
    "对青霉素过敏，不能用阿莫西林",
    "Uses `getUserById()` in C++ — don’t rename it!",
    "第一行\r\n\t第二行  ＡＢＣ① 🐈 猋骉麤 서울에서 café",
]


def model():
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    # As published it is bfloat16, which most processors run far more slowly.
    return SentenceTransformer(MODEL, device="cpu", model_kwargs={"dtype": torch.float32})


def embed(texts):
    facts, peer = json.loads(Path(texts).read_text("utf-8"))["facts"], model()
    peer.encode(facts[:8])
    start = time.process_time()
    peer.encode(facts)
    return len(facts) / (time.process_time() - start)


@contextmanager
def mem0():
    import torch
    from mem0 import Memory

    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        store = {"path": folder, "embedding_model_dims": 384}
        options = {"device": "cpu", "model_kwargs": {"dtype": torch.float32}}
        memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": store},
                "embedder": {
                    "provider": "huggingface",
                    "config": {"model": MODEL, "model_kwargs": options},
                },
                # Never called: nothing is inferred.
                "llm": {"provider": "openai", "config": {"api_key": "unused"}},
                "history_db_path": f"{folder}/history.db",
            }
        )
        yield memory
        memory.vector_store.client.close()


def search(texts, vectors):
    """The store is filled with vectors that Ecolink has made, since adding is not what is timed."""
    import numpy as np

    texts = json.loads(Path(texts).read_text("utf-8"))
    with mem0() as memory:
        first, *others = texts["facts"]
        memory.add(first, user_id="owner", infer=False)
        [added] = memory.vector_store.list()[0]
        memory.vector_store.insert(
            vectors=np.load(vectors)[1:].tolist(),
            payloads=[added.payload | {"data": fact, "text_lemmatized": fact} for fact in others],
            ids=[str(uuid.uuid4()) for _fact in others],
        )
        times = []
        for question in texts["questions"]:
            start = time.perf_counter()
            found = memory.search(question, filters={"user_id": "owner"}, top_k=10)
            times.append(1000 * (time.perf_counter() - start))
            assert found["results"]
        return times


def rank(groups):
    """Each group is a user of its own, with `facts` by id, and `questions`."""
    ranked = []
    with mem0() as memory:
        for user, group in enumerate(json.loads(Path(groups).read_text("utf-8"))):
            for name, fact in group["facts"].items():
                memory.add(fact, user_id=str(user), metadata={"name": name}, infer=False)
            for question in group["questions"]:
                found = memory.search(question, filters={"user_id": str(user)}, top_k=10)
                ranked.append([one["metadata"]["name"] for one in found["results"]])
    return ranked


def reference():
    peer = model()
    return [
        {
            "text": text,
            "tokens": peer.tokenizer(text)["input_ids"],
            "vector": peer.encode(text, normalize_embeddings=True).astype(float).round(3).tolist(),
        }
        for text in _REFERENCE_TEXTS
    ]


if __name__ == "__main__":
    job = {"embed": embed, "search": search, "rank": rank, "reference": reference}[sys.argv[1]]
    print(json.dumps(job(*sys.argv[2:]), ensure_ascii=False))
