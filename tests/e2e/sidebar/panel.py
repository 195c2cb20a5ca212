"""The Memory pool panel in DSH's web UI, driven by the words that a user sees."""

from playwright.sync_api import expect

WORDS = {
    "en": {
        "sidebar": "Open right sidebar",
        "new": "New Session",
        "memories": "Memories",
        "conversation": "This conversation",
        "suggestions": "Suggestions",
        "back": "Back",
        "whole": "Inject the whole text",
        "page": "Inject this page",
        "pointer": "Inject a pointer",
        "pending": "Pending",
        "admitted": "In context",
    },
    "zh": {
        "sidebar": "打开右侧边栏",
        "new": "新会话",
        "memories": "记忆",
        "conversation": "本对话",
        "suggestions": "待审",
        "back": "返回",
        "whole": "注入全文",
        "page": "注入本页",
        "pointer": "注入指针",
        "pending": "待进入上下文",
        "admitted": "已进入上下文",
    },
}
SCREEN = {"width": 1440, "height": 900}
# With no network DSH's UI would stay at "Disconnected".
ONLINE = "Object.defineProperty(navigator, 'onLine', {get: () => true})"


class Panel:
    """`Panel(page, host).open()`. `language` must be that of the page's browser context."""

    def __init__(self, page, host, language="en"):
        self.page, self.host, self.words = page, host, WORDS[language]
        self.root = page.get_by_test_id("ecolink-panel").filter(visible=True)
        self.search_box = self.root.get_by_role("searchbox")
        self.rows = self.root.locator(".ecolink-row").filter(visible=True)
        self.text = self.root.get_by_test_id("ecolink-text")
        self.notice = page.locator(".ecolink-dock")
        self.message_box = page.locator("[contenteditable=true]").filter(visible=True)
        self.alert = self.root.get_by_role("alert")

    def open(self):
        """Load DSH, which shows a blank conversation, and open the panel from its Start tab."""
        self.load()
        return self.show()

    def load(self):
        self.page.add_init_script(ONLINE)
        self.page.goto(self.host.url, timeout=120_000)

    def open_sidebar(self):
        self.page.get_by_role("button", name=self.words["sidebar"]).click(timeout=120_000)

    def show(self):
        self.open_sidebar()
        self.page.locator("[data-sidebar-right-guide-entry=ecolink]").filter(visible=True).click()
        expect(self.root).to_be_visible()
        return self

    def start_conversation(self):
        """DSH reuses a blank conversation, so the one on show must have had a turn."""
        self.page.get_by_role("button", name=self.words["new"]).filter(
            has_text=self.words["new"]
        ).click()
        return self.show()

    def choose_workspace(self, name):
        """On the screen of a new conversation, which DSH then replaces with another."""
        self.page.get_by_role("button", name="Choose workspace").click()
        self.page.get_by_role("menuitem", name=name).click()

    @property
    def conversation(self):
        return self.root.get_attribute("data-conversation")

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def view(self, name):
        self.root.get_by_role("tab", name=self.words[name]).click()

    def search(self, words):
        self.search_box.fill(words)

    def row(self, name):
        return self.rows.filter(has=self.page.get_by_text(name, exact=True))

    def group(self, title):
        """A section of the "This conversation" view."""
        return self.root.get_by_role("region", name=title, exact=True)

    def choose(self, menu, option):
        self.root.get_by_role("button", name=menu).and_(
            self.root.locator("[aria-haspopup]")
        ).click()
        self.page.get_by_role("menuitem", name=option).click()

    def preview(self, name):
        self.row(name).locator(".ecolink-open").click()
        expect(self.text).to_be_visible()

    def back(self):
        self.button(self.words["back"]).click()

    def reach(self, label):
        """A position of the control for who gets a memory."""
        return self.root.locator(".ecolink-reach [aria-pressed]").get_by_text(label, exact=True)

    def expect_reach(self, label):
        expect(self.root.locator("[aria-pressed=true]")).to_have_text(label)

    def type_command(self, line):
        """Into DSH's real message box."""
        self.message_box.click()
        self.page.keyboard.insert_text(line)
        self.page.keyboard.press("Enter")

    def offer(self, form="whole"):
        """The line of the open memory for "whole", "page" or "pointer"."""
        return self.root.locator(f"[data-form={form}]")

    def inject(self, form="whole"):
        self.button(self.words[form]).click()
        self.expect_status(form, "pending")

    def expect_status(self, form, status):
        expect(self.offer(form)).to_contain_text(self.words[status])

    def send(self, text="Hello"):
        """Run a turn in the panel's conversation, and return the request that the model got."""
        return self.host.prompt(self.conversation, text)
