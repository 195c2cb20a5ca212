"""The plugin's route lends its token to the panel's calls and to nothing else."""

from itertools import dropwhile

import httpx2
import pytest


@pytest.fixture
def call(host):
    def send(name, values, conversation="any"):
        query = {"name": name, "conversation": conversation}
        return host.http.post("api/ecolink/call", params=query, json=values)

    return send


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("", {}),
        ("constructor", {}),
        ("/bridge/command", {"name": "ecolink-push", "input": "Smuggled"}),
        ("artifacts", {"name": "Smuggled", "content": "Text", "requestId": "1"}),
        ("read", {}),
        ("read", {"ref": ".."}),
        ("read", {"ref": "../status"}),
        ("change", {"ref": {"toString": 1}}),
        ("accept", {"id": "../../bridge/command?"}),
        ("search", None),
        ("search", "query"),
    ],
)
def test_other_calls_are_refused(call, name, values):
    reply = call(name, values)
    assert (reply.status_code, reply.json()) == (400, {"error": {"code": "not_forwarded"}})


@pytest.mark.parametrize("conversation", ["", "..", "one/snapshots"])
def test_a_conversations_id_cannot_change_the_path(call, conversation):
    assert call("state", {}, conversation).json()["error"]["code"] == "not_forwarded"


def test_values_stay_values_and_unlisted_ones_are_dropped(call, pool):
    pool.fact("Drinks tea", "drink")
    pool.fact("Asks odd questions", "what?limit=1#")
    assert call("search", {"key": "drink"}).json()["total"] == 2
    assert call("read", {"ref": "what?limit=1#"}).json()["content"] == "Asks odd questions"


def test_a_click_for_a_conversation_that_dsh_does_not_hold_is_not_confirmed(call, pool):
    row = pool.fact("Drinks tea")
    reply = call("inject", {"ref": row["ref"], "version": row["version"]}, "unknown")
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "not_saved")


def test_only_the_panels_own_files_are_served(host):
    assert host.http.get("api/ecolink/panel/panel.js").status_code == 200
    for path in ("installation.json", "panel/..%2F..%2Finstallation.json", "panel/replies.d.ts"):
        assert host.http.get(f"api/ecolink/{path}").status_code == 404


def test_a_browser_that_dsh_has_not_signed_in_gets_nothing(host):
    with httpx2.Client(base_url=host.http.base_url, trust_env=False) as stranger:
        assert stranger.post("api/ecolink/call?name=search", json={}).status_code == 401
        assert stranger.get("api/ecolink/events").status_code == 401


def test_events_carry_only_a_topic_and_none_of_another_conversation(host, pool):
    entry, snapshot = 'data: {"topic":"entry"}', 'data: {"topic":"snapshot"}'
    row = pool.fact("Drinks tea")
    with host.http.stream("GET", "api/ecolink/events", params={"conversation": "mine"}) as stream:
        events = filter(None, stream.iter_lines())
        assert next(events) == "data: {}"
        pool.click("theirs", row)
        pool.click("mine", row)
        pool.change(row, content="Drinks coffee")
        # Writes from just before the stream began may still be announced.
        events = dropwhile(lambda event: event == entry, events)
        assert [next(events), next(events)] == [snapshot, entry]
