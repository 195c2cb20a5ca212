"""Time the work behind the browser extension.

python -m tests.benchmarks.decoding [MEMORY_JSON]

Growth is the processor time for four times the input, as a multiple: linear is 4, quadratic 16.
With a pool, captures and recall are also timed through a real service that holds it.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import django

from tests.artifacts.samples import ending, events, history, message, opening, stream
from tests.benchmarks.tables import print_table
from tests.support.installation import Installation
from tests.support.tags import tag

MAX_GROWTH = 8
UNITS = 10_000
TOKENS = 8_000
PARAGRAPH = "## 部署 steps\n\n1. Run `make` with **care**[citation:1]，再检查 $x^2$ 的日志。\n\n"
SHOWN = "部署 steps\nRun make with care1，再检查 x^2 的日志。\n"
REPEATS = TOKENS * 3 // len(PARAGRAPH)
ANSWER = PARAGRAPH * REPEATS + tag("tool", "Builds with make")
OPENER, CLOSER = "<DSM:memory_write>", "</DSM:memory_write>"
# Each is repeated, between the start and the end of a tag.
HOSTILE = [
    OPENER,
    OPENER + "a" + CLOSER,
    '<DSM:memory_write key="',
    "&lt;DSM:memory_write a=&quot;",
]
HOSTILE += ["`", "` ``", "```\n", "> ", "- ", "\n", " ", ", ", "[", "](", "![", "$", "$a$ ", "\\("]
HOSTILE += ["*", "[citation:1]1", "&", "a", "sk-", "://a", "password for ", "密码是", "<https://"]


def hostile_work():
    """By name, a function that makes an input of n units, and one that consumes it."""
    from artifacts.deepseek import Answer, answers_showing, decode_history, decode_stream
    from injections.recall.block import OPEN, without_own_blocks
    from memories.harvest.credentials import looks_like_credential
    from memories.harvest.tags import parse_tags

    def match(text):
        return answers_showing(text + "!", [Answer(1, received=text)])

    fragment = {"p": "response/fragments", "v": [{"type": "RESPONSE", "content": "a"}]}
    yield "stream: pieces", lambda n: stream("abcdefghij" * 4 * n, piece=40), decode_stream
    yield "stream: fragments", lambda n: opening() + events(fragment) * n + ending(), decode_stream
    yield "stream: one event", lambda n: "data: [\n" * n + "\n", decode_stream
    yield (
        "history: one branch",
        lambda n: history(*(message(m + 1, m, "a") for m in range(n))),
        decode_history,
    )
    yield "prompt: openers", lambda n: f"{OPEN}\n" * n, without_own_blocks
    readers = {
        "tags": parse_tags,
        "credentials": lambda text: looks_like_credential("password", text),
        "matching": match,
    }
    for name, read in readers.items():
        for unit in HOSTILE:
            yield f"{name}: {unit!r}", lambda n, unit=unit: f"{OPENER}x\n{unit * n}x{CLOSER}", read


def processor_ms(work, argument, runs=3):
    times = []
    for _ in range(runs):
        start = time.process_time()
        work(argument)
        times.append((time.process_time() - start) * 1000)
    return min(times)


def measure_growth():
    """By input, the growth and the milliseconds at the larger size."""
    results = {}
    for name, make, work in hostile_work():
        small, large = (processor_ms(work, make(units)) for units in (UNITS // 4, UNITS))
        # Below this, the clock's noise decides the ratio.
        results[name] = large / max(small, 0.5), large
    return results


def measure_decoding():
    from artifacts.deepseek import answers_showing, decode_stream
    from memories.harvest.tags import parse_tags

    def capture(raw):
        (answer,) = answers_showing(SHOWN * REPEATS, decode_stream(raw).answers)
        assert parse_tags(answer.text)

    raw = stream(ANSWER)
    return {
        "decode": processor_ms(decode_stream, raw, runs=9),
        "decode, match and parse": processor_ms(capture, raw, runs=9),
    }


def measure_service(pool):
    """Median milliseconds for each call, as the extension sees them."""
    facts = json.loads(pool.read_text(encoding="utf-8"))["shared_pool"]
    prompts = [fact["content"][:30] for fact in facts[:: max(1, len(facts) // 40)]]
    raw = stream(ANSWER)
    calls = {
        "recall, first message": ("/recall", lambda prompt: {"prompt": prompt}),
        "recall, later": ("/recall", lambda prompt: {"prompt": prompt, "parentMessageId": 2}),
        "recall, with #": ("/recall", lambda prompt: {"prompt": f"#shared {prompt}"}),
        "capture": ("/captures", lambda _prompt: {"kind": "stream", "raw": raw}),
    }
    results = {}
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as ecolink:
        ecolink.run("import", str(pool))
        client = ecolink.serve().api
        for name, (path, body) in calls.items():
            times = []
            for number, prompt in enumerate(prompts):
                start = time.perf_counter()
                reply = client.post(path, json={"conversation": f"chat {number}", **body(prompt)})
                times.append((time.perf_counter() - start) * 1000)
                reply.raise_for_status()
            results[name] = statistics.median(times)
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", nargs="?", type=Path, help="a dsh-ecolink memory.json")
    pool = parser.parse_args().pool
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    times = measure_decoding() | (measure_service(pool) if pool else {})
    print_table(["Work", "ms"], [[name, f"{ms:.1f}"] for name, ms in times.items()])
    worst = sorted(measure_growth().items(), key=lambda item: item[1], reverse=True)
    rows = [[name, f"{ms:.1f}", f"{growth:.1f}"] for name, (growth, ms) in worst[:5]]
    print_table(["Hostile input", "ms", "Growth"], rows)
    sys.exit(worst[0][1][0] > MAX_GROWTH)


if __name__ == "__main__":
    main()
