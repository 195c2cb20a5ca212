"""Outages: of the service, of the worker, of the credential."""

from playwright.sync_api import expect

from memories.wording import command
from tests.support.tags import tag

_FORGE_STREAMS = """(conversations) => {
  for (const conversation of conversations) {
    const capturedAt = new Date().toISOString();
    const raw = "memory_write";
    const message = { type: "response", kind: "stream", conversation, raw, capturedAt };
    document.dispatchEvent(new CustomEvent("ecolink:page", { detail: JSON.stringify(message) }));
  }
}"""


def test_captures_wait_through_an_outage_and_a_stopped_worker(web):
    tab = web.chat()
    with web.service_stopped():
        for key in ("first", "second"):
            answer = f"OK.\n\n{tag(key, f'The {key} fact')}"
            tab.send("Hello", answer, delivered=False)
        tab.send("And nothing to note", delivered=False)
        web.until(lambda: web.badge() == "2")
        popup = web.popup()
        expect(popup.locator("#state")).to_have_text("Offline")
        expect(popup.locator("#warnings")).to_contain_text(command("serve"))
        expect(popup.locator("#warnings")).to_contain_text("Waiting to be sent to Ecolink: 2")
        expect(tab.chips).to_have_count(0)
        popup.close()
        web.stop_worker()
        assert web.blank.evaluate("chrome.alarms.get('outbox')")["periodInMinutes"] == 0.5

    web.blank.evaluate("chrome.alarms.create('outbox', {when: Date.now()})")

    expect(tab.chips.locator("b")).to_have_text(["Remembered", "Remembered"])
    assert [row["key"] for row in web.entries()] == ["second", "first"]
    web.until(lambda: web.badge() == "")


def test_a_new_chat_is_asked_for_tags_while_ecolink_is_down(web):
    tab = web.chat()

    with web.service_stopped():
        first, second = (tab.send(text, delivered=False) for text in ("Hello", "Again"))

    assert ("memory_write" in first, first.endswith("\n\nHello"), second) == (True, True, "Again")
    expect(tab.missed).to_have_count(2)


def test_a_stopped_worker_wakes_to_recall_and_harvest(web):
    web.add_fact("Is called Mei", "user_name", universal=True)
    tab = web.chat()
    web.stop_worker()

    sent = tab.send("Hello", tag("tea", "Likes oolong"), delivered=False)

    assert "Is called Mei" in sent
    assert web.until(lambda: web.text_of("tea")) == "Likes oolong"


def test_an_expired_token_is_replaced_unnoticed(web, site):
    web.blank.evaluate("chrome.storage.session.set({token: 'expired'})")

    web.chat(site.chat(tag("after_expiry", "Still works")))

    assert web.until(lambda: web.text_of("after_expiry")) == "Still works"
    assert web.stored("token", "session") != "expired"


def test_an_item_that_is_always_refused_is_set_aside_and_blocks_nothing(web):
    tab = web.chat()
    tab.page.evaluate(_FORGE_STREAMS, ["no\x00id"])

    for key in ("one", "two"):
        tab.send("Hello", tag(key, f"Fact {key}"), delivered=False)
        web.until(lambda key=key: web.text_of(key))

    popup = web.popup()
    expect(popup.locator("#warnings")).to_contain_text("Refused by Ecolink: 1")
    web.until(lambda: web.badge() == "1")
    popup.get_by_role("button", name="Discard").click()
    web.until(lambda: web.badge() == "")
    web.until(lambda: "outbox:" not in str(web.blank.evaluate("chrome.storage.local.getKeys()")))


def test_the_outbox_warns_before_it_is_full_and_counts_what_it_could_not_keep(web):
    tab = web.chat()
    with web.service_stopped():
        tab.page.evaluate(_FORGE_STREAMS, [f"chat-{number}" for number in range(160)])
        expect(tab.notice).to_contain_text("nearly full")
        assert web.stored("lost") is None

        tab.page.evaluate(_FORGE_STREAMS, [f"later-{number}" for number in range(43)])

        expect(web.popup().locator("#warnings")).to_contain_text("the outbox was full: 3")
        web.until(lambda: web.badge() == "200")
        web.blank.evaluate("chrome.storage.local.remove('outbox')")
