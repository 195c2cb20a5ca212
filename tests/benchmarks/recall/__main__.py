"""`fit` rewrites recall's weights. `score` tries each person on weights fitted without them."""

# ruff: noqa: E402

import argparse
import json
import os
from collections import Counter
from pathlib import Path
from unittest import mock

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

import numpy as np
from django.test.utils import setup_databases, setup_test_environment

from injections.recall import relevance
from injections.recall.relevance.directions import DIRECTIONS_FILE
from tests.benchmarks.recall import fitting
from tests.benchmarks.recall.people import everyone
from tests.benchmarks.recall.pools import empty_pool, remembered_vectors, scorer
from tests.benchmarks.tables import print_table

BASES = ("meaning", "words")


def fitted_on(people, cases):
    return {basis: fitting.fit_weights(people, cases[basis], basis) for basis in BASES}


def fit(people, cases, _scoring):
    weights = json.dumps(fitted_on(people, cases), indent=2)
    relevance.WEIGHTS_FILE.write_text(f"{weights}\n", "utf-8")
    directions = fitting.fit_directions(people.values())._asdict()
    np.savez(DIRECTIONS_FILE, **{name: one.astype(np.float16) for name, one in directions.items()})


def score(people, cases, scoring):
    counts = {(basis, plain): {} for basis in BASES for plain in (False, True)}
    for name, person in people.items():
        others = {other: people[other] for other in people if other != name}
        weights = fitted_on(others, cases)
        with (
            mock.patch.object(relevance, "fitted_weights", return_value=weights),
            fitting.measured_along(fitting.fit_directions(others.values())),
        ):
            for basis, plain in counts:
                with empty_pool(basis) as call:
                    counts[basis, plain][name] = scoring.count(call, person, plain=plain)
    rows = [
        [basis, "plain" if plain else "hints", name, *scoring.figures(count).values()]
        for (basis, plain), each in counts.items()
        for name, count in {**each, "all": sum(each.values(), Counter())}.items()
    ]
    print_table(["By", "Tags", "Held out", *scoring.figures(Counter())], rows)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.recall", description=__doc__)
    parser.add_argument("task", choices=["fit", "score"])
    parser.add_argument("data", type=Path, help="holds score.py, and more people as JSON")
    options = parser.parse_args()
    setup_test_environment()
    setup_databases(verbosity=0, interactive=False)
    people, scoring = everyone(options.data), scorer(options.data)
    with remembered_vectors():
        cases = {
            basis: {name: fitting.cases_of(one, basis, scoring) for name, one in people.items()}
            for basis in BASES
        }
        {"fit": fit, "score": score}[options.task](people, cases, scoring)


if __name__ == "__main__":
    main()
