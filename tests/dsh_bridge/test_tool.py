import json
from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.utils import timezone

from dsh_bridge.tool import definition
from dsh_bridge.workspaces import workspace_at
from memories.models import Entry
from memories.services.entries import entry_update
from tests.injections.host import Chat
from tests.support.factories import (
    BY_USER,
    days_ago,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    only,
    text_of,
)
from tests.support.tags import tag


@pytest.fixture
def tool(api):
    def tool(arguments, **where):
        body = {"conversation": "chat", "arguments": arguments, **where}
        return api.post("/api/v1/bridge/tool", body).json()["text"]

    return tool


@pytest.fixture
def ask(tool):
    """The tool's result for a model that works in the project “shop”."""
    tool({"action": "list"}, workspace="/work/shop", folder="/work/shop/api")
    return lambda action, **arguments: json.loads(tool({"action": action, **arguments}))


SHOP = workspace_at("/work/shop").pool_id


def say(api, text, conversation="chat", workspace="/work/shop", **more):
    body = {"conversation": conversation, "workspace": workspace, "text": text, **more}
    body |= {"messageId": uuid4().hex, "time": timezone.now().isoformat()}
    assert api.post("/api/v1/bridge/harvest", body).status_code == 204


def test_a_model_can_find_a_text_and_read_it_to_its_end(tool):
    text = "  第一章\r\n🙂" * 900
    entry = make_artifact("长篇 小说", text)
    listed = tool({"action": "list", "query": "小说"})
    (row,) = json.loads(listed)["items"]
    assert "长篇 小说" in listed
    assert row["partial"]

    read, offset, version = "", 0, None
    while offset is not None:
        asked = {"ref": row["ref"], "version": version, "offset": offset, "limit": 9999}
        page = json.loads(tool({"action": "read", **asked}))
        assert len(page["content"]) <= 4000
        read, offset, version = read + page["content"], page["nextOffset"], page["version"]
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
        ({"action": "list", "since": "last week"}, "since"),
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


def test_a_search_row_says_where_a_long_text_matches(ask):
    make_artifact(content="Filler. " * 500 + "Redis")
    assert ask("list", query="Redis")["items"][0]["matchOffset"] == 4000


def test_a_list_with_no_query_is_the_projects_brief_in_lean_rows(ask):
    own = make_fact("Uses PostgreSQL", "database", pool=SHOP)
    shared = make_fact("Lives in Dali", "city")
    make_fact("Uses SQLite", "database", pool=make_project("blog"))
    make_fact("Compared database engines", "notes", pool=make_chat("web", "A title"))
    brief = ask("list")

    date = str(timezone.localdate(own.timestamp))
    assert brief["items"] == [
        {"ref": own.ref, "key": "database", "preview": "Uses PostgreSQL", "date": date},
        {"ref": shared.ref, "key": "shared/city", "preview": "Lives in Dali", "date": date},
    ]
    assert (brief["project"], brief["otherProjects"]) == ("shop", ["blog"])
    found = {row["preview"] for row in ask("list", query="database")["items"]}
    assert found == {"Uses PostgreSQL", "Compared database engines"}
    assert [row["key"] for row in ask("list", pool="Blog")["items"]] == ["blog/database"]
    assert ask("read", key="database")["content"] == "Uses PostgreSQL"
    assert ask("read", key="blog/database")["content"] == "Uses SQLite"
    assert ask("list", pool="shpo")["near"] == ["shop"]


def test_no_call_shows_a_private_entry_or_the_name_of_a_chat_or_a_private_pool(ask):
    chat, closed = make_chat("web", "SECRET quarrel"), make_project("SECRET job", private=True)
    hidden = [
        make_fact("SECRET tea", "drink", pool=SHOP, private=True),
        make_fact("SECRET tea too", "drink", pool=closed),
    ]
    for pool in (chat, make_project("blog")):
        make_fact("Green tea", "drink", pool=pool)
    calls = [
        ("list", {}),
        *(("list", {"query": query}) for query in ("tea", "quarrel", "job")),
        *(("list", {"pool": pool}) for pool in ("quarrel", "job", chat, closed)),
        ("read", {"key": "drink"}),
        *(("read", {"ref": entry.ref, "number": 1}) for entry in hidden),
    ]
    results = [ask(action, **arguments) for action, arguments in calls]
    assert "SECRET" not in json.dumps(results)
    assert "Green tea" in json.dumps(results)
    assert ask("read", ref=hidden[0].ref) == ask("read", ref="no such ref")


