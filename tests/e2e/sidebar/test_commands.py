"""Slash commands, typed into DSH's own message box."""

import threading

from playwright.sync_api import expect

from tests.support.waiting import eventually


def test_each_command_shows_its_outcome_on_the_screen_of_a_new_conversation(panel):
    outcomes = {
        "/ecolink-push Drinks 绿茶": "Added 1 fact to “project”",
        "/ecolink-list 绿茶": "1-1 of 1",
        "/ecolink-read nothing": "No memory has that ref",
        "/ecolink-diff": "Added (1)",
        "/ecolink-save Plan": "no complete answer yet",
    }
    for line, outcome in outcomes.items():
        panel.type_command(line)
        expect(panel.notice).to_contain_text(outcome)
    panel.notice.get_by_role("button", name="Close").click()
    expect(panel.notice).to_have_count(0)


def test_a_refused_push_is_put_back_in_the_box(panel):
    panel.type_command("/ecolink-push " + "\n".join(f"Fact {number}" for number in range(501)))
    expect(panel.notice).to_contain_text("at most 500 lines")
    expect(panel.message_box).to_contain_text("Fact 500")
    panel.message_box.clear()


def test_save_does_not_take_an_earlier_answer_for_one_that_was_stopped(panel, pool, host):
    session, stopped = panel.conversation, threading.Event()
    host.model.script += ["The first answer", lambda _request: stopped.wait(60) and "Too late"]
    panel.send()
    host.send(session, "Go on")
    eventually(lambda: len(host.model.requests_of(session)) == 2)
    panel.page.get_by_role("button", name="Stop").click()
    eventually(lambda: len(host.turns(session)) == 2)
    stopped.set()

    panel.type_command('/ecolink-save "My plan"')
    expect(panel.page.get_by_text("the last answer did not finish").first).to_be_visible()
    assert pool.rows() == []
    panel.type_command('/ecolink-save "My plan" --answer earlier')
    expect(panel.row("My plan")).to_contain_text("The first answer")
    # The transcript has shown both.
    expect(panel.notice).to_have_count(0)
