"""What the page can and cannot get from the extension, and the extension from the page."""

from playwright.sync_api import expect

from tests.e2e.web.stand_in import SITE_TOKEN
from tests.support.tags import tag

_LISTEN = """() => {
  window.heard = [];
  for (const type of ["ecolink:page", "ecolink:extension", "message"]) {
    addEventListener(type, (event) => heard.push(event.detail ?? event.data), true);
  }
}"""
_ALL_THE_PAGE_HAS = """() => JSON.stringify([
  heard, document.documentElement.outerHTML, localStorage, sessionStorage, document.cookie,
  performance.getEntries().map((entry) => entry.name),
])"""
_FORGE = """(messages) => {
  for (const message of messages) {
    document.dispatchEvent(new CustomEvent("ecolink:page", { detail: JSON.stringify(message) }));
  }
}"""

_REACH_FOR_THE_STRIP = """([address, { x, y, width, height }]) => {
  for (let at = x; at < x + width; at += 10) document.elementFromPoint(at, y + height / 2).click();
  const keys = { code: "KeyM", altKey: true, bubbles: true };
  document.querySelector("textarea").dispatchEvent(new KeyboardEvent("keydown", keys));
  document.body.append(Object.assign(document.createElement("iframe"), { src: address }));
}"""
_COVER = """() => {
  const cover = document.body.appendChild(document.createElement("div"));
  cover.popover = "manual";
  cover.style.cssText = "width: 100vw; height: 100vh; pointer-events: none";
  cover.showPopover();
}"""
# Gives what a click would hit, as soon as the strip has followed the box there.
_JUMP_TO = """([x, y, by]) => {
  document.querySelector(".composer").style.translate = `0 ${-by}px`;
  document.querySelector("textarea").dispatchEvent(new Event("input"));
  return document.elementFromPoint(x, y).id;
}"""
_PRETEND_TO_SEND = """(box) => {
  box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
}"""
SPARE_KEY, WHERE = "The spare key is under the blue pot", "Where is the spare key?"


