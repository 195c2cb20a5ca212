"""How an import's cost grows when every chat uses the same keys, and how long it holds the lock.

python -m tests.benchmarks.importing [--chats 300] [MEMORY_JSON...]
"""

import argparse
import json
import os
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection

from tests.benchmarks.tables import print_table
from tests.support.tags import tag


def write_export(path, count):
    """Each chat has a `next_steps` of its own, and adds a `hobby` to the shared pool."""

    def chat(number):
        text = tag("next_steps", f"Finish part {number}") + tag("hobby", f"Game {number}", "always")
        answer = {
            "id": 2,
            "role": "ASSISTANT",
            "status": "FINISHED",
            "inserted_at": 1_780_000_000 + number,
            "fragments": [{"type": "RESPONSE", "content": "An answer. " * 200 + text}],
        }
        return {"id": f"chat-{number}", "title": f"Chat {number}", "messages": [answer]}

    path.write_text(json.dumps([chat(number) for number in range(count)]), "utf-8")
    return path


def measure(path):
    """Seconds of CPU in all, and the most of them for which another writer would have waited."""
    from ecolink_site.transfer.files import files_at
    from ecolink_site.transfer.importing import import_files

    call_command("flush", interactive=False)
    unlocked = [time.process_time()]

    def note(*_progress):
        if not connection.in_atomic_block:
            unlocked.append(time.process_time())

    import_files(files_at(path), progress=note)
    note()
    return unlocked[-1] - unlocked[0], max(end - start for start, end in pairwise(unlocked[1:]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pools", nargs="*", type=Path, help="dsh-ecolink memory.json files")
    parser.add_argument("--chats", type=int, default=300, help="size of the smaller export")
    options = parser.parse_args()

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from ecolink_site.transfer.importing import collect_garbage_rarely

    call_command("migrate", verbosity=0)
    collect_garbage_rarely()
    with tempfile.TemporaryDirectory() as folder:
        sizes = (options.chats, 10 * options.chats)
        exports = [write_export(Path(folder, f"{size} chats.json"), size) for size in sizes]
        results = {path.stem: measure(path) for path in [*exports, *options.pools]}
    print_table(
        ["Source", "CPU", "Longest hold of the lock"],
        ((name, f"{whole:.1f} s", f"{locked:.1f} s") for name, (whole, locked) in results.items()),
    )
    few, many = (results[path.stem][0] for path in exports)
    print(f"Ten times the chats cost {many / few:.1f} times as much.")


if __name__ == "__main__":
    main()