def test_a_fact_of_another_pool_is_corrected_only_by_a_conversation_that_was_shown_it(api, ask):
    fact = make_fact("Lives in Dali", "city")
    say(api, tag("shared/city", "Lives in Wuhan"), "never shown")
    assert text_of(fact) == "Lives in Dali"
    ask("read", ref=fact.ref)
    say(api, tag("shared/city", "Lives in Xiamen"))
    assert text_of(fact) == "Lives in Xiamen"


def test_a_fork_may_correct_what_was_injected_into_its_parent(api):
    fact, parent = make_fact("Lives in Dali", "city"), Chat(api)
    parent.click(fact)
    parent.step()
    say(api, tag("shared/city", "Lives in Xiamen"), parent.fork().handle)
    assert text_of(fact) == "Lives in Xiamen"


def test_a_subfolders_pool_joins_its_project_when_dsh_next_opens_there(api, tool):
    say(api, tag("port", "Listens on 8080"), "older", workspace="/work/shop/api")
    tool({"action": "list"}, workspace="/work/shop", folder="/work/shop")
    assert Entry.objects.get().pool_id != SHOP
    tool({"action": "list"}, workspace="/work/shop", folder="/work/shop/api")
    assert (Entry.objects.get().pool_id, Entry.objects.get().pool.name) == (SHOP, "shop")


def test_read_goes_to_the_passage_with_its_sources_and_list_goes_back_to_a_date(ask):
    filler = "Nothing to see here.\n\n" * 400
    entry = make_artifact("Notes", f"{filler}## Kiln\n\nIt fires at 1260 [citation:2].\n\n{filler}")
    sources = [{"index": index, "title": "T", "url": "https://example.com"} for index in (1, 2)]
    entry.versions.update(sources=sources)
    make_fact("Long ago", at=days_ago(30))
    page = ask("read", key="Notes", query="kiln fires", offset=0)

    assert page["content"].startswith("## Kiln")
    assert page["sources"] == sources[1:]
    recent = ask("list", since=f"{days_ago(7):%Y-%m-%d}")["items"]
    assert [row["key"] for row in recent] == ["Notes"]


def test_a_rows_date_is_the_users_own_as_since_is(ask, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    make_fact(at=datetime(2026, 3, 1, 23, tzinfo=UTC))
    assert [row["date"] for row in ask("list", since="2026-03-02")["items"]] == ["2026-03-02"]


def test_a_pointer_leads_to_the_text_that_was_clicked(api, ask):
    chat = Chat(api, begun=True)
    chat.click(make_fact("First", "plan", private=False), pointer=True)
    make_fact("Second", "plan", private=False)
    (pointer,) = chat.step()
    arguments = dict(pair.split("=") for pair in pointer.splitlines()[1].split() if "=" in pair)
    assert arguments.keys() <= definition()["parameters"]["properties"].keys()
    assert ask("read", **arguments)["content"] == "First"


def test_an_earlier_text_is_not_read_if_it_may_have_been_private(api, ask):
    make_fact("Old", "plain")
    make_fact("New", "plain")
    entry = make_fact("The gate opens with 4471", "gate", private=True)
    entry_update(entry.ref, entry.version, BY_USER, content="There is a gate", private=False)
    assert ask("read", key="plain", number=1)["content"] == "Old"
    assert ask("read", key="gate", number=1)["kind"] == "missing"
    ask("read", key="gate")
    say(api, tag("shared/gate", "There are two gates"))
    assert ask("read", key="gate")["content"] == "There are two gates"
    assert ask("read", key="gate", number=1)["kind"] == "missing"
