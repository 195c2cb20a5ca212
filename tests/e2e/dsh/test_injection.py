"""What the model receives from a real host, with the service running."""

import json
import re

from tests.e2e.scripted_model import Call
from tests.support.waiting import eventually


def test_a_conversation_opens_with_universal_entries_once(host, pool):
    pool.fact("Answers in Cantonese", "language", universal=True)
    pool.fact("Keeps bees on the roof")
    session = host.new_session()
    first = host.prompt(session)
    pool.fact("Became universal later", universal=True)
    second = host.prompt(session)

    assert first.text.count("Answers in Cantonese") == 1
    assert "Keeps bees" not in second.text
    assert "Became universal later" not in second.text
    assert second.body["messages"][:1] == first.body["messages"]
    assert second.memories == first.memories
    assert second.system == first.system
    pool.wait_for(session, "admitted")


def test_a_double_click_before_the_first_message_arrives_once_and_asks_no_model(host, pool):
    row = pool.fact("The kiln fires on Fridays {{not_a_variable}}")
    session = host.new_session()
    clicks = [pool.click(session, row), pool.click(session, row)]
    # Another conversation's whole turn gives a wrongly started request time to show.
    host.prompt(host.new_session())

    assert host.model.requests_of(session) == []
    assert [click["status"] for click in clicks] == ["pending", "pending"]
    assert host.prompt(session).text.count("The kiln fires on Fridays {{not_a_variable}}") == 1
    pool.wait_for(session, "admitted")
    assert pool.click(session, row)["id"] == clicks[0]["id"]
    assert host.prompt(session).text.count("The kiln") == 1


def test_an_edit_between_click_and_send_leaves_the_snapshot_as_clicked(host, pool):
    row = pool.fact("The launch is in March", "launch")
    session = host.new_session()
    pool.click(session, row)
    pool.change(row, content="The launch is in June")
    request = host.prompt(session)
    assert "in March" in request.text
    assert "in June" not in request.text


def test_conversations_side_by_side_get_only_their_own_clicks(host, pool):
    left, right = host.new_session(), host.new_session()
    pool.click(left, pool.fact("For the left one"))
    pool.click(right, pool.fact("For the right one"))
    host.send(left, "Hello")
    host.send(right, "Hello")
    eventually(lambda: host.turns(left) and host.turns(right))

    for session, text in {left: "For the left one", right: "For the right one"}.items():
        (memory,) = host.model.requests_of(session)[0].memories
        assert text in memory


def test_a_queue_over_the_budget_is_spread_over_steps_uncut(host, pool):
    session, texts = host.new_session(), [letter * 2000 for letter in "甲乙丙"]
    for text in texts:
        pool.click(session, pool.fact(text))
    host.model.script.append(Call("ecolink_memory", {"action": "list"}))
    host.prompt(session)
    pool.wait_for(session, "admitted", "admitted", "pending")
    host.prompt(session)

    requests = host.model.requests_of(session)
    assert [len(request.memories) for request in requests] == [1, 2, 3]
    assert all(text in memory for text, memory in zip(texts, requests[-1].memories, strict=True))


def test_a_fork_before_admission_leaves_the_pending_snapshot_with_its_parent(host, pool):
    parent = host.new_session()
    host.prompt(parent)
    pool.fact("Universal since the parent began", universal=True)
    pool.click(parent, pool.fact("Clicked in the parent"))
    fork = host.fork(parent)

    assert host.prompt(fork).memories == []
    assert pool.statuses(fork) == []
    assert "Clicked in the parent" in host.prompt(parent).text


def test_a_fork_after_admission_knows_what_it_inherited(host, pool):
    row = pool.fact("Admitted before the fork")
    parent = host.new_session()
    snapshot = pool.click(parent, row)
    host.prompt(parent)
    fork = host.fork(parent)
    pool.click(fork, row)

    assert host.prompt(fork).text.count("Admitted before the fork") == 1
    pool.wait_for(fork, "admitted")
    assert pool.click(fork, row)["id"] == snapshot["id"]


def test_a_subagent_gets_no_opening(host, pool):
    pool.fact("Only for the main agent", universal=True)
    session, earlier = host.new_session(), len(host.model.requests)
    host.model.script.append(Call("subagent", {"description": "Count", "prompt": "Count to ten"}))
    request = host.prompt(session)
    child = eventually(lambda: [r for r in host.model.requests[earlier:] if r.session != session])[
        0
    ]

    assert "Only for the main agent" in request.text
    assert "Count to ten" in child.text
    assert child.memories == []
    eventually(lambda: host.turns(child.session))


