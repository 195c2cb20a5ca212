"""Slash commands and memory tags, in a real host."""

import json

from tests.e2e.scripted_model import Call, Thought
from tests.support.tags import tag
from tests.support.waiting import eventually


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


def test_tags_count_in_the_answer_but_not_in_the_thinking(host, pool):
    thought = Thought(tag("guess", "May own a cat"), tag("home_town", "Grew up in Dali", "always"))
    host.model.script.append(thought)
    host.prompt(host.new_session())

    (row,) = eventually(lambda: pool.rows(key="home_town"))
    assert (row["poolId"], row["injectionPolicy"]) == ("shared", "manual")
    assert pool.rows(key="guess") == []


def test_tags_from_a_subagent_or_a_tool_result_are_not_the_users(host, pool):
    pool.artifact("Quoted tag", tag("from_tool", "Read from a file"))
    session = host.new_session()
    replies = [
        Call("ecolink_memory", {"action": "read", "key": "Quoted tag"}),
        Call("subagent", {"description": "Guess", "prompt": "Guess"}),
    ]

    def reply(request):
        if request.session != session:
            return tag("from_subagent", "Guessed by a helper")
        return replies.pop(0) if replies else "OK."

    earlier = len(host.model.requests)
    host.model.script += [reply] * 10
    host.send(session, "Hello")
    child = eventually(lambda: {r.session for r in host.model.requests[earlier:]} - {session}).pop()
    eventually(lambda: host.turns(child) and host.turns(session))
    # Answers are harvested in order, so this one comes after theirs.
    host.model.script[:] = [tag("from_agent", "Told by the user")] * 10
    host.prompt(host.new_session())

    eventually(lambda: pool.rows(key="from_agent"))
    assert pool.rows(key="from_subagent") == pool.rows(key="from_tool") == []
