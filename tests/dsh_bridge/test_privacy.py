"""What the tool, MCP and the commands keep from a model, beyond the entries marked private."""

import json
from unittest import mock

import pytest

from dsh_bridge import asker, mcp
from dsh_bridge.commands import Call, run_command
from dsh_bridge.tool import run_tool
from dsh_bridge.workspaces import conversation_at
from memories import changes
from memories.models import SHARED, Entry
from memories.search import meaning
from memories.search.meaning.state import State, Status
from memories.services.entries import entry_update
from memories.services.organising import entries_set_reach
from memories.services.pools import pool_set_private
from tests.support.factories import BY_USER, make_artifact, make_fact, make_project, text_of
from tests.support.search_model import catch_up, running_model

pytestmark = pytest.mark.django_db
# No word list would know it.
SENSITIVE = "Has been told that the lump must come out next month"


def over_mcp(tool, conversation="run", project=SHARED, **arguments):
    return json.loads(mcp.answer(tool, arguments, mcp.ClientRun(conversation, project)))


def command(name, words=""):
    return run_command(f"ecolink-{name}", Call(conversation_at("chat"), words))["text"]


def listed(project=""):
    result = json.loads(run_tool({"action": "list"}, asker.Asker.of("chat", project)))
    return [row["preview"] for row in result["items"]]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(asker, "_PATIENCE_SECONDS", 0)


@pytest.fixture
def service_is_behind(monkeypatch, impatient):
    monkeypatch.setattr(meaning, "status_of_service", lambda: Status.of(State.INDEXING))


def test_a_fact_that_waits_to_be_judged_is_in_no_result_and_the_model_is_told(service_is_behind):
    command("diff")
    fact = make_fact("SECRET tea", "drink")
    results = [
        over_mcp("list"),
        over_mcp("list", query="tea"),
        over_mcp("list", query="no match"),
        over_mcp("read", ref=fact.ref),
        over_mcp("read", key="no match"),
        command("list"),
        command("read", "drink"),
    ]
    assert all("1 new fact is left out" in str(result) for result in results)
    assert "SECRET" not in str([*results, command("diff")])
    assert results[3] == results[4]


def test_what_no_judge_would_hide_is_not_kept_waiting(service_is_behind):
    make_fact("Chosen", private=False)
    make_artifact(content="An answer")
    assert set(listed()) == {"Chosen", "An answer"}


@pytest.mark.parametrize(("is_downloaded", "given"), [(True, []), (False, ["Likes tea"])])
def test_a_fact_waits_for_a_model_that_is_loading_but_not_for_a_download(
    monkeypatch, impatient, tmp_path, is_downloaded, given
):
    monkeypatch.setattr(meaning, "status_of_service", lambda: Status.of(State.LOADING))
    folder = tmp_path if is_downloaded else tmp_path / "missing"
    monkeypatch.setattr(meaning.files, "converted_folder", lambda: folder)
    make_fact("Likes tea")
    assert listed() == given


@pytest.mark.parametrize("in_bulk", [False, True])
def test_a_secret_that_was_edited_out_stays_unreadable_whatever_its_pool_goes_through(in_bulk):
    fact = make_fact("The fob is behind the mailbox", pool=make_project())
    fact = entry_update(fact.ref, fact.version, BY_USER, content="It takes a fob", private=True)
    if in_bulk:
        entries_set_reach(Entry.objects.all(), "manual", BY_USER, seen=changes.latest())
    else:
        entry_update(fact.ref, fact.version, BY_USER, private=False)
    for private in (True, False):
        pool_set_private(fact.pool_id, private=private)
    assert over_mcp("read", ref=fact.ref)["content"] == "It takes a fob"
    assert over_mcp("read", ref=fact.ref, number=1)["kind"] == "missing"


def test_a_command_that_writes_does_not_tell_what_private_memory_it_met():
    conversation = conversation_at("chat", "/work/shop")
    pushes = [run_command("ecolink-push", Call(conversation, "确诊了糖尿病")) for _time in range(2)]
    assert pushes[0] == pushes[1]

    make_artifact("Plan", private=True, pool=conversation.project)
    refused = run_command("ecolink-save", Call(conversation, "Plan", answer="New"))
    assert refused == {"kind": "error", "text": "That name cannot be used. Choose another."}


@pytest.mark.slow
def test_the_search_model_hides_a_personal_note_of_a_workspace_but_not_its_work(impatient):
    conversation = conversation_at("other", "/work/clinic")
    work = ["Biopsy results are released after a doctor has read them", "复诊号源每周一放出"]
    with running_model():
        for line in [*work, "晚上总是睡不着，白天心慌，情绪很低落"]:
            run_command("ecolink-push", Call(conversation, line))
        assert Entry.objects.public().count() == 3
        catch_up()
        assert set(listed(conversation.project)) == set(work)


def test_a_model_reads_back_what_it_has_just_written(service_is_behind):
    ref = over_mcp("remember", content="Likes tea")["ref"]
    assert over_mcp("read", ref=ref)["content"] == "Likes tea"
    assert over_mcp("read", "another run", ref=ref)["kind"] == "missing"


@pytest.mark.slow
def test_only_what_the_search_model_has_cleared_is_listed_and_diff_loses_none(impatient):
    with running_model():
        command("diff")
        make_fact("Likes tea")
        assert not make_fact(SENSITIVE).private
        make_artifact(content="An answer")
        assert listed() == ["An answer"]
        assert "2 more changes" in command("diff")
        catch_up()
        assert listed() == ["An answer", "Likes tea"]
        diff = command("diff")
    assert ("Added (1)" in diff, "Likes tea" in diff) == (True, True)


@pytest.mark.slow
def test_a_few_new_facts_are_waited_for_and_an_import_is_not():
    with running_model(), mock.patch.object(asker, "time") as clock:
        clock.monotonic.return_value = 0
        clock.sleep.side_effect = lambda _seconds: catch_up()
        make_fact("Likes tea")
        assert listed() == ["Likes tea"]
        for number in range(51):
            make_fact(f"Owns book {number}")
        assert listed() == ["Likes tea"]


def test_mcp_neither_replaces_nor_describes_an_artifact_of_a_private_pool():
    pool = make_project("diary", private=True)
    entry = make_artifact("Monday", "Mine", pool=pool)
    refused = over_mcp("save", project=pool, name="Monday", content="Other", version=entry.version)
    assert (refused["stored"], text_of(entry)) == (False, "Mine")
    assert entry.version not in str(over_mcp("save", project=pool, name="Monday", content="Other"))
    assert over_mcp("save", project=pool, name="Tuesday", content="New")["status"] == "private"


@pytest.mark.parametrize("key", ["database", " Database", "shop/database"])
def test_naming_a_project_over_mcp_corrects_only_what_was_shown_and_writes_nowhere_else(key):
    shop = make_project("shop")
    fact = make_fact("MySQL", "database", pool=shop)
    said = [over_mcp("remember", key=key, content="SQLite", pool="shop") for _time in range(2)]
    assert [(one["status"], one["key"].lower()) for one in said] == [
        ("added", "shop/database_2"),
        ("unchanged", "shop/database_2"),
    ]
    assert text_of(fact) == "MySQL"
    over_mcp("read", ref=fact.ref)
    over_mcp("remember", key=key, content="MariaDB", pool="shop")
    assert text_of(fact) == "MariaDB"
