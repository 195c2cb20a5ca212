import json

import pytest

from dsh_bridge.workspaces import workspace_at
from tests.support.factories import make_artifact, make_fact, only


@pytest.fixture
def tool(api):
    def tool(arguments):
        body = {"conversation": "chat", "arguments": arguments}
        return api.post("/api/v1/bridge/tool", body).json()["text"]

    return tool


def test_a_model_can_find_a_text_and_read_it_to_its_end(tool):
    text = "  第一章\r\n🙂" * 900
    entry = make_artifact("长篇 小说", text)
    listed = tool({"action": "list", "query": "小说"})
    (row,) = json.loads(listed)["items"]
    assert "长篇 小说" in listed
    assert row["partial"]

    read, offset = "", 0
    while offset is not None:
        asked = {"ref": row["ref"], "version": row["version"], "offset": offset, "limit": 9999}
        page = json.loads(tool({"action": "read", **asked}))
        assert len(page["content"]) <= 4000
        read, offset = read + page["content"], page["nextOffset"]
    assert read == text
    assert only(entry).get().last_used_at


def test_a_page_of_a_changed_text_is_refused_with_the_current_version(tool):
    old, new = make_fact("Old", "key"), make_fact("New", "key")
    result = json.loads(tool({"action": "read", "ref": old.ref, "version": old.version}))
    assert (result["kind"], result["version"]) == ("error", new.version)


def test_arguments_that_a_model_left_empty_are_ignored(tool):
    make_fact("Found", "key")
    arguments = {"action": "read", "key": "key", "ref": "", "offset": None, "pool": None}
    assert json.loads(tool(arguments))["content"] == "Found"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"action": "delete"}, "action"),
        ({}, "action"),
        ({"action": "read"}, "ref"),
        ({"action": "list", "limit": 0}, "limit"),
        ({"action": "list", "query": ["tea"]}, "query"),
        ({"action": "list", "query": "a\x00"}, "U+0000"),
        ("list", "object"),
        (None, "object"),
    ],
)
def test_wrong_arguments_get_an_error_that_the_model_can_act_on(tool, arguments, named):
    result = json.loads(tool(arguments))
    assert result["kind"] == "error"
    assert named in result["error"]
    assert list(result.values()).count(result["error"]) == 1


def test_workspaces_of_one_name_have_pools_of_their_own_that_show_no_path():
    one, other = workspace_at("/home/lin/work/商店"), workspace_at("/home/lin/old/商店")
    assert one.name == other.name == "商店"
    assert one.pool_id != other.pool_id
    assert "lin" not in one.pool_id


def test_a_windows_workspace_is_the_same_however_its_path_is_written():
    assert workspace_at("C:\\Users\\Lin\\Shop\\") == workspace_at("c:/users/lin/Shop")
