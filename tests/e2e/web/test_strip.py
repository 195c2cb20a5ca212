"""The strip at the message box: what it shows is what the site receives."""

import threading

import pytest
from playwright.sync_api import expect

from tests.e2e.web.stand_in import Reply
from tests.support.tags import tag

BACKUPS = "The database backup runs every Sunday"
QUESTION = "When does the database backup run?"
SPARE_KEY = "The spare key is under the blue pot"
WHERE = "Where is the spare key?"
# Enter comes in the same task as the last character, long before the strip can have caught up.
_TYPE_WITH_ENTER = """(more) => addEventListener(
  "keydown", () => document.execCommand("insertText", false, more), { capture: true, once: true },
)"""
# Other ways to build a message box. Each is the whole page, and has `#box` and `#send`.
_OTHER_BOXES = {
    "bare": '<textarea id="box"></textarea><button id="send">Send</button>',
    "crowded": """<main tabindex="0" style="height: 90vh; padding-top: 300px; transform: scale(1)">
        <form><div><textarea id="box" cols="70"></textarea></div>
        <p><button type="button" id="send">Send</button><button type="button">Voice</button></form>
        <textarea cols="12"></textarea></main>
        <textarea cols="90" style="visibility: hidden"></textarea>
        <div style="position: fixed; inset: 0; z-index: 2147483647; pointer-events: none"></div>""",
    "editable": """<div style="position: fixed; bottom: 0; width: 600px; border-radius: 9px">
        <div id="box" contenteditable="true"><p><br></p></div>
        <button id="send">Send</button></div>""",
}
_BUILD_BOX = """async (html) => {
  const chat = await import("/chat.js");
  document.body.insertAdjacentHTML("afterbegin", html);
  // The site's policy ignores style attributes.
  for (const it of document.querySelectorAll("[style]")) it.style = it.getAttribute("style");
  const box = document.getElementById("box");
  const text = "value" in box ? "value" : "innerText";
  document.getElementById("send").onclick = () => {
    chat.send(box[text]);
    box[text] = "";
  };
}"""
_ADD_CONTROL = """({ x, y, width, height }) => {
  const control = document.body.appendChild(document.createElement("button"));
  control.style.cssText = `position: fixed; left: ${x + width - 60}px; top: ${y}px;
    width: 40px; height: ${height}px`;
}"""


def hurry(tab, more):
    tab.page.evaluate(_TYPE_WITH_ENTER, more)
    return tab.enter()


def test_what_it_showed_is_sent_without_asking_ecolink_again(web, site):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat(real_timers=True)
    strip = tab.type(QUESTION)
    expect(strip.going).to_have_text([BACKUPS])

    with tab.exchange(), web.service_frozen():
        tab.composer.press("Enter")
        expect(tab.answers).to_have_text("OK.")

    assert BACKUPS in site.prompts[-1]
    expect(tab.added.locator("summary")).to_have_text("Memories added by Ecolink: 1")
    assert tab.send(QUESTION) == QUESTION


def test_a_removed_fact_is_not_sent_and_can_be_put_back(web):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    strip = tab.type(QUESTION)

    strip.remove(BACKUPS)
    expect(tab.composer).to_be_focused()
    assert BACKUPS not in tab.enter()

    tab.type(QUESTION).remove(BACKUPS)
    strip.pick(BACKUPS)
    assert BACKUPS in tab.enter()


def test_a_private_fact_is_sent_only_when_picked_and_only_that_once(web):
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat()
    strip = tab.type(WHERE)
    expect(strip.offers).to_contain_text(["Private"])
    assert SPARE_KEY not in tab.enter()

    tab.type(WHERE).pick(SPARE_KEY)
    assert SPARE_KEY in tab.enter()

    tab.go("/")
    assert SPARE_KEY not in tab.send(WHERE)


def test_a_passage_of_a_saved_answer_is_offered_and_sent_if_picked(web):
    filler = "Turn the compost and rake the paths. " * 20
    passage = "Prune the wisteria to three buds in February."
    web.add_artifact("Year", f"## Autumn\n\n{filler}\n\n## Wisteria\n\n{passage}\n")
    tab = web.chat()
    strip = tab.type("When do I prune the wisteria?")

    expect(strip.offers).to_contain_text(["Passage"])
    strip.pick("wisteria")

    sent = tab.enter()
    assert (passage in sent, "compost" in sent) == (True, False)


def test_enter_before_it_catches_up_keeps_removals_and_holds_back_a_private_pick(web):
    web.add_fact(BACKUPS, "backup")
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    web.add_fact("Is called Mei", "user_name", universal=True)
    tab = web.chat()
    strip = tab.type(f"{QUESTION} {WHERE}")
    strip.remove("Mei")
    strip.pick(SPARE_KEY)

    sent = hurry(tab, " Thanks")

    assert [text for text in (BACKUPS, SPARE_KEY, "Mei") if text in sent] == [BACKUPS]
    expect(tab.missed).to_contain_text("private memory that you picked was not sent")


@pytest.mark.parametrize(("switch", "on"), [("paused", True), ("recall", False)])
def test_a_switch_that_is_thrown_after_typing_still_counts(web, switch, on):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    strip = tab.type(QUESTION)
    expect(strip.going).to_have_count(1)

    web.switch(switch, on=on, over=tab)

    expect(strip.line).to_be_hidden()
    assert BACKUPS not in tab.enter(delivered=False)


def test_a_fact_that_a_chip_makes_private_leaves_the_message_being_typed(web, site):
    tab = web.chat(site.chat(tag("backup", BACKUPS)))
    expect(tab.chips.locator("b")).to_have_text("Remembered")
    strip = tab.type(QUESTION)
    expect(strip.going).to_have_count(1)

    tab.chips.get_by_role("button", name="Make private").click()

    expect(strip.offers).to_contain_text(["Private"])
    assert BACKUPS not in tab.enter()


