"""The real service, killed, crowded and starved. ECOLINK_TEST_KILLS sets the number of kills."""

import itertools
import os
import random
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from tests.support.mcp_client import connect as connect_mcp
from tests.support.waiting import eventually

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Limits are set with prlimit")


def stored_texts(ecolink):
    with closing(sqlite3.connect(ecolink.database)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return sorted(text for (text,) in database.execute("SELECT content FROM memories_version"))


def limit(service, name, size):
    import resource

    resource.prlimit(service.process.pid, getattr(resource, name), (size, resource.RLIM_INFINITY))


class Writer:
    """Writes in turn an artifact and a fact. What a kill interrupts, it sends again."""

    def __init__(self, name):
        self.name, self.acknowledged = name, []

    def write(self, api):
        label = f"{self.name}-{len(self.acknowledged)}"
        text = f"{label} 正文\r\n" * 200
        if len(self.acknowledged) % 2:
            reply = api.post("/entries", json={"content": text})
        else:
            reply = api.post(
                "/artifacts", json={"name": label, "content": text, "requestId": label}
            )
        assert reply.is_success, reply.text
        self.acknowledged.append(text)

    def write_until_killed(self, api):
        with pytest.raises(httpx2.TransportError):  # noqa: PT012
            for _ in range(100_000):
                self.write(api)


def test_kills_lose_no_acknowledged_write_and_duplicate_no_retry(ecolink):
    kills, dice = int(os.environ.get("ECOLINK_TEST_KILLS", "5")), random.Random(7)
    writers = [Writer(f"writer{number}") for number in range(4)]

    def written():
        return [text for writer in writers for text in writer.acknowledged]

    for _ in range(kills):
        service, goal = ecolink.serve(), len(written()) + dice.randrange(5, 40)
        with ThreadPoolExecutor(len(writers)) as threads:
            running = [threads.submit(one.write_until_killed, service.api) for one in writers]
            try:
                eventually(lambda goal=goal: len(written()) >= goal)
            finally:
                service.process.kill()
            for writer in running:
                writer.result()
    survivor = ecolink.serve()
    for writer in writers:
        writer.write(survivor.api)

    assert stored_texts(ecolink) == sorted(written())
    print(f"{kills} kills, {len(written())} acknowledged writes")


def test_32_clients_beside_the_command_line_and_mcp_lose_no_update(ecolink):
    service, clients, rounds = ecolink.serve(), 32, 5
    counter = service.api.post("/entries", json={"content": "0"}).json()["ref"]

    def add_one():
        page = service.api.get(f"/entries/{counter}/content").json()
        change = {"version": page["version"], "content": str(int(page["content"]) + 1)}
        reply = service.api.patch(f"/entries/{counter}", json=change)
        assert reply.status_code in {200, 409}, reply.text
        return reply.is_success

    def over_http(number):
        writer = Writer(f"client{number}")
        for _ in range(rounds):
            writer.write(service.api)
            service.api.get("/entries", params={"query": writer.name}).raise_for_status()
            eventually(add_one, seconds=300)
        return writer.acknowledged

    def from_the_command_line():
        texts = [f"command {number}" for number in range(rounds)]
        for text in texts:
            ecolink.run("save", text, stdin=text.encode())
        return texts

    def over_mcp(agent):
        texts = [f"Agent's fact number {number}" for number in range(rounds * 10)]
        assert all(agent.call("remember", content=text)["stored"] for text in texts)
        return texts

    with connect_mcp(ecolink) as agent, ThreadPoolExecutor(clients + 2) as threads:
        jobs = [threads.submit(from_the_command_line), threads.submit(over_mcp, agent)]
        jobs += [threads.submit(over_http, number) for number in range(clients)]
        written = [text for job in jobs for text in job.result()]

    counted = [str(number) for number in range(clients * rounds + 1)]
    assert stored_texts(ecolink) == sorted(written + counted)
    assert service.log() == ""


@linux_only
def test_a_full_disk_is_named_and_the_service_recovers(ecolink):
    service = ecolink.serve()
    service.api.post("/entries", json={"content": "Before the disk filled"})
    large = {"name": "Large", "content": "字" * 400_000, "requestId": "large"}

    limit(service, "RLIMIT_FSIZE", 1_000_000)
    refused = service.api.post("/artifacts", json=large)

    assert (refused.status_code, refused.json()["error"]["code"]) == (507, "disk_full")
    assert service.api.get("/entries", params={"query": "filled"}).json()["total"] == 1

    limit(service, "RLIMIT_FSIZE", -1)
    assert service.api.post("/artifacts", json=large).json()["duplicate"] is False
    assert stored_texts(ecolink) == ["Before the disk filled", large["content"]]


@linux_only
def test_outsized_input_is_refused_under_a_memory_cap(ecolink):
    service = ecolink.serve()
    limit(service, "RLIMIT_DATA", 400 * 2**20)
    bodies = {
        "nested": lambda: b'{"content":' + b"[" * 15_000_000,
        "crowded": lambda: b'{"content":[' + b"{}," * 5_000_000 + b"{}]}",
        "long text": lambda: b'{"content":"' + b"x" * 15_000_000 + b'"}',
        "endless": lambda: itertools.repeat(b" " * 2**20, 500),
    }

    statuses = {
        name: service.api.post("/entries", content=body()).status_code
        for name, body in bodies.items()
    }

    assert statuses == {"nested": 400, "crowded": 400, "long text": 413, "endless": 413}
    assert service.api.post("/entries", json={"content": "Still here"}).status_code == 201
