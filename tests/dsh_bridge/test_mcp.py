"""The SDK's own client against the real `ecolink mcp`."""

import json
import subprocess

import pytest
from mcp import MCPError

from tests.support.installation import Installation
from tests.support.mcp_client import connect, launch
from tests.support.search_model import environment, wait_for_state

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installation(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("mcp")) as installation:
        yield installation


@pytest.fixture(scope="module")
def agent(installation):
    """Starts with no data folder and no service."""
    with connect(installation) as agent:
        yield agent


def test_it_offers_four_tools(agent):
    tools = agent.portal.call(agent.client.list_tools).tools
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
        "list": True,
        "read": True,
        "remember": False,
        "save": False,
    }
    schemas = {tool.name: tool.input_schema for tool in tools}
    assert schemas["save"]["required"] == ["name", "content"]
    assert "since" in schemas["list"]["properties"]
    assert schemas["read"]["properties"]["query"]["description"]
    with pytest.raises(MCPError, match="list, read, remember, save"):
        agent.call("erase")


def test_a_fact_is_remembered_corrected_found_and_read(agent, installation):
    texts = ["住在北京", "住在杭州 🏡\r\n", "住在杭州 🏡\r\n"]
    writes = [agent.call("remember", key="city", content=text, pool=None) for text in texts]
    assert [(write["stored"], write["status"]) for write in writes] == [
        (True, "added"),
        (True, "updated"),
        (True, "unchanged"),
    ]
    (row,) = agent.call("list", query="杭州")["items"]
    assert (row["ref"], row["key"]) == (writes[0]["ref"], "shared/city")
    assert agent.call("read", ref=row["ref"])["content"] == texts[-1]
    assert installation.run("read", "city", "--number", 1).stdout == texts[0]


def test_a_long_text_saved_meanwhile_is_read_exactly_in_pages(agent, installation):
    text = "# 方案\r\n" + "一行文字 and words\n" * 600
    installation.run("save", "部署 plan", stdin=text.encode())
    pages = [agent.call("read", key="部署 plan", limit=9999)]
    while offset := pages[-1]["nextOffset"]:
        pages.append(
            agent.call("read", key="部署 plan", offset=offset, version=pages[0]["version"])
        )
    assert "".join(page["content"] for page in pages) == text
    assert len(pages[0]["content"]) == 4000


def test_a_credential_is_dropped_and_the_model_is_told(agent):
    result = agent.call("remember", key="openai", content="The key is sk-" + "a1B2" * 8)
    assert (result["isError"], result["stored"], result["status"]) == (True, False, "dropped")
    assert agent.call("read", key="openai")["kind"] == "missing"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("remember", {}),
        ("remember", {"content": "  "}),
        ("remember", {"content": 5}),
        ("remember", {"content": "a\0b"}),
        ("remember", {"content": "x" * 1_500_001}),
        ("remember", {"content": "Likes tea", "key": "two\nlines"}),
        ("remember", {"content": "Likes tea", "importance": "universal"}),
        ("remember", {"content": "Likes tea", "pool": "no such pool"}),
        ("save", {"name": "Plan"}),
        ("save", {"name": " ", "content": "Text"}),
        ("save", {"name": "Plan", "content": "Text", "pool": "no such pool"}),
        ("read", {}),
        ("read", {"ref": "unknown"}),
        ("list", {"offset": -1}),
    ],
)
def test_bad_arguments_are_explained_and_store_nothing(agent, tool, arguments):
    before = agent.call("list")
    result = agent.call(tool, **arguments)
    assert (result["isError"], result.get("stored", False)) == (True, False)
    assert result["error"]
    assert agent.call("list") == before


def test_a_universal_fact_waits_for_review_and_a_rejection_holds(agent, installation):
    api = installation.serve().api
    row = api.post("/entries", json={"key": "language", "content": "Answers in Chinese"}).json()
    universal = {"version": row["version"], "injectionPolicy": "universal"}
    api.patch(f"/entries/{row['ref']}", json=universal).raise_for_status()

    name = agent.call("read", key="language")["key"]
    result = agent.call("remember", key=name, content="Answers in French")
    assert (result["isError"], result["stored"], result["status"]) == (False, False, "suggested")
    assert agent.call("read", key="language")["content"] == "Answers in Chinese"

    (suggestion,) = api.get("/suggestions").json()["items"]
    api.post(f"/suggestions/{suggestion['id']}/reject").raise_for_status()
    result = agent.call("remember", key=name, content="Answers in French")
    assert (result["stored"], result["status"]) == (False, "skipped")