def middle_of(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_neither_sides_token_reaches_the_other(web, site):
    tab = web.chat(site.chat("An old answer"))
    tab.page.evaluate(_LISTEN)
    web.blank.evaluate("chrome.storage.session.remove('token')")

    tab.send("Hello", tag("tea", "Likes tea"))
    tab.editor(tab.rows.nth(1)).save_as("Old")

    seen_by_page = tab.page.evaluate(_ALL_THE_PAGE_HAS)
    assert "historyRead" in seen_by_page
    for secret in (web.stored("link")["secret"], web.stored("token", "session"), web.service.url):
        assert secret not in seen_by_page
        assert secret not in str(site.requests)
    assert tab.page.evaluate("window.chrome?.runtime") is None

    sent_to_ecolink = str([(call.url, call.headers, call.post_data) for call in web.calls])
    assert "An old answer" in sent_to_ecolink
    assert SITE_TOKEN not in sent_to_ecolink + str(tab.page.evaluate("heard"))


def test_the_page_can_cause_only_capture_and_recall(web, site):
    tab = web.chat(site.chat(f"Noted.\n\n{tag('kept', 'A kept fact')}"))
    expect(tab.chips.get_by_role("button", name="Undo")).to_be_visible()
    call = {"method": "POST", "path": "/entries", "body": {"content": "Forged"}}
    kinds = ("api", "undo", "connect", "decode", "makePrivate", "fileChat", "constructor")
    selection = {"kind": "selection", "conversation": "c", "raw": "x", "capturedAt": "now"}

    tab.page.evaluate(_FORGE, [call | {"type": kind} for kind in kinds])
    tab.page.evaluate(_FORGE, [selection | {"type": "response", "content": "Forged"}])
    tab.page.locator(".ecolink-footer button").evaluate_all("all => all.forEach(it => it.click())")

    tab.send("Hello")
    called = {call.url.rpartition("/")[2] for call in web.calls}
    assert called <= {"captures", "recall", "sent", "status", "token", "pools?kind=project", "pool"}
    assert [row["key"] for row in web.entries()] == ["kept"]
    expect(tab.page.locator("dialog")).to_have_count(0)


def test_the_page_cannot_read_the_editor(web, site):
    tab = web.chat(site.chat("Some text"))

    expect(tab.editor().content).to_have_value("Some text")

    assert tab.page.locator("dialog iframe").evaluate("frame => frame.contentDocument") is None


def test_the_page_can_neither_read_nor_pick_an_offer(web, site):
    row = web.add_fact(SPARE_KEY, "spare_key", private=True)
    chat, question = site.chat("Hello"), WHERE
    tab = web.chat(chat)
    tab.page.evaluate(_LISTEN)
    idle = tab.type("Good morning")
    expect(idle.line).to_be_hidden()
    place_when_idle = idle.box
    strip = tab.type(question)
    expect(strip.offers).to_contain_text("blue pot")
    wishes = {"include": [row["ref"]], "preview": True, "choices": {"picks": [{"ref": row["ref"]}]}}
    recall = {"conversation": chat.id, "prompt": question, "ticket": "t", "parentMessageId": 2}

    tab.page.evaluate(_FORGE, [recall | wishes | {"type": it} for it in ("recall", "preview")])
    tab.page.evaluate(_REACH_FOR_THE_STRIP, [f"{web.origin}/strip/strip.html#guess", strip.box])
    web.until(lambda: "recalled" in str(tab.page.evaluate("heard")))

    assert strip.box == place_when_idle
    assert tab.page.evaluate("document.getElementById('ecolink-strip').shadowRoot") is None
    own = web.until(lambda: [one for one in tab.page.frames if one.url.endswith("#guess")])[0]
    expect(own.locator("#line")).to_be_hidden()
    assert "blue pot" not in tab.enter()
    seen_by_page = tab.page.evaluate(_ALL_THE_PAGE_HAS)
    assert [secret for secret in ("blue pot", "spare_key") if secret in seen_by_page] == []


def test_the_page_cannot_read_a_pick_before_the_user_sends_it(web, site):
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    chat = site.chat("Hello")
    tab = web.chat(chat)
    tab.page.evaluate(_LISTEN)
    tab.type(WHERE).pick(SPARE_KEY)
    tab.page.get_by_role("button", name="DeepThink").click()
    recall = {"conversation": chat.id, "prompt": WHERE, "ticket": "t", "parentMessageId": 2}

    tab.page.evaluate(_FORGE, [recall | {"type": "recall"}])
    web.until(lambda: "recalled" in str(tab.page.evaluate("heard")))

    assert "blue pot" not in tab.page.evaluate(_ALL_THE_PAGE_HAS)
    assert SPARE_KEY in tab.enter()


def test_a_message_that_the_page_sends_by_itself_carries_no_pick_and_says_so(web, site):
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat()
    tab.type(WHERE).pick(SPARE_KEY)

    with tab.exchange():
        tab.composer.evaluate(_PRETEND_TO_SEND)

    assert SPARE_KEY not in site.prompts[-1]
    expect(tab.missed).to_contain_text("did not see you send")


def test_a_click_through_something_that_covers_the_strip_picks_nothing(web):
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat()
    strip = tab.type(WHERE)
    expect(strip.offers).to_be_visible()

    tab.page.evaluate(_COVER)
    web.until(lambda: not strip.is_in_plain_sight)
    strip.offers.click()

    expect(strip.line.get_by_role("alert")).to_contain_text("is over this strip")
    assert SPARE_KEY not in tab.enter()


def test_a_strip_that_jumps_under_the_pointer_takes_no_click(web):
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat()
    strip = tab.type(WHERE)
    strip.offers.hover()
    x, y = middle_of(strip.offers.bounding_box())

    assert tab.page.evaluate(_JUMP_TO, [x, y - 200, 200]) != "ecolink-strip"

    strip.offers.hover()
    assert middle_of(strip.offers.bounding_box()) == (x, y - 200)
