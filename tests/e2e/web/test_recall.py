"""What is added to a message, and that the message always goes out."""

import threading

import pytest
from playwright.sync_api import expect

from tests.e2e.web.stand_in import Reply

BACKUPS = "The database backup runs every Sunday"
QUESTION = "When does the database backup run?"
_NOTE_TIMERS = """() => {
  const start = setTimeout;
  window.delays = [];
  window.setTimeout = (action, ms) => delays.push(ms) && start(action, ms);
}"""
transports = pytest.mark.parametrize("uses_fetch", [False, True], ids=["xhr", "fetch"])


@transports
def test_each_fact_is_sent_once_on_a_branch_and_the_user_sees_it(web, uses_fetch):
    web.add_fact("Is called Mei", "user_name", universal=True)
    web.add_fact(BACKUPS, "backup")
    tab = web.chat(usesFetch=uses_fetch)

    first, second, third = (tab.send(text) for text in ("Hello", QUESTION, f"Again: {QUESTION}"))

    assert "Is called Mei" in first
    assert BACKUPS not in first
    assert first.endswith("\n\nHello")
    assert BACKUPS in second
    assert "Is called Mei" not in second
    assert third == f"Again: {QUESTION}"
    expect(tab.added.locator("summary")).to_have_text(["Memories added by Ecolink: 1"] * 2)
    tab.added.last.locator("summary").click()
    expect(tab.added.get_by_text(BACKUPS)).to_be_visible()


def test_the_block_is_hidden_in_the_bubble_and_not_doubled_by_an_edit(web, site):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    tab.send(QUESTION)

    tab.reload()

    expect(tab.bubbles).to_have_text(QUESTION)
    expect(tab.added).to_contain_text(BACKUPS)
    box = tab.edit_last()
    expect(box).to_have_value(QUESTION)
    with tab.exchange():
        box.press("Enter")
    assert site.requests[-1].endpoint == "edit_message"
    assert site.prompts[-1].count(BACKUPS) == 1


def test_the_block_stays_hidden_while_ecolink_is_down(web, site):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    tab.send(QUESTION)

    with web.service_stopped():
        expect(tab.reload().bubbles).to_have_text(QUESTION)
        expect(tab.added).to_contain_text(BACKUPS)
        expect(tab.edit_last()).to_have_value(QUESTION)


def test_a_message_that_failed_does_not_use_its_facts_up(web):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    tab.send("Hello")

    assert BACKUPS in tab.send(QUESTION, Reply(busy=True))
    assert BACKUPS in tab.send(QUESTION)


@transports
def test_a_message_whose_answer_was_stopped_has_used_its_facts(web, uses_fetch):
    web.add_fact(BACKUPS, "backup")
    tab, gate = web.chat(usesFetch=uses_fetch), threading.Event()
    with tab.exchange():
        tab.start(QUESTION, Reply("It runs on Sundays, late in the evening.", gate=gate))
        expect(tab.answers).to_contain_text("It runs")
        tab.page.evaluate("site.stop()")
    gate.set()

    assert tab.endings == ["abort"]
    assert tab.send(QUESTION) == QUESTION


def test_a_regenerated_answer_keeps_what_its_branch_was_sent(web):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    tab.send(QUESTION)

    tab.press("Regenerate", "On Sundays.")

    assert tab.send(QUESTION) == QUESTION


def test_a_pools_name_narrows_recall(web):
    web.add_fact(BACKUPS, "backup", pool="shop")
    web.add_fact("The database backup runs nightly", "nightly", pool="blog")
    tab = web.chat()

    sent = tab.send(f"#shop {QUESTION}")

    assert BACKUPS in sent
    assert "nightly" not in sent


@transports
def test_when_ecolink_hangs_the_message_goes_out_once_and_says_so(web, site, uses_fetch):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat(site.chat("Hello"), real_timers=True, usesFetch=uses_fetch)
    tab.page.evaluate(_NOTE_TIMERS)

    with tab.exchange(), web.service_frozen():
        tab.start(QUESTION, "On Sundays.")
        expect(tab.answers.last).to_have_text("On Sundays.")

    assert tab.page.evaluate("delays") == [300]
    assert site.prompts == [QUESTION]
    expect(tab.added).to_have_count(0)
    expect(tab.missed).to_contain_text("Sent without memories")
    assert web.calls_to("/sent") == []


@transports
def test_a_message_that_is_stopped_during_recall_is_never_sent(web, site, uses_fetch):
    tab = web.chat(usesFetch=uses_fetch)
    with web.service_frozen():
        tab.start("Oops")
        web.until(lambda: any("preview" not in it.post_data for it in web.calls_to("/recall")))
        tab.page.evaluate("site.stop()")
    assert web.until(lambda: tab.endings) == ["abort"]

    web.chat().send("Better")

    assert [prompt.rpartition("\n")[2] for prompt in site.prompts] == ["Better"]


def test_the_user_is_told_when_the_original_extension_is_still_active(web):
    tab = web.chat()

    tab.send("[dsh-ecolink 记忆]\n- old\n[/dsh-ecolink 记忆]\nHello")

    expect(tab.notice).to_contain_text("dsh-ecolink")
    expect(web.popup().locator("#warnings")).to_contain_text("dsh-ecolink")


def test_the_same_words_sent_again_while_paused_leave_the_line_where_it_was(web):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    tab.send(QUESTION)
    web.switch("paused", on=True, over=tab)

    assert tab.send(QUESTION, delivered=False) == QUESTION

    expect(tab.rows.first.locator(".ecolink-added")).to_contain_text(BACKUPS)
    expect(tab.added).to_have_count(1)
    expect(tab.missed).to_have_count(0)


def test_a_chat_whose_first_message_missed_recall_gets_its_universal_facts_next(web):
    web.add_fact("Is called Mei", "user_name", universal=True)
    tab = web.chat()
    with web.service_stopped():
        assert "Mei" not in tab.send("Hello", delivered=False)

    assert "Is called Mei" in tab.send("Hello again")
