"""Chromium with the unmodified extension, used as a person uses it."""

import json
import re
import signal
from contextlib import contextmanager
from uuid import uuid4

from playwright.sync_api import expect

from tests.e2e.web.stand_in import ORIGIN, as_reply
from tests.support.chromium import QUIET_FLAGS, chromium_path
from tests.support.waiting import eventually

# A busy test machine may miss recall's 300 ms, so the page's timers are given longer.
_SLOW_TIMERS = """{
  const start = setTimeout;
  window.setTimeout = (action, ms, ...rest) => start(action, ms * 100, ...rest);
}"""
_GO = "url => site.open(url).then(() => new Promise(requestAnimationFrame))"
_NUDGE_EDITOR = "(document.querySelector('iframe')?.contentWindow ?? window).postMessage('', '*')"


class Browser:
    """It can reach loopback and the stand-in site, and calls no Ecolink until it is connected."""

    def __init__(self, playwright, ecolink, site, **options):
        self.ecolink, self.site, self.service = ecolink, site, ecolink.serve()
        self.folder = ecolink.json("extension")["folder"]
        self.playwright = playwright
        self.options = {"executable_path": chromium_path(), "locale": "en-US"} | options
        self.calls, self.errors = [], []
        self.launch()

    def launch(self):
        hosts = f"MAP chat.deepseek.com 127.0.0.1:{self.site.port}, MAP * ~NOTFOUND"
        self.context = self.playwright.chromium.launch_persistent_context(
            self.ecolink.folder / "profile",
            ignore_default_args=["--disable-extensions"],
            args=[
                *QUIET_FLAGS,
                f"--disable-extensions-except={self.folder}",
                f"--load-extension={self.folder}",
                "--ignore-certificate-errors",
                f"--host-resolver-rules={hosts}, EXCLUDE 127.0.0.1",
            ],
            **self.options,
        )
        self.context.on("request", self._note_call)
        self.context.on("weberror", lambda failure: self.errors.append(failure.error))
        self.blank = self.context.pages[0]
        worker = self.until(lambda: self.context.service_workers)[0]
        self.origin = worker.url.removesuffix("/worker/main.js")
        # A page of the extension's own, from which to look at its state.
        self.blank.goto(f"{self.origin}/manifest.json")

    def _note_call(self, request):
        if request.service_worker and request.url.startswith("http"):
            self.calls.append(request)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.context.close()

    def until(self, probe):
        """Like `eventually`, while Playwright goes on hearing events."""
        return eventually(lambda: self.blank.wait_for_timeout(1) or probe(), 60)

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def popup(self, over=None):
        """The popup as it opens over a tab. Playwright cannot press a toolbar button."""
        page = self.context.new_page()
        if over:
            over.page.bring_to_front()
        page.goto(f"{self.origin}/popup/popup.html")
        return page

    def sign_in(self):
        return self.open(self.service.sign_in_link)

    def ask_to_connect(self, address=None):
        """Return the page that the extension opens."""
        popup = self.popup()
        expect(popup.locator("#address")).not_to_be_empty()
        popup.locator("#address").fill(address or self.service.url)
        with self.context.expect_page(lambda page: not page.url.startswith(self.origin)) as opened:
            popup.locator("#connect").click()
        popup.close()
        return opened.value

    def connect(self, address=None):
        approval = self.ask_to_connect(address)
        approval.locator("#extension-approval button").click()
        self.until(lambda: self.stored("link")["state"] == "connected")
        self.until(lambda: self.stored("instruction"))
        approval.close()

    def chat(self, chat=None, *, real_timers=False, **switches):
        """Open a chat, or the front page. Switches: `usesFetch`, `dropsTags`, `hangsUp`."""
        page = self.context.new_page()
        habits = f"Object.assign(window, {json.dumps(switches)});"
        timers = "" if real_timers else _SLOW_TIMERS
        page.add_init_script(f"if (location.origin === '{ORIGIN}') {{ {habits} {timers} }}")
        page.goto(chat.url if chat else ORIGIN)
        return ChatTab(self, page).loaded()

    @contextmanager
    def service_stopped(self):
        self.service.stop()
        try:
            yield
        finally:
            self.service = self.ecolink.serve(port=self.service.port)

    @contextmanager
    def service_frozen(self):
        self.service.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.service.process.send_signal(signal.SIGCONT)

    def stop_worker(self):
        session = self.context.new_cdp_session(self.blank)
        states = []
        session.on(
            "ServiceWorker.workerVersionUpdated", lambda news: states.extend(news["versions"])
        )
        session.send("ServiceWorker.enable")
        session.send("ServiceWorker.stopAllWorkers")
        self.until(lambda: any(state["runningStatus"] == "stopped" for state in states))
        session.detach()

    def stored(self, key, area="local"):
        return self.blank.evaluate(f"chrome.storage.{area}.get(null)").get(key)

    def badge(self):
        return self.blank.evaluate("chrome.action.getBadgeText({})")

    def calls_to(self, path):
        return [call for call in self.calls if call.url.partition("?")[0].endswith(path)]

    def entries(self, **filters):
        return self.service.api.get("entries", params=filters).raise_for_status().json()["items"]

    def text_of(self, key):
        """The stored text under a name, or None."""
        for row in self.entries(key=key):
            return self.service.api.get(f"entries/{row['ref']}/content").json()["content"]
        return None

    def add_fact(self, content, key=None, *, universal=False, pool=None, private=None):
        fact = {"content": content, "key": key, "pool": pool, "private": private}
        body = {name: value for name, value in fact.items() if value is not None}
        row = self.service.api.post("entries", json=body).raise_for_status().json()
        return self.change(row, injectionPolicy="universal") if universal else row

    def add_artifact(self, name, content, **more):
        body = {"name": name, "content": content, "requestId": str(uuid4()), **more}
        return self.service.api.post("artifacts", json=body).raise_for_status().json()

    def file_chat(self, chat, project):
        self.service.api.put(f"chats/{chat.id}/pool", json={"name": project}).raise_for_status()

    def change(self, row, **changes):
        body = {"version": row["version"], **changes}
        return self.service.api.patch(f"entries/{row['ref']}", json=body).raise_for_status().json()

    def switch(self, name, *, on, over=None):
        """Set one of the popup's switches: `recall`, `harvest` or `paused`."""
        before = self._switches()
        popup = self.popup(over)
        expect(popup.locator("#state")).to_have_text("Connected")
        popup.locator(f"#{name}").set_checked(on)
        self.until(lambda: self._switches() != before)
        popup.close()

    def _switches(self):
        session = self.blank.evaluate("chrome.storage.session.get(null)").values()
        new_chats = [one for one in session if isinstance(one, dict) and one.get("isPaused")]
        return new_chats, [self.stored(key) for key in ("recall", "harvest", "pausedChats")]


