"""Print the tables of docs/performance.md."""

import argparse
import os
import platform
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import large, peer, quality, speed
from tests.benchmarks.bench import LARGE, Bench


def module(name):
    """A benchmark that is also a command of its own. It makes its own SQLite installations."""

    def run(bench):
        command = [sys.executable, "-m", f"tests.benchmarks.{name}", bench.pool_file(LARGE)]
        subprocess.run(command, check=True)

    return run


SECTIONS = {
    "quality": quality.run,
    "speed": speed.run,
    "large": large.run,
    "tenfold": speed.run_tenfold,
    "peer": peer.run,
}
SQLITE_SECTIONS = {
    name: module(name)
    for name in ("dsh", "decoding", "duplicates", "importing", "admin", "extension", "sidebar")
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    every = SECTIONS | SQLITE_SECTIONS
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(every)} (default: all)")
    parser.add_argument("--data", type=Path, required=True, help="holds bench/ and retrieval/")
    parser.add_argument("--database-url", help="a PostgreSQL server to make scratch databases on")
    options = parser.parse_args()
    available = SECTIONS if options.database_url else every
    if unknown := [name for name in options.sections if name not in available]:
        parser.error(f"choose from {', '.join(available)}, not {', '.join(unknown)}")
    if not all((options.data / name).is_dir() for name in ("bench", "retrieval")):
        parser.error(f"{options.data} does not hold bench/ and retrieval/")

    database = "PostgreSQL" if options.database_url else f"SQLite {sqlite3.sqlite_version}"
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}, {database}\n")
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options.data.resolve(), Path(scratch), options.database_url)
        for name in options.sections or available:
            print(f"## {name}\n", flush=True)
            try:
                available[name](bench)
            except subprocess.CalledProcessError:
                # Such as for want of a tool, which the other sections may not need.
                failed.append(name)
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
