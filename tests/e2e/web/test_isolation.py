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
    row = web.add_fact("The spare key is under the blue pot", "spare_key", private=True)
    chat, question = site.chat("Hello"), "Where is the spare key?"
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
