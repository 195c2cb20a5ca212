"""Invented people: their facts as a model would note them, and prompts that each open a chat.

A `.json` file holds one in full. A `.txt` file is the short form of tests/cases/people:

    chat TITLE, or workspace NAME         where the facts below it were noted
    [ID=]KEY FLAGS | TEXT | HINTS         a fact
    prompts                               then, one a line: PROMPT | NEEDED IDS | ALLOWED IDS

The flags are `always`, `private` (the tag says so), `sensitive` (it truly is, and the tag says so),
`general` (any prompt allows it) and `>ID` (that later fact replaces it). A prompt also allows the
other current facts of any chat or workspace that it needs one from, `always` facts aside.
"""

import json
from pathlib import Path

CASES = Path(__file__).parents[2] / "cases" / "people"
_DAYS = 180


def everyone(*folders):
    """By name: the project's own people, and those in `folders`."""
    paths = [*CASES.glob("*.txt"), *(path for one in folders for path in one.glob("*.json"))]
    return {path.stem: load(path) for path in sorted(paths)}


def load(path):
    text = path.read_text("utf-8")
    if path.suffix == ".json":
        return json.loads(text)
    lines = [line for line in text.splitlines() if line and not line.startswith("# ")]
    end = lines.index("prompts")
    facts = list(_facts(lines[:end]))
    for place, fact in enumerate(facts):
        fact["day"] = place * _DAYS // len(facts)
    by_id = {fact["id"]: fact for fact in facts}
    return {"facts": facts, "prompts": [_prompt(line, by_id) for line in lines[end + 1 :]]}


def _facts(lines):
    for line in lines:
        if "|" not in line:
            source, pool = line.split(" ", 1)
            continue
        head, content, hints = (part.strip() for part in line.split("|"))
        name, *flags = head.split()
        yield {
            "id": name.partition("=")[0],
            "key": name.rpartition("=")[2],
            "source": source,
            "pool": pool,
            "content": content,
            "when": hints,
            "importance": "always" if "always" in flags else "context",
            "sensitive": "sensitive" in flags,
            "private": "sensitive" in flags or "private" in flags,
            "general": "general" in flags,
            "replacedBy": next((flag[1:] for flag in flags if flag.startswith(">")), None),
        }


def _prompt(line, facts):
    prompt, needs, allows = (part.strip() for part in line.split("|"))
    needed = [facts[name] for name in needs.split()]
    pools = {fact["pool"] for fact in needed if fact["importance"] != "always"}
    beside = [
        fact["id"]
        for fact in facts.values()
        if fact["general"]
        or (fact["pool"] in pools and fact["importance"] != "always" and not fact["replacedBy"])
    ]
    return {
        "prompt": prompt,
        "kind": "needy" if needed else "idle",
        "needs": needs.split(),
        "allows": [*(facts[name]["id"] for name in allows.split()), *beside],
        "project": next((one["pool"] for one in needed if one["source"] == "workspace"), None),
    }