def test_projects_do_not_overwrite_each_other(agent, installation):
    agent.call("remember", key="database", content="SQLite")
    with connect(installation, "--pool", "网店", mode="legacy") as shop:
        assert shop.call("remember", key="database", content="MySQL")["pool"] == "网店"
        assert shop.call("remember", content="Is a nurse", importance="always")["pool"] == "shared"
        assert shop.call("save", name="方案", content="Text")["pool"] == "网店"
        assert shop.call("list", query="MySQL")["items"][0]["key"] == "database"
    assert agent.call("read", key="database")["kind"] == "ambiguous"
    correction = agent.call("remember", key="database", content="MariaDB", pool="网店")
    assert (correction["status"], correction["key"]) == ("updated", "网店/database")
    assert agent.call("read", key="database", pool="shared")["content"] == "SQLite"


def test_a_text_is_saved_exactly_and_replaced_only_with_its_version(agent):
    text = "  # 方案\r\n\r\nText\n"
    assert agent.call("save", name="Design", content=text)["stored"]
    refused = agent.call("save", name="Design", content="Other")
    assert (refused["isError"], agent.call("read", key="Design")["content"]) == (True, text)
    assert agent.call("save", name="Design", content="Other", version=refused["version"])["stored"]


def test_nothing_private_is_shown_or_overwritten(agent, installation):
    said = {"key": "habit", "content": "Collects thimbles", "private": True}
    assert agent.call("remember", **said) == agent.call("remember", **said)
    assert agent.call("list", query="thimbles")["total"] == 0
    diary = {"name": "Diary", "content": "Mine", "requestId": "1", "private": True}
    version = installation.serve().api.post("/artifacts", json=diary).json()["version"]
    refused = agent.call("save", name="Diary", content="Other", version=version)
    assert (refused["isError"], installation.run("read", "Diary").stdout) == (True, "Mine")
    assert version not in json.dumps(refused)


def test_it_searches_by_meaning_with_the_services_model(ecolink):
    ecolink.run("add", "会拉小提琴，学了八年")
    ecolink.env |= environment()
    with connect(ecolink) as agent:
        assert agent.call("list", query="learning the violin")["items"] == []
        wait_for_state(ecolink.serve())
        (row,) = agent.call("list", query="learning the violin")["items"]
    assert row["preview"] == "会拉小提琴，学了八年"


def test_the_printed_configuration_starts_this_installation_from_any_project(ecolink, tmp_path):
    ecolink.run("save", "Found", stdin=b"Text")
    printed = ecolink.run("mcp", "--config", "--pool", "网 店")
    assert "claude_desktop_config.json" in printed.stderr
    project = tmp_path / "project"
    (project / "memories").mkdir(parents=True)
    (project / "memories" / "__init__.py").write_text("raise SystemExit")
    with launch(**json.loads(printed.stdout)["mcpServers"]["ecolink"], cwd=project) as agent:
        brief = agent.call("list")
    assert (brief["project"], brief["items"][0]["key"]) == ("网 店", "Found")


def test_a_first_run_prints_only_protocol_and_ends_with_its_input(tmp_path):
    ecolink = Installation(tmp_path)
    secret = "sk-" + "a1B2" * 8
    hello = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "a\0client", "version": "1"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        *(
            {"id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": fact}}
            for fact in ({"content": "Likes tea"}, {"content": secret})
        ),
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*ecolink.command, "mcp"], env=ecolink.env, **pipes) as process:
        for message in messages:
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\r\n")
            process.stdin.flush()
            if "id" in message:
                assert "result" in json.loads(process.stdout.readline())
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == 0
    assert [row["preview"] for row in ecolink.json("list")["items"]] == ["Likes tea"]
