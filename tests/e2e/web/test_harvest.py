"""Memory tags: harvesting them, and the chips that stand in their place."""

import re
import threading
import time

import pytest
from playwright.sync_api import expect

from tests.e2e.web.stand_in import ORIGIN, Reply
from tests.support.tags import tag

LAST_WEEK = time.time() - 7 * 86400


@pytest.mark.parametrize("drops_tags", [False, True], ids=["drawn", "not drawn"])
def test_a_tag_is_remembered_shown_as_a_chip_and_can_be_undone(web, drops_tags):
    tab = web.chat(dropsTags=drops_tags)

    tab.send("I brew tea", f"Noted.\n\n{tag('drink', 'Brews **green** tea')}")

    assert web.text_of("drink") == "Brews **green** tea"
    expect(tab.chips).to_contain_text("Remembered")
    expect(tab.answers).to_have_text("Noted.")
    tab.chips.get_by_role("button", name="Undo").dblclick(delay=30)
    expect(tab.chips).to_contain_text("Not remembered")
    expect(tab.notice).to_have_count(0)
    assert web.text_of("drink") is None


def test_answers_that_read_alike_each_get_the_chips_of_their_own_undrawn_tags(web):
    tab = web.chat(dropsTags=True)

    for key in ("tent", "stove"):
        tab.send("Note it", f"Noted.\n\n{tag(key, f'Owns a {key}')}")
        expect(tab.rows.last.locator(".ecolink-chip")).to_contain_text(key)
    tab.send("Thanks", "Noted.")

    expect(tab.chips.locator(".ecolink-fact")).to_contain_text(["tent", "stove"])
    expect(tab.chips).to_have_count(2)


def test_a_tag_in_code_or_in_thinking_is_left_alone(web):
    quoted = tag("quoted", "Only an illustration")
    tab = web.chat()

    answer = f"Write `{quoted}` or\n\n```\n{quoted}\n```\n\n{tag('real', 'Keeps bees')}"
    tab.send("How?", Reply(answer, thinking=tag("thought", "Only a thought")))

    expect(tab.chips).to_have_count(1)
    expect(tab.answers).not_to_contain_text("Keeps bees")
    expect(tab.answers.locator("code, pre")).to_have_text([quoted, quoted])
    assert [row["key"] for row in web.entries()] == ["real"]


def corrected(sent, key, text):
    """A tag that names the fact as the message listed it."""
    return tag(re.search(rf"\S*{key}", sent)[0], text)


def test_a_correction_of_a_recalled_fact_changes_it_and_its_chip_shows_old_and_new(web):
    web.add_fact("The staging database listens on port 5433", "staging_port", pool="ledger")
    tab = web.chat()
    sent = tab.send("Which port does the staging database listen on?")

    tab.send("No, 6543 now", corrected(sent, "staging_port", "Staging is on port 6543"))

    expect(tab.chips.locator("b")).to_have_text("Updated")
    expect(tab.chips.locator("del")).to_contain_text("port 5433")
    expect(tab.chips).to_contain_text("Staging is on port 6543")
    assert [(row["pool"], row["preview"]) for row in web.entries()] == [
        ("ledger", "Staging is on port 6543")
    ]


def test_a_write_to_a_universal_fact_waits_for_review_behind_a_link(web):
    web.add_fact("Lives in Suzhou", "city", universal=True)
    tab = web.chat()
    sent = tab.send("Hello")
    tab.send("I moved", f"Good luck.\n\n{corrected(sent, 'city', 'Lives in Xiamen')}")
    expect(tab.chips).to_contain_text("Waiting for review")

    with web.context.expect_page() as opened:
        tab.chips.get_by_role("button", name="Review").click()

    expect(opened.value.locator("body")).to_contain_text("Xiamen")
    assert web.text_of("city") == "Lives in Suzhou"


def test_an_old_chat_adds_its_facts_but_undoes_no_later_one(web, site):
    web.add_fact("Works as a vet", "job", pool="career")
    tags = tag("job", "Studies biology") + tag("pet", "Has a tortoise")
    chat = site.chat(f"I see.\n\n{tags}", at=LAST_WEEK)
    web.file_chat(chat, "career")

    tab = web.chat(chat)

    expect(tab.chips.locator("b")).to_have_text(["Not remembered", "Remembered"])
    assert (web.text_of("job"), web.text_of("pet")) == ("Works as a vet", "Has a tortoise")


def test_chips_follow_their_answer_through_a_cached_chat_and_recycled_rows(web, site):
    chat = site.chat(f"First.\n\n{tag('bike', 'Cycles to work')}", "Second", "Third", "Fourth")
    tab = web.chat(chat)
    web.until(lambda: web.text_of("bike"))
    tab.reload()

    tab.page.evaluate("site.scrollUp(2)")
    expect(tab.rows.nth(1).locator(".ecolink-chip")).to_contain_text("Remembered")
    expect(tab.answers.first).to_have_text("First.")
    tab.page.evaluate("site.scrollUp(-2)")

    expect(tab.chips).to_have_count(0)
    expect(tab.answers).to_have_text(["Second", "Third", "Fourth"])
    assert len(site.requests) == 2


