import json

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from memories.search.meaning.matrix import DIMENSIONS, PASSAGE, Matrix, Similarities

QUESTION = np.random.default_rng(0).normal(size=DIMENSIONS).astype(np.float32)
# Each step gives some entries a number of passages. None removes the entry.
STEPS = st.lists(st.dictionaries(st.integers(1, 9), st.integers(0, 12)), max_size=6)


def filled(steps):
    """A matrix, and the same passages in a dictionary. Entries with odd ids are facts."""
    dice, matrix, held = np.random.default_rng(1), Matrix(), {}
    for step in steps:
        for pk, count in step.items():
            held[pk] = np.array([(n, dice.normal(size=DIMENSIONS)) for n in range(count)], PASSAGE)
        matrix.put({pk: held[pk].tobytes() for pk in step}, {pk for pk in step if pk % 2})
    return matrix, {pk: one["vector"].astype(np.float32) for pk, one in held.items() if len(one)}


@given(STEPS, st.integers(0, 10), st.none() | st.sets(st.integers(1, 12)))
def test_the_nearest_entries_are_those_of_a_plain_search(steps, limit, among):
    matrix, held = filled(steps)
    cosines = {pk: one @ QUESTION for pk, one in held.items() if among is None or pk in among}
    expected = sorted(cosines, key=lambda pk: -cosines[pk].max())[:limit]
    assert list(matrix.compare(QUESTION, 0).best(limit, among)) == expected


@given(STEPS, st.integers(-40, 40))
def test_an_entry_matches_at_its_nearest_passage_if_that_reaches_the_floor(steps, floor):
    matrix, held = filled(steps)
    cosines = {pk: one @ QUESTION for pk, one in held.items()}
    expected = {pk: one.argmax() for pk, one in cosines.items() if one.max() >= floor}
    found = matrix.compare(QUESTION, floor)
    assert [found.matching_offset(pk) for pk in range(11)] == [*map(expected.get, range(11))]


@given(STEPS)
def test_a_facts_neighbours_are_the_nearest_other_facts(steps):
    matrix, held = filled(steps)
    facts = {pk: vectors[0] for pk, vectors in held.items() if pk % 2}
    assert {pk: list(near) for pk, near in matrix.nearest_facts(range(10), 2).items()} == {
        pk: sorted(facts.keys() - {pk}, key=lambda other: -facts[other] @ facts[pk])[:2]
        for pk in facts
    }


def test_another_process_is_told_exactly_the_same():
    found = filled([{1: 3, 2: 1}])[0].compare(QUESTION, 0.7)
    told = Similarities.from_json(json.loads(json.dumps(found.as_json())))
    assert (told.best(5), told.floor) == (found.best(5), 0.7)