class ChatTab:
    def __init__(self, browser, page):
        self.browser, self.site, self.page = browser, browser.site, page
        self.rows = page.locator("[data-virtual-list-item-key]")
        self.answers = page.locator(".ds-assistant-message-main-content")
        self.bubbles = page.locator(".ds-collapsible-text")
        self.chips = page.locator(".ecolink-chip")
        self.added = page.locator(".ecolink-added")
        self.notice = page.locator("#ecolink-notice")
        self.composer = page.locator(".composer textarea")
        self.missed = page.locator(".ecolink-missed")

    def loaded(self):
        self.page.locator("body[data-ready]").wait_for()
        return self

    def reload(self):
        self.page.reload()
        return self.loaded()

    def go(self, url):
        """Move inside the site, without a reload."""
        self.page.bring_to_front()
        self.page.evaluate(_GO, url)

    @property
    def endings(self):
        return self.page.evaluate("site.endings")

    def start(self, prompt, answer="OK."):
        self.site.replies.append(as_reply(answer))
        self.composer.fill(prompt)
        self.composer.press("Enter")

    def type(self, words):
        """Type without sending, and return the strip once the user could have seen it."""
        self.page.bring_to_front()
        self.composer.fill(words)
        strip = Strip(self.browser.until(lambda: self.page.frame(url=re.compile("/strip/"))))
        if words:
            # The strip refuses a pick until the browser has told it so, which takes a moment.
            self.browser.until(lambda: strip.is_in_plain_sight)
        return strip

    def enter(self, answer="OK.", **waiting):
        """Send what has been typed, and return the prompt as the site got it."""
        self.site.replies.append(as_reply(answer))
        with self.exchange(**waiting):
            self.composer.press("Enter")
        return self.site.prompts[-1]

    @contextmanager
    def exchange(self, *, delivered=True):
        """Wait for the stream that the block starts, and for Ecolink to have heard of it."""
        ended, captured = len(self.endings), len(self._harvests())
        yield
        self.browser.until(lambda: len(self.endings) > ended)
        if delivered:
            self.browser.until(lambda: len(self._harvests()) > captured)
            self.browser.until(lambda: not self.browser.stored("outbox"))

    def _harvests(self):
        bodies = (call.post_data_json for call in self.browser.calls_to("/captures"))
        return [body for body in bodies if body["kind"] == "stream" and "capturedAt" in body]

    def send(self, prompt, answer="OK.", **waiting):
        """Return the prompt as the site got it."""
        self.composer.fill(prompt)
        return self.enter(answer, **waiting)

    def press(self, label, answer):
        """Press one of the site's own buttons under the last answer."""
        self.site.replies.append(as_reply(answer))
        with self.exchange():
            self.rows.last.get_by_role("button", name=label).click()

    def edit_last(self):
        self.page.get_by_role("button", name="Edit").last.click()
        return self.rows.locator("textarea")

    def editor(self, row=None):
        (row or self.rows.last).locator(".ecolink-save").click()
        return Editor(self.page.frame_locator("dialog.ecolink-editor iframe"), self)


