"""How often meaning alone finds a fact, and how often it finds one where it should not."""

from pathlib import Path

import numpy as np

from memories.search.meaning import judges
from tests.benchmarks.meaning.fit import privacy_examples, vectors_of
from tests.benchmarks.tables import print_table
from tests.support.search_model import encoder


def rows():
    lines = Path(__file__).with_name("questions.txt").read_text("utf-8").splitlines()
    cases = [line.split(" | ") for line in lines if not line.startswith("# ")]
    answers = encoder().embed([case[1] for case in cases if case[1:]])
    questions = encoder().embed([case[0] for case in cases])
    floors = np.array(
        [*map(judges.match_floor, questions, (encoder().spelling(case[0]) for case in cases))]
    )
    real = len(answers)
    own = (questions[:real] * answers).sum(axis=1)
    others = np.random.default_rng(1).permutation(vectors_of(privacy_examples(), hints=False))
    for size in (1, 20, 200):
        cosines = questions @ others[:size].T
        found = (own >= floors[:real]) & ((own < cosines[:real].T).sum(axis=0) < 5)
        wrong = cosines[real:].max(axis=1) >= floors[real:]
        yield [size, f"{found.sum()} of {real}", f"{wrong.sum()} of {len(wrong)}"]


def run():
    header = ["Other facts", "Found in the first five", "Nonsense or unrelated, yet finds some"]
    print_table(header, rows())
