"""What the sections share: the data, the pools made from it, and fresh installations."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.installation import Installation
from tests.support.postgres import new_database


class Size(NamedTuple):
    facts: int
    artifacts: int

    def __str__(self):
        return f"{self.facts:,} + {self.artifacts:,}"


SMALL, MEDIUM, LARGE = Size(300, 10), Size(3_000, 100), Size(30_000, 1_000)
TENFOLD = Size(300_000, 10_000)


class Bench:
    def __init__(self, data, scratch, database_url):
        self.data, self.scratch, self.database_url = data, scratch, database_url

    def lines(self, collection, part):
        path = self.data / "retrieval" / collection / f"{part}.jsonl"
        return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]

    def pool_file(self, size, seed=1):
        path = self.scratch / f"{size.facts}-{size.artifacts}-{seed}" / "memory.json"
        if not path.exists():
            path.parent.mkdir()
            maker = self.data / "bench" / "make_pool.py"
            subprocess.run([sys.executable, maker, *map(str, size), path, str(seed)], check=True)
        return path

    def entries(self, size, seed=1):
        pool = json.loads(self.pool_file(size, seed).read_text("utf-8"))
        chats = (chat["memories"] for chat in pool["session_pools"].values())
        return [entry for group in (pool["shared_pool"], *chats) for entry in group]

    def baseline(self, size):
        """Median milliseconds of a `read` and a `write` of the pool as one JSON file."""
        runs = max(5, min(101, 150_000 // size.facts))
        command = ["node", self.data / "bench" / "baseline.mjs", self.pool_file(size), str(runs)]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    @contextmanager
    def installation(self):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=self.scratch)))
            database = {}
            if self.database_url:
                os.environ["ECOLINK_TEST_POSTGRES_URL"] = self.database_url
                database["ECOLINK_DATABASE_URL"] = stack.enter_context(new_database())
            ecolink = stack.enter_context(Installation(folder))
            ecolink.env |= database
            ecolink.run("list")
            yield ecolink