class Strip:
    def __init__(self, frame):
        self.frame, self.line = frame, frame.locator("#line")
        self.going, self.offers = frame.locator("#going button"), frame.locator("#offers button")
        self.project = frame.get_by_label("This chat's project")
        self.project_in_force = self.project.locator("option:checked")

    def pick(self, text):
        """Click an offer and see it join. A script could press Enter before the click arrives."""
        self.offers.filter(has_text=text).click()
        expect(self.going.filter(has_text=text)).to_be_visible()

    def remove(self, text):
        self.going.filter(has_text=text).click()
        expect(self.offers.filter(has_text=text)).to_be_visible()

    @property
    def is_in_plain_sight(self):
        return self.frame.evaluate("import('./sight.js').then((it) => it.isInPlainSight())")

    @property
    def box(self):
        return self.frame.frame_element().bounding_box()


class Editor:
    def __init__(self, frame, tab=None):
        self.frame, self.tab = frame, tab
        self.name, self.content = frame.locator("#name"), frame.locator("#content")
        self.source, self.problem = frame.locator("#source"), frame.locator("#problem")
        self.choices = frame.locator(".choice")

    def press(self, label):
        """Set off from outside: Playwright can hang on input to a frame that then closes."""
        button = self.frame.get_by_role("button", name=label, exact=True)
        expect(button).to_be_enabled()
        button.evaluate("it => addEventListener('message', () => it.click(), {once: true})")
        button.page.evaluate(_NUDGE_EDITOR)

    def choose(self, choice):
        """By keyboard, since a click can miss a frame that has only just been drawn."""
        choice.press("Enter")

    def save_as(self, name):
        self.name.fill(name)
        self.press("Save")
        expect(self.tab.page.locator("dialog")).to_have_count(0)
        expect(self.tab.notice).to_have_text("Saved to Ecolink.")
        return self.tab.browser.text_of(name)
