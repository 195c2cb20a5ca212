"""The popup and the context menu."""

from playwright.sync_api import expect

from tests.e2e.web.stand_in import ORIGIN
from tests.support.tags import tag

_CHOOSE_MENU_ITEM = """async () => {
  const [tab] = await chrome.tabs.query({ url: "https://chat.deepseek.com/*" });
  chrome.contextMenus.onClicked.dispatch({ selectionText: "flattened", frameId: 0 }, tab);
}"""


def test_it_lists_searches_and_inserts_a_whole_entry(web, site):
    long_text = "<b>Soup</b> recipe\n" + "Stir. " * 1500
    web.add_fact(long_text, "soup")
    web.add_fact("Likes tea", "drink")
    tab = web.chat(site.chat("Hello"))
    tab.composer.fill("Use this: ")
    popup = web.popup(over=tab)
    expect(popup.locator("#entries b")).to_have_text(["drink", "soup"])

    popup.get_by_role("searchbox").fill("recipe")
    expect(popup.locator("#entries .preview")).to_contain_text(["<b>Soup</b> recipe"])
    expect(popup.locator("#entries li")).to_have_count(1)
    popup.get_by_role("button", name="Insert").dblclick(delay=100)

    expect(popup.get_by_role("button", name="Inserted")).to_be_visible()
    expect(tab.composer).to_have_value(f"Use this: \nsoup: {long_text}\n")
    assert long_text.strip() in tab.enter()


def test_a_long_list_says_how_much_it_shows_and_goes_on(web):
    for number in range(12):
        web.add_fact(f"Bed {number} has beans")
    popup = web.popup()

    popup.get_by_role("button", name="Show more (10 of 12 shown)").click()

    expect(popup.locator("#entries li")).to_have_count(12)
    expect(popup.locator("#more")).to_be_hidden()


def test_the_switches_work_while_ecolink_hangs(web):
    with web.service_frozen():
        popup = web.popup()
        popup.locator("#recall").uncheck()
        web.until(lambda: web.stored("recall") is False)
        expect(popup.locator("#state")).to_have_text("Offline", timeout=20_000)


def test_it_says_when_the_text_did_not_reach_the_composer(web):
    web.add_fact("Likes tea")
    tab = web.chat(hasNoComposer=True)
    popup = web.popup(over=tab)

    popup.get_by_role("button", name="Insert").click()

    expect(popup.get_by_role("alert")).to_contain_text("did not reach")


def test_a_chat_is_filed_under_a_project_and_its_facts_follow_a_correction(web):
    web.add_fact("Deploys on Fridays", pool="shop")
    tab = web.chat()
    tab.send("Beans", tag("crop", "Grows beans"))
    popup = web.popup(over=tab)
    project = popup.get_by_label("This chat's project")

    project.select_option(label="shop")
    web.until(lambda: web.entries(key="crop")[0]["pool"] == "shop")
    expect(popup.locator("#filed")).to_be_visible()
    project.select_option(label="New project…")
    popup.get_by_label("The new project's name").fill("阳台 garden")
    popup.get_by_role("button", name="Create").click()

    expect(project.locator("option:checked")).to_have_text("阳台 garden")
    tab.send("Peas", tag("next_crop", "Will grow peas"))
    assert [row["pool"] for row in web.entries()] == ["阳台 garden", "阳台 garden", "shop"]


def test_recall_and_harvest_each_have_a_switch(web):
    web.add_fact("Is called Mei", "user_name", universal=True)
    popup = web.popup()
    expect(popup.locator("#recall")).to_be_checked()

    popup.locator("#recall").uncheck()
    web.until(lambda: web.stored("recall") is False)
    without_recall = web.chat().send("Hello", tag("kept", "A kept fact"))
    popup.locator("#recall").check()
    popup.locator("#harvest").uncheck()
    web.until(lambda: web.stored("harvest") is False)
    without_harvest = web.chat().send("Hello", tag("unkept", "An unkept fact"))

    assert ("Mei" in without_recall, "memory_write" in without_recall) == (False, True)
    assert ("Mei" in without_harvest, "memory_write" in without_harvest) == (True, False)
    assert (web.text_of("kept"), web.text_of("unkept")) == ("A kept fact", None)


def test_not_in_this_chat_leaves_other_chats_alone(web, site):
    web.add_fact("The database backup runs every Sunday")
    question, private = "When does the database backup run?", web.chat(site.chat("Hello"))
    web.popup(over=private).locator("#paused").check()
    web.until(lambda: web.stored("pausedChats"))

    assert private.send(question, tag("secret", "A private fact"), delivered=False) == question
    assert "Sunday" in web.chat().send(question, tag("open", "An open fact"))

    assert (web.text_of("secret"), web.text_of("open")) == (None, "An open fact")


def test_a_new_chat_can_be_left_out_before_its_first_message(web):
    web.add_fact("Is called Mei", "user_name", universal=True)
    tab = web.chat()
    web.switch("paused", on=True, over=tab)
    tab.reload()
    expect(web.popup(over=tab).locator("#paused")).to_be_checked()

    assert tab.send("Hello", tag("first_secret", "A private fact"), delivered=False) == "Hello"

    assert web.stored("pausedChats") == [tab.page.url.rpartition("/")[2]]
    tab.go(ORIGIN)
    assert "Mei" in tab.send("Hello")
    assert web.text_of("first_secret") is None


def test_leaving_a_paused_front_page_pauses_no_later_chat(web, site):
    web.add_fact("Is called Mei", "user_name", universal=True)
    tab = web.chat()
    web.switch("paused", on=True, over=tab)

    tab.go(site.chat("An old answer").url)
    tab.go(ORIGIN)

    assert "Mei" in tab.send("Hello")


def test_the_context_menu_saves_a_selection_with_its_line_breaks(web, site):
    tab = web.chat(site.chat("- Sow in May\n- Pick in July"))
    tab.answers.select_text()

    # Playwright cannot open the browser's own menu.
    web.context.service_workers[0].evaluate(_CHOOSE_MENU_ITEM)

    expect(tab.notice).to_have_text("Saved to Ecolink.")
    assert web.entries()[0]["preview"].split("\n")[:2] == ["Sow in May", "Pick in July"]
