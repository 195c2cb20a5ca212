"""Slash commands and memory tags, in a real host."""

import json

from tests.e2e.scripted_model import Thought
from tests.support.waiting import eventually


def tag(key, text, importance="called"):
    return f'<DSM:memory_write key="{key}" importance="{importance}">{text}</DSM:memory_write>'


def test_commands_answer_the_user_and_never_reach_the_model(host, pool):
    session = host.new_session()
    host.command(session, "/ecolink-diff")
    assert host.command(session, "/ecolink-push 周三 打球\nSwims at dawn")["kind"] == "success"
    pool.fact("用 uv 管理依赖", "工具 偏好")

    assert "周三 打球" in host.command(session, "/ecolink-list 打球")["text"]
    assert "用 uv 管理依赖" in host.command(session, "/ecolink-read 工具 偏好")["text"]
    assert "Added (3)" in host.command(session, "/ecolink-diff")["text"]
    assert host.model.requests_of(session) == []
    assert "打球" not in json.dumps(host.prompt(session).body["messages"], ensure_ascii=False)


def test_save_keeps_the_last_complete_answer_without_its_thinking(host, pool):
    session, answer = host.new_session(), "  # 方案\r\n\r\n```py\nx = 1\n```\n"
    assert host.command(session, "/ecolink-save 方案 一")["kind"] == "error"
    host.model.script.append(Thought("Let me think.", answer))
    host.prompt(session)

    assert host.command(session, "/ecolink-save 方案 一")["kind"] == "success"
    page = json.loads(host.command(session, '/ecolink-read {"key": "方案 一"}')["text"])
    assert (page["kind"], page["content"]) == ("artifact", answer)


def test_two_workspaces_that_write_the_same_key_keep_a_fact_each(host, pool):
    for name, database in {"商店": "Uses PostgreSQL", "blog": "Uses SQLite"}.items():
        host.model.script.append(f"Noted. {tag('database', database)}")
        host.prompt(host.new_session(host.dsh.folder(name)))

    eventually(lambda: len(pool.rows(key="database")) == 2)
    rows = pool.rows(key="database")
    assert {row["pool"]: row["preview"] for row in rows} == {
        "商店": "Uses PostgreSQL",
        "blog": "Uses SQLite",
    }
    assert host.dsh.workspace.parent.name not in json.dumps(rows)


def test_tags_count_in_the_answer_but_not_in_the_thinking(host, pool):
    thought = Thought(tag("guess", "May own a cat"), tag("home_town", "Grew up in Dali", "always"))
    host.model.script.append(thought)
    host.prompt(host.new_session())

    (row,) = eventually(lambda: pool.rows(key="home_town"))
    assert (row["poolId"], row["injectionPolicy"]) == ("shared", "manual")
    assert pool.rows(key="guess") == []