def test_it_drops_a_fact_that_went_with_the_message_still_being_answered(web):
    web.add_fact(BACKUPS, "backup")
    tab, gate = web.chat(), threading.Event()
    tab.start(QUESTION, Reply("It runs on Sundays, late in the evening.", gate=gate))
    expect(tab.answers).to_contain_text("It runs")
    strip = tab.type(QUESTION)
    expect(strip.going).to_have_count(1)

    gate.set()

    expect(strip.going).to_have_count(0)


def test_more_than_fits_the_line_unfolds_into_a_list_until_typing_goes_on(web):
    for number in range(8):
        web.add_fact(f"Keeps hive number {number} behind the shed", universal=True)
    tab = web.chat()
    strip = tab.type("Hello")
    expect(strip.going.last).not_to_be_in_viewport()
    line = strip.box

    strip.frame.get_by_role("button", name="Show as a list").click()
    expect(strip.going.last).to_be_in_viewport(ratio=1)
    tab.composer.press("!")

    web.until(lambda: strip.box == line)


def test_it_works_by_keyboard(web):
    web.add_fact(BACKUPS, "backup")
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat()
    strip = tab.type(f"{QUESTION} {WHERE}")
    expect(strip.offers).to_have_count(1)

    tab.page.keyboard.press("Alt+m")
    expect(strip.going).to_be_focused()
    for key in ("ArrowRight", "Enter"):
        tab.page.keyboard.press(key)
    expect(strip.going).to_have_count(2)
    tab.page.keyboard.press("Escape")

    expect(tab.composer).to_be_focused()
    assert SPARE_KEY in tab.enter()


def test_it_asks_nothing_while_an_input_method_is_spelling(web):
    web.add_fact("数据库备份每周日运行", "backup")
    tab = web.chat()
    strip, keyboard = tab.type(""), web.context.new_cdp_session(tab.page)

    spelling = {"text": "shujuku", "selectionStart": 7, "selectionEnd": 7}
    keyboard.send("Input.imeSetComposition", spelling)
    expect(tab.composer).to_have_value("shujuku")
    tab.page.wait_for_timeout(300)
    keyboard.send("Input.insertText", {"text": "数据库备份什么时候运行"})

    expect(strip.going).to_have_text(["数据库备份每周日运行"])
    assert not any("shujuku" in call.post_data for call in web.calls_to("/recall"))


def test_it_covers_and_moves_no_control_and_follows_the_theme(web):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat()
    before = tab.composer.bounding_box()
    strip = tab.type(QUESTION)
    expect(strip.line).to_be_visible()
    line = strip.box
    assert tab.composer.bounding_box() == before
    assert line["y"] + line["height"] <= before["y"]

    tab.page.evaluate(_ADD_CONTROL, line)
    tab.page.evaluate("document.body.className = 'dark'")

    web.until(lambda: strip.box["width"] == line["width"] - 60)
    expect(strip.frame.locator("html")).to_have_attribute("data-theme", "dark")


@pytest.mark.parametrize("html", _OTHER_BOXES.values(), ids=_OTHER_BOXES)
def test_it_works_at_a_box_of_another_make_and_with_the_send_button(web, site, html):
    web.add_fact(BACKUPS, "backup")
    web.add_fact(SPARE_KEY, "spare_key", private=True)
    tab = web.chat(hasNoComposer=True)
    tab.page.evaluate(_BUILD_BOX, html)
    tab.composer = tab.page.locator("#box")
    strip = tab.type(f"{QUESTION}\n{WHERE}")

    strip.remove(BACKUPS)
    strip.pick(SPARE_KEY)
    with tab.exchange():
        tab.page.locator("#send").click()

    assert (BACKUPS in site.prompts[-1], SPARE_KEY in site.prompts[-1]) == (False, True)


def test_without_a_message_box_that_it_can_find_sending_works_as_before(web, site):
    web.add_fact(BACKUPS, "backup")
    tab = web.chat(hasNoComposer=True)

    with tab.exchange():
        tab.page.evaluate("text => import('/chat.js').then((chat) => chat.send(text))", QUESTION)

    assert BACKUPS in site.prompts[-1]


def test_a_new_chat_is_offered_the_project_that_it_names_and_filed_as_it_begins(web):
    web.add_fact(BACKUPS, "backup", pool="bookshop")
    web.add_fact("The database backup runs nightly", "backup", pool="weblog")
    tab = web.chat()
    strip = tab.type(f"#bookshop {QUESTION}")
    expect(strip.project_in_force).to_have_text("bookshop")

    strip.frame.get_by_role("button", name="File chat here").click()
    expect(strip.frame.get_by_role("button", name="File chat here")).to_be_hidden()

    sent = tab.enter(tag("host", "Hosted in Chengdu"))
    assert (BACKUPS in sent, "nightly" in sent) == (True, False)
    assert web.entries(key="host")[0]["pool"] == "bookshop"


def test_choosing_another_project_changes_what_goes_and_moves_the_chat_s_facts(web, site):
    web.add_fact(BACKUPS, "backup", pool="bookshop")
    web.add_fact("The database backup runs nightly", "backup", pool="weblog")
    tab = web.chat(site.chat(tag("host", "Hosted in Chengdu")))
    web.until(lambda: web.text_of("host"))
    strip = tab.type(QUESTION)

    for project, word in (("bookshop", "Sunday"), ("weblog", "nightly")):
        strip.project.select_option(label=project)
        web.until(lambda project=project: web.entries(key="host")[0]["pool"] == project)
        expect(strip.going).to_have_count(1)
        expect(strip.going).to_contain_text(word)

    assert "Sunday" not in tab.enter()