def test_a_forked_subagent_inherits_the_opening_and_gets_no_second_one(host, pool):
    pool.fact("Inherited by the subagent", universal=True)
    session = host.new_session()
    opening, earlier = host.prompt(session).memories, len(host.model.requests)
    pool.fact("Universal since the parent began", universal=True)
    host.model.script.append(Call("subagent_fork", {"description": "Count", "prompt": "Count"}))
    host.prompt(session)
    children = eventually(
        lambda: [r for r in host.model.requests[earlier:] if r.session != session]
    )

    assert children[0].memories == opening
    eventually(lambda: host.turns(children[0].session))


def test_a_cancelled_step_admits_nothing_and_keeps_the_frozen_opening(host, pool):
    universal = pool.fact("Frozen with the first attempt", universal=True)
    session = host.new_session()
    pool.click(session, pool.fact("Clicked before the cancel"))
    held = host.witness(holdSteps=True)["held"]
    host.send(session, "Never mind")
    eventually(lambda: host.witness()["held"] > held)
    host.rpc("session/cancel", request={"sessionId": session})
    eventually(lambda: host.turns(session))
    host.witness(holdSteps=False)

    assert host.model.requests_of(session) == []
    assert pool.statuses(session) == ["pending", "pending"]
    pool.change(universal, content="Edited after the first attempt")
    text = host.prompt(session).text
    assert text.count("Frozen with the first attempt") == text.count("Clicked before") == 1


def test_what_compaction_removed_can_be_injected_again(host, pool):
    row = pool.fact("Lost to the summary")
    session = host.new_session()
    first = pool.click(session, row)
    for _turn in range(2):
        host.prompt(session, "A long message. " * 400)
    assert host.command(session, "/compact")["kind"] == "success"
    pool.wait_for(session, "compacted")
    assert "Lost to the summary" not in host.prompt(session).text

    assert pool.click(session, row)["id"] != first["id"]
    assert host.prompt(session).text.count("Lost to the summary") == 1
    pool.wait_for(session, "admitted")


def test_a_snapshot_is_not_called_admitted_until_a_flush_succeeds(host, pool):
    row = pool.fact("Survives a full disk")
    session = host.new_session()
    pool.click(session, row)
    failed = host.witness(failFlushes=True)["failedFlushes"]
    host.send(session, "Hello")
    eventually(lambda: host.turns(session))
    # Another conversation's command gives a wrong report time to land.
    host.command(host.new_session(), "/ecolink-list")

    assert host.witness(failFlushes=False)["failedFlushes"] > failed
    assert pool.click(session, row)["status"] == "pending"
    assert host.prompt(session).text.count("Survives a full disk") == 1
    pool.wait_for(session, "admitted")


def test_a_host_whose_log_cannot_be_read_gets_nothing_and_its_opening_is_reported(host, pool):
    pool.fact("Never delivered", universal=True)
    host.witness(hideLog=True)
    session = host.new_session()
    pool.click(session, pool.fact("Stays in the queue"))

    assert host.prompt(session).memories == []
    assert pool.state(session)["opening"] == "failed"
    assert pool.statuses(session) == ["pending"]


def test_the_tool_is_offered_when_another_plugin_hides_the_global_tools(host, pool):
    pool.fact("Found through the tool", "hidden tools")
    usual = host.prompt(host.new_session()).tools
    host.witness(hideGlobalTools=True)
    host.model.script.append(Call("ecolink_memory", {"action": "read", "key": "hidden tools"}))
    request = host.prompt(host.new_session())

    assert len(request.tools) < len(usual)
    assert "ecolink_memory" in request.tools
    assert json.loads(request.tool_results[0])["content"] == "Found through the tool"


def test_a_pointer_leads_the_model_to_the_text_that_was_clicked(host, pool):
    row = pool.artifact("长篇 报告", "很长。" * 2000)
    session = host.new_session()
    pool.click(session, row, pointer=True)
    pool.change(row, content="改写过了。")

    def follow(request):
        arguments = dict(re.findall(r"(ref|number)=(\w+)", request.memories[0]))
        schema = request.tools["ecolink_memory"]["input_schema"]
        known = {name: arguments[name] for name in arguments if name in schema["properties"]}
        return Call("ecolink_memory", {"action": "read", **known})

    host.model.script.append(follow)
    request = host.prompt(session)
    assert "很长" not in request.memories[0]
    assert json.loads(request.tool_results[0])["content"].startswith("很长。")
