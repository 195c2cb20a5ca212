"""Fitting the directions and the weights by which recall weighs hits. All of it is seeded."""

import random
import re
from typing import NamedTuple
from unittest import mock

import numpy as np

from injections.recall import relevance
from injections.recall.naming import pools_named
from injections.recall.relevance import directions, signals
from injections.recall.relevance.signals import InForce
from injections.selection import pickable
from memories.models import SHARED
from memories.queries.pools import projects
from memories.search import Question, meaning
from memories.search.meaning.texts import Context
from tests.benchmarks.recall.people import CASES
from tests.benchmarks.recall.pools import empty_pool
from tests.support.search_model import encoder

_TOPICS = 48
# How much a fact that a prompt only allows counts as one that it needs.
_ALLOWED = 0.25
# New users have a handful of facts, so each prompt is also asked of a few.
_SMALL_POOLS = (1, 2, 4, 8, 25)
_VARIANT_WEIGHT = 0.25
_QUOTES = 10
_FEW_WORDS = re.compile(r"(?:[A-Za-z]{3,} ){2}[A-Za-z]{3,}|[\u4e00-\u9fff]{4,7}")
_ONE_WORD = re.compile(r"[A-Za-z]{7,}|[\u4e00-\u9fff]{2}$")
# Of the best fact's signals, these also tell whether the message calls for any fact.
_OF_BEST_FACT = (
    "words",
    "shared",
    "has_all_words",
    "has_only_word",
    "project_named",
    "cosine",
    "lead",
    "hinted",
    "association",
    "near_everything",
)


class Case(NamedTuple):
    """One prompt's hits."""

    hits: list
    vectors: dict
    projects: InForce
    # For each hit by its entry's id: 1 if it is needed, a little if allowed.
    worth: dict
    weight: float

    def evidence(self):
        with mock.patch.object(meaning, "fact_vectors", return_value=self.vectors):
            return signals.evidence_from(self.hits, self.projects)


def cases_of(person, basis, scorer):
    """From the real search, in the pool as it is harvested with hints and without."""
    chance, cases = random.Random(len(person["facts"])), []
    for plain in (False, True):
        with empty_pool(basis) as call:
            scorer.harvest(call, person["facts"], plain)
            scorer.wait_for_index(call)
            stored = dict(pickable().with_content().values_list("content", "id"))
            ids = {one["id"]: stored.get(one["content"]) for one in person["facts"]}
            quotes = _quotes(person, _FEW_WORDS, chance) + _quotes(person, _ONE_WORD, chance)
            for prompt in person["prompts"] + quotes:
                cases += _ways_of_asking(prompt, ids, chance)
    return [case for case in cases if case.hits]


def _ways_of_asking(prompt, ids, chance):
    """As it stands; of a small pool; and in a chat that is already under a project."""
    text, every = prompt["prompt"], list(projects())
    worth = {ids[name]: _ALLOWED for name in prompt["allows"]}
    worth |= {ids[name]: 1 for name in prompt["needs"]}
    named = [pool.id for pool in pools_named(text, every).projects]
    in_force = InForce(named, are_named=bool(named))
    yield _case(text, pickable(named), in_force, worth, 1)

    few = chance.sample(list(ids.values()), chance.choice(_SMALL_POOLS))
    if prompt["needs"] and chance.random() < 0.6:
        few[0] = ids[chance.choice(prompt["needs"])]
    yield _case(text, pickable(named).filter(id__in=few), in_force, worth, _VARIANT_WEIGHT)

    own = [pool for pool in every if pool.name == prompt.get("project")]
    if own or chance.random() < 0.3:
        project = chance.choice(own or every)
        in_force = InForce([project.id], are_named=False)
        text = text.replace(project.name, "")
        yield _case(text, pickable([project.id]), in_force, worth, _VARIANT_WEIGHT)


def _quotes(person, shape, chance):
    """People also type a few words of the fact that they are after."""
    quotable = [(fact, shape.findall(fact["content"])) for fact in person["facts"]]
    return [
        {"prompt": chance.choice(quotes), "needs": [fact["id"]], "allows": []}
        for fact, quotes in chance.sample([one for one in quotable if one[1]], _QUOTES)
    ]


def _case(text, facts, in_force, worth, weight):
    hits = Question(relevance.question_in(text)).candidates(facts, relevance.CANDIDATES)[:]
    return Case(hits, meaning.fact_vectors([hit.entry.id for hit in hits]), in_force, worth, weight)


