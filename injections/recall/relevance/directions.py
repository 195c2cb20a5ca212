"""Signals from the search model's vectors, measured along fitted directions.

A cosine alone says little: some facts are near every message, and a message often needs a fact
that it does not resemble, as a recipe needs an allergy.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from injections.recall.relevance.signals import Evidence
from memories.models import SHARED
from memories.search.meaning.matrix import Vectors

DIRECTIONS_FILE = Path(__file__).with_name("directions.npz")
# A fact's lead is over the mean of so many of the nearest.
_FIELD = 15
# A small pool's field is filled up with facts this much nearer than the average one.
_NEAR_BY_CHANCE = 0.04


class Directions(NamedTuple):
    usual_message: Vectors
    usual_fact: Vectors
    # From questions of general knowledge towards messages about one's own affairs.
    personal: Vectors
    # Their product turns a message into the kind of fact that such messages need.
    topics_of_message: Vectors
    fact_of_topics: Vectors


@cache
def fitted_directions() -> Directions:
    with np.load(DIRECTIONS_FILE) as stored:
        return Directions(**{name: stored[name].astype(np.float32) for name in stored})


def background_of(question: Vectors) -> float:
    """Its cosine to a text that has nothing to do with it, on average."""
    return float(question @ fitted_directions().usual_fact)


def by_meaning(words: Evidence, question: Vectors, vectors: list[Vectors]) -> Evidence:
    """The evidence of words, with that of meaning added."""
    fitted, facts = fitted_directions(), np.array(vectors)
    cosines = np.array([hit.meaning for hit in words.hits])
    background = background_of(question)
    field = np.sort(np.append(cosines, [background + _NEAR_BY_CHANCE] * _FIELD))[-_FIELD:]
    lead = cosines - field.mean()
    near_everything = facts @ fitted.usual_message
    excess = cosines - near_everything
    unusual = question - fitted.usual_message
    expected = unusual @ fitted.topics_of_message @ fitted.fact_of_topics
    association = (facts - fitted.usual_fact) @ expected / np.linalg.norm(expected)
    pools = np.array([hit.entry.pool_id for hit in words.hits])
    is_neighbour = (pools[:, None] == pools) & ~np.eye(len(pools), dtype=bool) & (pools != SHARED)
    columns = {
        "cosine": cosines,
        "lead": lead,
        "near_everything": near_everything,
        "excess_behind_best": excess.max() - excess,
        "association": association,
        "association_behind_best": association.max() - association,
        "neighbour_lead": np.where(is_neighbour, lead, field[0] - field.mean()).max(axis=1),
    }
    message = {
        "personal": float(unusual @ fitted.personal),
        "background": background,
        "usualness": float(question @ fitted.usual_message),
    }
    rows = np.column_stack(list(columns.values())).tolist()
    return Evidence(
        "meaning",
        words.hits,
        words.message | message,
        [
            signals | dict(zip(columns, row, strict=True)) | {"background": background}
            for signals, row in zip(words.facts, rows, strict=True)
        ],
    )