def test_a_chat_that_only_the_sites_cache_holds_adds_keys_from_the_page(web, site):
    web.add_fact("Drives a van", "vehicle", pool="travel")
    oldest = f"First.\n\n{tag('shoes', 'Wears size 40')}{tag('river', 'Rows on the Min')}"
    newest = f"Last.\n\n{tag('shoes', 'Wears size 41')}{tag('vehicle', 'Walks')}"
    web.blank.evaluate("chrome.storage.local.set({harvest: false})")
    chat = site.chat(oldest, "Second", "Third", newest, at=LAST_WEEK)
    web.file_chat(chat, "travel")
    tab = web.chat(chat)
    expect(tab.chips.locator("b")).to_have_text(["Not remembered"] * 2)
    web.blank.evaluate("chrome.storage.local.set({harvest: true})")

    tab.reload()
    expect(tab.chips.locator("b")).to_have_text(["Remembered", "Not remembered"])
    tab.page.evaluate("site.scrollUp(2)")

    assert web.until(lambda: web.text_of("river")) == "Rows on the Min"
    assert (web.text_of("shoes"), web.text_of("vehicle")) == ("Wears size 41", "Drives a van")
    assert len(site.requests) == 2


def test_a_stream_in_an_unknown_format_is_named_and_its_tags_are_read_from_the_page(web):
    web.add_fact("Plays the erhu", "music")
    tags = tag("music", "Plays drums", "always") + tag("sport", "Swims")
    tab = web.chat()

    tab.send("Hello", Reply(f"Hello.\n\n{tags}", in_unknown_format=True))

    expect(tab.notice).to_contain_text("does not know this answer's format")
    assert web.until(lambda: web.text_of("sport")) == "Swims"
    assert web.text_of("music") == "Plays the erhu"


def test_a_shared_page_gives_nothing(web, site):
    shared = site.chat(tag("stranger", "Someone else's fact"))
    tab = web.chat()
    tab.go(f"{ORIGIN}/share/{shared.id}")
    expect(tab.answers).to_contain_text("Someone else's fact")

    tab.go(site.chat(tag("own", "The user's fact")).url)

    web.until(lambda: web.text_of("own"))
    assert web.text_of("stranger") is None


@pytest.mark.parametrize(
    "text",
    [
        "Reads [the almanac](https://example.org/almanac) weekly",
        r"Waters \(x^2\) litres a bed",
        "Sows peas in May[citation:1], as advised",
    ],
    ids=["link", "maths", "citation"],
)
def test_a_tag_that_the_site_renders_is_hidden_whole_and_known_as_remembered(web, text):
    tab = web.chat()

    tab.send("Note it", f"Noted. {tag('habit', text)}")

    for shown in (tab, tab.reload()):
        expect(shown.chips.locator("b")).to_have_text("Remembered")
        expect(shown.answers).to_have_text("Noted.", use_inner_text=True)


def test_a_tag_in_capitals_becomes_a_chip(web):
    tab = web.chat()

    tab.send("Note it", 'Noted. <DSM:MEMORY_WRITE KEY="shed">Has a shed</DSM:MEMORY_WRITE>')

    expect(tab.chips).to_contain_text("Remembered")
    expect(tab.answers).to_have_text("Noted.")


def test_a_chip_follows_its_fact_to_another_pool(web):
    tab = web.chat()
    tab.send("Note it", tag("crop", "Grows leeks"))

    web.change(web.entries()[0], pool="allotment")

    expect(tab.reload().chips.locator("b")).to_have_text("Remembered")


def test_a_chip_makes_its_fact_private_and_says_so(web):
    tab = web.chat()
    tab.send("Note it", tag("spare_key", "The spare key is under the blue pot"))

    tab.chips.get_by_role("button", name="Make private").click()

    expect(tab.chips.locator(".ecolink-private")).to_have_text("Private")
    assert "blue pot" not in web.chat().send("Where is the spare key?")


def test_regenerating_takes_back_what_only_the_discarded_answer_said(web):
    kept = tag("crop", "Grows leeks")
    tab = web.chat()
    tab.send("I grow leeks", kept + tag("farm", "Owns a farm"))

    tab.press("Regenerate", kept)

    assert [row["key"] for row in web.entries()] == ["crop"]
    expect(tab.reload().chips.locator("b")).to_have_text("Remembered")


@pytest.mark.parametrize("reloads", [0, 2], ids=["live", "cached"])
def test_editing_a_message_takes_back_what_its_answer_said(web, site, reloads):
    tab = web.chat()
    tab.send("I grow leaks", tag("trade", "Is a plumber"))
    for _reload in range(reloads):
        expect(tab.reload().chips.locator("b")).to_have_text("Remembered")
    site.replies.append(Reply(tag("crop", "Grows leeks")))

    box = tab.edit_last()
    box.fill("I grow leeks")
    with tab.exchange():
        box.press("Enter")

    assert [row["key"] for row in web.entries()] == ["crop"]


@pytest.mark.parametrize(("switch", "off"), [("paused", True), ("harvest", False)])
@pytest.mark.parametrize("is_left", [False, True], ids=["watched", "left mid-answer"])
def test_a_tag_from_while_harvest_was_off_stays_out_for_good(web, site, switch, off, is_left):
    chat, gate = site.chat("Hello"), threading.Event()
    tab = web.chat(chat)
    web.switch(switch, on=off, over=tab)
    tab.start("Between us", Reply(f"Of course. {tag('plan', 'Plans a party')}", gate=gate))
    expect(tab.answers.last).to_contain_text("Of course")
    if is_left:
        tab.page.goto(ORIGIN)
    gate.set()
    web.until(lambda: not chat.streaming)
    tab = web.chat(chat) if is_left else tab
    expect(tab.chips).to_contain_text("Not remembered")

    web.switch(switch, on=not off, over=tab)
    tab.page.evaluate("localStorage.clear()")
    tab.reload().send("Moving on", tag("later", "Bakes bread"))

    assert [row["key"] for row in web.entries()] == ["later"]