def fit_directions(people):
    prompts = [prompt for person in people for prompt in person["prompts"]]
    labelled = [(relevance.question_in(one["prompt"]), bool(one["needs"])) for one in prompts]
    for line in _lines("messages.tsv"):
        kind, *messages = line.split("\t")
        labelled += [(message, kind == "personal") for message in messages]
    messages = encoder().embed([text for text, _is_personal in labelled])
    usual_message = messages.mean(axis=0)
    inputs = np.column_stack([messages - usual_message, np.ones(len(messages))])
    personal = _logistic(inputs, np.array([label for _text, label in labelled]), penalty=0.1)[:-1]

    facts = [_embedded(fact, hints) for one in people for fact in one["facts"] for hints in (0, 1)]
    groups = [_associations()] * 3 + [pairs for person in people for pairs in _pairs_of(person)]
    asked, needed = (
        np.vstack([_centred([pair[side] for pair in pairs]) for pairs in groups]) for side in (0, 1)
    )
    mapping = np.linalg.solve(asked.T @ asked + 2 * np.eye(asked.shape[1]), asked.T @ needed)
    topics = np.linalg.svd(asked @ mapping, full_matrices=False).Vh[:_TOPICS]
    usual_fact = encoder().embed(facts).mean(axis=0)
    return directions.Directions(usual_message, usual_fact, personal, mapping @ topics.T, topics)


def _lines(name):
    lines = (CASES / "everyday" / name).read_text("utf-8").splitlines()
    return [line for line in lines if not line.startswith("# ")]


def _embedded(fact, with_hints=False):
    pool = SHARED if fact["importance"] == "always" else fact["pool"]
    return Context.of(pool, fact["key"], fact["when"] if with_hints else "").around(fact["content"])


def _associations():
    pairs = []
    for line in _lines("associations.txt"):
        facts, messages = (part.split("; ") for part in line.split(" > "))
        for key, content in (fact.split(": ") for fact in facts):
            pairs += [(message, Context.of("", key, "").around(content)) for message in messages]
    return pairs


def _pairs_of(person):
    """Each fact with its hints, and with the prompts that need it, which count twice."""
    texts = {fact["id"]: _embedded(fact) for fact in person["facts"]}
    hinted = [
        (hint.strip(), texts[fact["id"]])
        for fact in person["facts"]
        for hint in fact["when"].split(",")
    ]
    needed = [
        (relevance.question_in(prompt["prompt"]), texts[name])
        for prompt in person["prompts"]
        for name in prompt["needs"]
    ]
    return [hinted, needed, needed]


def _centred(texts):
    vectors = encoder().embed(texts)
    return vectors - vectors.mean(axis=0)


def measured_along(fitted):
    return mock.patch.object(directions, "fitted_directions", return_value=fitted)


def fit_weights(people, cases, basis):
    """Each person's signals are measured along directions that were fitted on the others.

    Directions know their own people too well, and the weights would trust them too far.
    """
    examples = []
    for name in people:
        others = [person for other, person in people.items() if other != name]
        with measured_along(fit_directions(others) if basis == "meaning" else None):
            examples += [(one, case) for case in cases[name] for one in case.evidence()]
    labelled = [
        (evidence, [case.worth.get(hit.entry.id, 0) for hit in evidence.hits], case.weight)
        for evidence, case in examples
    ]
    fact = _fitted(
        (row, value, weight)
        for evidence, worth, weight in labelled
        if 1 in worth
        for row, value in zip(evidence.facts, worth, strict=True)
    )
    message = _fitted(
        (_message_row(evidence, fact), 1 in worth, weight) for evidence, worth, weight in labelled
    )
    return {"fact": fact, "message": message}


def _message_row(evidence, weights):
    scores = [relevance.score_of(row, weights) for row in evidence.facts]
    wanted = {*evidence.message, *_OF_BEST_FACT, "best_score"}
    row = relevance.message_signals(evidence, scores)
    return {name: value for name, value in row.items() if name in wanted}


def _fitted(examples):
    """Weights for the signals as they are, though the penalty treats them as standardised."""
    rows, labels, weights = zip(*examples, strict=True)
    names = [name for name in rows[0] if name != "bias"]
    inputs = np.array([[row[name] for name in names] for row in rows], float)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    standard = np.column_stack([(inputs - mean) / spread, np.ones(len(inputs))])
    *slopes, bias = _logistic(standard, np.array(labels), np.array(weights), penalty=3)
    slopes /= spread
    fitted = {"bias": bias - slopes @ mean, **dict(zip(names, slopes, strict=True))}
    return {name: round(float(weight), 3) for name, weight in fitted.items()}


def _logistic(inputs, labels, weights=1, *, penalty):
    """By Newton's method. The last input is the constant, which is not penalised."""
    fitted = np.zeros(inputs.shape[1])
    ridge = np.diag([penalty] * (len(fitted) - 1) + [0])
    for _step in range(12):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = (inputs.T * (weights * chances * (1 - chances))) @ inputs + ridge
        slope = inputs.T @ (weights * (chances - labels)) + ridge @ fitted
        fitted -= np.linalg.solve(curvature, slope)
    return fitted
