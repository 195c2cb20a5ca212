"""The converted model against what the publisher's own tokenizer and PyTorch give."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.search_model import encoder

pytestmark = pytest.mark.slow
# Written by `tests/benchmarks/meaning/peers.py reference`.
REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text("utf-8"))


@pytest.mark.parametrize("case", REFERENCE, ids=range(len(REFERENCE)))
def test_it_agrees_with_the_published_model(case):
    assert encoder().tokens(case["text"]) == case["tokens"]
    assert encoder().embed([case["text"]])[0] @ case["vector"] > 0.99


def test_a_text_has_the_same_vector_among_others():
    texts = [case["text"] for case in REFERENCE] * 9
    together = encoder().embed(texts)
    assert min(encoder().embed([a])[0] @ b for a, b in zip(texts, together, strict=True)) > 0.995


@pytest.mark.parametrize("text", ["", " ", "\0", "\ud800", "\u0301" * 10**6, "哈" * 10**6], ids=len)
def test_any_text_has_a_unit_vector(text):
    assert np.linalg.norm(encoder().embed([text])) == pytest.approx(1)
