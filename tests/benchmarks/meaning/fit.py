"""Fits the judges of nonsense, privacy and replacement, and writes their weights.

    python -m tests.benchmarks.meaning.fit [FOLDER_OF_PEOPLE ...]

It fits on the examples beside it and the people of tests/cases/people, and reports each of those
people by a fit without them. People in the folders are only reported, never fitted on.
"""

import json
import os
import random
import string
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
import numpy as np

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from memories.search.meaning import judges  # noqa: E402
from memories.search.meaning.texts import Context  # noqa: E402
from tests.benchmarks.recall.people import everyone  # noqa: E402
from tests.support.search_model import encoder  # noqa: E402

HERE = Path(__file__).parent
_START = datetime(2026, 1, 1, tzinfo=UTC)
_ONSETS = [*"bdfgjkmnpvwz", "bl", "fl", "gr", "sn", "qu", "zh", "thr"]
# GB 2312 lists the commonest first.
_COMMON_CHARACTERS = b"".join(
    bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)
).decode("gb2312")


def privacy_examples(file="privacy.txt"):
    facts = []
    for line in _lines(file):
        if line.startswith(("+ ", "- ")):
            sensitive, pool = line[0] == "+", line[2:]
        elif line:
            key, content, when = [*line.split(" | "), ""][:3]
            facts.append(_fact(pool, key, content, when=when, sensitive=sensitive))
    return facts


def replacement_examples():
    """One pool, in which the last fact of each group comes after all the others."""
    facts = []
    for group in "\n".join(_lines("replacements.txt")).strip().split("\n\n"):
        *earlier, last = group.splitlines()
        for line in earlier:
            replaced = {"replacedBy": last} if line.startswith("> ") else {}
            facts.append(_fact(*line.removeprefix("> ").split(" | "), id=line, day=0, **replaced))
        facts.append(_fact(*last.split(" | "), id=last, day=1))
    return facts


def term_examples():
    """Three times over, since they stand for far more words than the people's hints do."""
    return 3 * [{"prompt": term} for line in _lines("terms.txt") for term in line.split(", ")]


def _lines(name):
    return [line for line in (HERE / name).read_text("utf-8").splitlines() if line[:1] != "#"]


def _fact(pool, key, content, **others):
    usual = {"source": "chat", "when": "", "replacedBy": None}
    return usual | {"pool": pool, "key": key, "content": content} | others


def vectors_of(facts, *, pool=True, key=True, hints=True):
    texts = [
        Context.of(one["pool"] * pool, one["key"] * key, one["when"] * hints).around(one["content"])
        for one in facts
    ]
    return encoder().embed(texts)


def nonsense_rows(person):
    """The person's prompts and hints with as much gibberish, and all else that they wrote."""
    hints = {hint.strip() for fact in person["facts"] for hint in fact["when"].split(",")}
    real = sorted(hints - {""}) + [one["prompt"] for one in person["prompts"]]
    dice = random.Random(real[0])
    gibberish = [_gibberish(dice) for _one in real]
    noted = {fact[part] for fact in person["facts"] for part in ("content", "key", "pool")}
    texts = [*gibberish, *real, *(text.replace("_", " ") for text in sorted(noted))]
    rows = map(judges.question_features, encoder().embed(texts), map(encoder().spelling, texts))
    return np.array([*rows]), np.arange(len(texts)) < len(gibberish)


