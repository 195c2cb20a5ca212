"""The official MCP memory server, beside Ecolink, on the same pools and calls.

It is spoken to over its standard input, and Ecolink over HTTP. It does not fsync its writes.
"""

import json
import os
import shutil
import subprocess
import time
from statistics import median

from tests.benchmarks import speed
from tests.benchmarks.bench import LARGE, MEDIUM, SMALL
from tests.benchmarks.calls import WARM_UP, Workload
from tests.benchmarks.tables import ms, print_table

PACKAGE, RELEASE = "@modelcontextprotocol/server-memory", "2026.8.31"
SAMPLES = 30
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def install(folder):
    command = [shutil.which("npm"), "install", "--silent", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*command, f"{PACKAGE}@{RELEASE}"], check=True)
    return folder / "node_modules" / PACKAGE / "dist" / "index.js"


def entity(name, text):
    return {"name": name, "entityType": "memory", "observations": [text]}


def send(server, method, params, **identity):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **identity}
    server.stdin.write(json.dumps(message).encode() + b"\n")
    server.stdin.flush()


def request_ms(server, method, params):
    start = time.perf_counter()
    send(server, method, params, id=1)
    line = server.stdout.readline()
    elapsed = (time.perf_counter() - start) * 1000
    assert not json.loads(line)["result"].get("isError"), line
    return elapsed


def tool_ms(server, name, calls):
    calls = calls[: WARM_UP + SAMPLES]
    times = [request_ms(server, "tools/call", {"name": name, "arguments": one}) for one in calls]
    return median(times[WARM_UP:])


def measure(bench, script, size, workload):
    graph = bench.scratch / "graph.jsonl"
    entities = (entity(one["key"], one["content"]) for one in bench.entries(size))
    lines = (json.dumps({"type": "entity", **one}, ensure_ascii=False) for one in entities)
    graph.write_text("\n".join(lines), "utf-8")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    env = os.environ | {"MEMORY_FILE_PATH": str(graph)}
    with subprocess.Popen(["node", script], env=env, **pipes) as server:
        request_ms(server, "initialize", HELLO)
        send(server, "notifications/initialized", {})
        facts = [entity(f"new_{n}", fact) for n, fact in enumerate(workload.facts)]
        return (
            tool_ms(server, "search_nodes", [{"query": one} for one in workload.keywords]),
            tool_ms(server, "create_entities", [{"entities": [one]} for one in facts]),
        )


def run(bench):
    script, workload = install(bench.scratch / "peer"), Workload(bench)

    def rows():
        for size in (SMALL, MEDIUM, LARGE):
            own, _matches = speed.measure(bench, size, workload)
            search, write = measure(bench, script, size, workload)
            yield [size, *map(ms, (own["Search a keyword"], search, own["Write a fact"], write))]

    header = ["Search: Ecolink", "Search: MCP server", "Write: Ecolink", "Write: MCP server"]
    print_table(["Facts + artifacts", *header], rows())