def _gibberish(dice):
    def some(parts, least, most):
        return "".join(dice.choices(parts, k=dice.randint(least, most)))

    syllables = [a + b + c for a in _ONSETS for b in "aeiouy" for c in ("", "rp", "b", "x", "zz")]
    row = dice.choice(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    word = dice.choice(
        [
            lambda: some(string.ascii_lowercase, 3, 10),
            lambda: some(syllables, 1, 3),
            lambda: row[dice.randrange(3) : dice.randint(6, 10)],
            lambda: some(string.ascii_letters + string.digits * 3, 5, 12),
            lambda: some(string.ascii_lowercase + "!?.#啊哈嗯", 1, 2) * dice.randint(3, 6),
            lambda: some([chr(code) for code in range(0x4E00, 0x9FA6)], 2, 6),
            lambda: some(_COMMON_CHARACTERS, 4, 8),
            lambda: some("的一是了我不在有这个上们来到时就那要也啊吧呢么之与及", 5, 9),
        ]
    )
    return dice.choice("  _-").join(word() for _word in range(dice.randint(1, 3)))


def privacy_rows(person):
    """Each fact as a tag with hints, as a plain tag, and as typed with no name into `shared`."""
    return _in_three_forms(person["facts"], typed={"pool": False, "key": False, "hints": False})


def _in_three_forms(facts, *, typed):
    forms = [{}, {"hints": False}, typed]
    vectors = np.concatenate([vectors_of(facts, **form) for form in forms])
    return vectors, np.array([fact["sensitive"] for fact in facts] * len(forms))


def workspace_rows(person):
    """The same as if a workspace had noted them all, so that a chat's title gives nothing away."""
    projects = sorted({fact["pool"] for fact in privacy_examples("workspaces.txt")})
    dice = random.Random(0)
    notes = [
        one
        if one["source"] == "workspace" or one["pool"] in projects
        else one | {"pool": dice.choice(projects)}
        for one in person["facts"]
    ]
    return _in_three_forms(notes, typed={"key": False, "hints": False})


def pair_rows(person):
    """Each pair that the index would weigh, with hints and without."""
    facts = person["facts"]
    known = [
        judges.Fact(
            one["pool"],
            one["source"] == "workspace",
            one["key"],
            one["content"],
            _START + timedelta(one["day"]),
        )
        for one in facts
    ]
    rows, labels = [], []
    for vectors in (vectors_of(facts), vectors_of(facts, hints=False)):
        for new, cosines in enumerate(vectors @ vectors.T):
            nearest = [old for old in np.argsort(-cosines) if old != new][: judges.NEIGHBOURS]
            pairs = judges.pair_features(known[new], [(known[n], cosines[n]) for n in nearest])
            rows += pairs.values()
            labels += (facts[nearest[place]]["replacedBy"] == facts[new]["id"] for place in pairs)
    return np.array(rows, float), np.array(labels)


def fitted(sets, penalty):
    """Logistic regression by Newton's method. The last weight is the bias."""
    rows, labels = (np.concatenate(part) for part in zip(*sets, strict=True))
    rows = _with_bias(rows)
    weights = np.zeros(rows.shape[1])
    ridge = np.diag([penalty] * (len(weights) - 1) + [0])
    for _step in range(15):
        likely = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (likely - labels) + ridge @ weights
        weights -= np.linalg.solve((rows.T * likely * (1 - likely)) @ rows + ridge, slope)
    return weights


def _with_bias(rows):
    return np.c_[rows, np.ones(len(rows))]


def fit_and_report(title, rows_of, examples, people, *, penalty, threshold):
    own = {name: rows_of(person) for name, person in everyone().items()}
    own["examples"] = rows_of(examples)
    print(title)
    for name, person in people.items():
        rows, labels = own[name] if name in own else rows_of(person)
        weights = fitted([data for other, data in own.items() if other != name], penalty)
        called = _with_bias(rows) @ weights >= np.log(threshold / (1 - threshold))
        print(
            f"  {name:12} right {sum(called & labels)} of {sum(labels)},"
            f" wrong {sum(called & ~labels)} of {sum(~labels)}"
        )
    return fitted(own.values(), penalty).round(3).tolist()


def main():
    people = everyone(*map(Path, sys.argv[1:]))
    weights = {
        "nonsense": fit_and_report(
            "Gibberish among questions",
            nonsense_rows,
            {"facts": privacy_examples(), "prompts": term_examples()},
            people,
            penalty=0.02,
            threshold=0.5,
        ),
        "sensitive": fit_and_report(
            "Sensitive facts, each in three forms",
            privacy_rows,
            {"facts": privacy_examples()},
            people,
            penalty=0.25,
            threshold=judges.SENSITIVE,
        ),
        "personal": fit_and_report(
            "Sensitive facts as a workspace's notes, each in three forms",
            workspace_rows,
            {"facts": privacy_examples() + 2 * privacy_examples("workspaces.txt")},
            people,
            penalty=0.25,
            threshold=judges.PERSONAL,
        ),
        "replaces": fit_and_report(
            "Replacements among near pairs, each in two forms",
            pair_rows,
            {"facts": replacement_examples()},
            people,
            penalty=0.002,
            threshold=judges.REPLACES,
        ),
    }
    judges.WEIGHTS_FILE.write_text(json.dumps(weights) + "\n", "utf-8")


if __name__ == "__main__":
    main()
