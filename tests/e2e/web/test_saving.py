"""Saving a whole answer."""

import threading

import pytest
from playwright.sync_api import expect

from tests.e2e.web.browser import Editor
from tests.e2e.web.stand_in import Reply
from tests.support.tags import tag

PLAN = (
    "## 番茄 plan\r\n\r\nWater **twice** a day.[reference:0]  \r\n\r\n"
    "```python\r\nif dry:\r\n\twater(ml=300)\r\n```\n\nYield is \\(x^2\\), see `pots`. 🍅\n\n"
    "| Bed | Litres |\n|---|--:|\n| [North](https://example.org/n) | 15000 |\n\n3. Sow\n4. Pick\n"
)


@pytest.mark.parametrize("uses_fetch", [False, True], ids=["xhr", "fetch"])
def test_a_live_answer_is_saved_exactly_and_without_its_thinking(web, site, uses_fetch):
    tab = web.chat(usesFetch=uses_fetch)
    tab.send("A plan, please", Reply(PLAN, thinking="They want a plan."))

    editor = tab.editor()

    expect(editor.name).to_have_value("番茄 plan")
    expect(editor.source).to_contain_text("as it arrived")
    assert editor.save_as("Tomatoes") == PLAN
    assert [request.endpoint for request in site.requests] == ["create", "completion"]


@pytest.mark.parametrize("uses_fetch", [False, True], ids=["xhr", "fetch"])
def test_the_end_of_a_stream_is_kept_when_the_site_hangs_up_on_seeing_it(web, uses_fetch):
    tab = web.chat(usesFetch=uses_fetch, hangsUp=True)

    tab.send("Go", f"Done.\n\n{tag('soil', 'Has clay soil')}")

    assert web.text_of("soil") == "Has clay soil"
    expect(tab.editor().source).to_contain_text("as it arrived")


def test_an_answer_that_a_search_splits_in_two_is_one_answer(web):
    ending = f"It is **May**.\n\n{tag('crop', 'Grows peas')}"
    tab = web.chat()

    tab.send("When?", Reply("Let me look.\n\n", after_search=ending))

    expect(tab.answers).to_have_text(["Let me look.", "It is May."])
    expect(tab.chips).to_contain_text("Remembered")
    assert tab.editor().save_as("Peas") == f"Let me look.\n\n{ending}"


def test_editing_leaves_the_other_line_ends_as_they_were(web, site):
    editor = web.chat(site.chat("one\r\ntwo\rthree\nfour\r\n")).editor()
    expect(editor.content).to_have_value("one\ntwo\nthree\nfour\n")

    editor.content.fill("one\ntwo\nthree\nfour\nfive")

    assert editor.save_as("Lines") == "one\r\ntwo\rthree\nfour\r\nfive"


def test_an_old_answer_in_a_recycled_row_of_a_cached_chat_comes_from_history(web, site):
    chat = site.chat(PLAN, *(f"Answer **{number}**" for number in range(2, 7)))
    tab = web.chat(chat).reload()
    expect(tab.rows.nth(1).locator(".ecolink-save")).to_be_visible()
    tab.page.evaluate("site.scrollUp(6)")
    assert len(site.requests) == 2

    editor = tab.editor(tab.rows.nth(1))

    expect(editor.source).to_contain_text("history")
    assert editor.save_as("Old") == PLAN
    versions = [query.get("cache_version") for query in site.requests_to("history_messages")]
    assert versions == [None, "12", None]


def test_of_two_answers_that_look_alike_the_rows_own_is_saved(web, site):
    tab = web.chat(site.chat("The **same** words", "The same **words**", "The same **words**"))

    assert tab.editor(tab.rows.nth(1)).save_as("First") == "The **same** words"
    assert tab.editor(tab.rows.nth(3)).save_as("Second") == "The same **words**"


def test_a_draft_does_not_stand_in_for_another_answer_that_looks_alike(web, site):
    tab = web.chat(site.chat("The **same** words", "The same **words**"))
    editor = tab.editor(tab.rows.nth(1))
    editor.name.fill("First")
    editor.press("Close")

    assert tab.editor().save_as("Second") == "The same **words**"
    expect(tab.editor(tab.rows.nth(1)).name).to_have_value("First")


def test_a_draft_of_a_new_answer_is_found_once_its_row_has_an_id(web):
    tab = web.chat()
    tab.send("Go", "Some text")
    tab.editor().content.fill("Some text, improved")
    web.until(lambda: "improved" in str(web.blank.evaluate("chrome.storage.local.get(null)")))

    assert tab.reload().editor().save_as("Kept") == "Some text, improved"
    assert "improved" not in str(web.blank.evaluate("chrome.storage.local.get(null)"))


def test_an_old_answer_is_not_mistaken_for_a_live_one_that_looks_alike(web, site):
    tab = web.chat(site.chat("The **same** words"))
    tab.send("Again", "The same **words**")

    assert tab.editor(tab.rows.nth(1)).save_as("Old") == "The **same** words"


@pytest.mark.parametrize("twin", ["The **same** words", "The same **words**"])
def test_the_user_picks_when_answers_look_alike_and_the_row_has_no_id(web, twin):
    tab = web.chat()
    tab.send("Once", "The **same** words")
    tab.send("Twice", twin)

    editor = tab.editor(tab.rows.nth(1))
    editor.choose(editor.choices.first)

    expect(editor.source).to_contain_text("Check")
    assert editor.save_as("Picked") == "The **same** words"


@pytest.mark.parametrize("button", ["Continue", "Resume"])
def test_an_unfinished_answer_is_not_offered_until_it_is_continued(web, button):
    tab = web.chat()
    tab.send("Go", Reply("The first half", status="INCOMPLETE"))
    editor = tab.editor()
    expect(editor.choices).to_be_disabled()
    expect(editor.choices).to_contain_text("incomplete")
    editor.press("Close")

    tab.press(button, " and the second")

    assert tab.editor().save_as("Whole") == "The first half and the second"


def test_a_regenerated_answer_is_saved_and_the_other_branch_can_be_picked(web):
    tab = web.chat()
    tab.send("Go", "First try")
    tab.press("Regenerate", "Second try")
    editor = tab.editor()
    expect(editor.content).to_have_value("Second try")

    editor.press("Pick another answer")
    editor.choose(editor.choices.filter(has_text="on another branch"))

    assert editor.save_as("Try") == "First try"


def test_an_answer_that_ends_in_another_chat_stays_with_its_own(web, site):
    gate, other, tab = threading.Event(), site.chat("Another chat's answer"), web.chat()
    answer = f"A long answer about beans.\n\n{tag('crop', 'Grows beans')}"
    with tab.exchange():
        tab.start("Go", Reply(answer, gate=gate))
        expect(tab.answers).to_contain_text("A long")
        own_url = tab.page.url
        tab.go(other.url)
        gate.set()

    assert tab.editor().save_as("Other") == "Another chat's answer"
    own_pool = web.service.api.get(f"chats/{own_url.rpartition('/')[2]}/pool").json()
    assert web.entries(key="crop")[0]["poolId"] == own_pool["id"]
    tab.go(own_url)
    assert tab.editor().save_as("Own") == answer


def test_a_failed_read_can_be_retried(web, site):
    tab = web.chat(site.chat("An **old** answer"))
    site.history_is_down = True
    editor = tab.editor()
    expect(editor.frame.get_by_role("alert")).to_contain_text("could not be read")

    site.history_is_down = False
    editor.press("Try again")

    assert editor.save_as("Retried") == "An **old** answer"


def test_the_pages_text_is_offered_as_what_it_is(web, site):
    tab = web.chat(site.chat("An **old** `answer`"))
    site.history_is_down = True
    editor = tab.editor()

    editor.press("Use the page's text instead")

    expect(editor.source).to_contain_text("not the source")
    assert editor.save_as("Copied") == "An old `answer`"


def test_a_name_in_use_shows_what_is_there_and_asks(web, site):
    tab = web.chat(site.chat("The <b>earlier</b> text", "The later text"))
    tab.editor(tab.rows.nth(1)).save_as("Plan")
    editor = tab.editor()
    editor.name.fill("Plan")

    editor.press("Save")

    expect(editor.frame.locator("#conflict-text")).to_have_text("The <b>earlier</b> text")
    assert web.text_of("Plan") == "The <b>earlier</b> text"
    editor.press("Save as a new version")
    web.until(lambda: web.text_of("Plan") == "The later text")
    versions = web.service.api.get(f"entries/{web.entries()[0]['ref']}/versions").json()
    assert len(versions["items"]) == 2


def test_a_blank_or_oversized_text_is_not_saved(web, site):
    editor = web.chat(site.chat("Some text")).editor()

    for text, reason in ((" \n", "empty"), ("x" * 1_500_001, "1500000")):
        editor.content.fill(text)
        editor.press("Save")
        expect(editor.problem).to_contain_text(reason)

    assert web.entries() == []


def test_a_failed_save_survives_the_tab_and_its_retry_has_the_same_request_id(web, site):
    chat = site.chat("Some text")
    tab = web.chat(chat)
    editor = tab.editor()
    editor.content.fill("Some text, improved")
    with web.service_stopped():
        editor.press("Save")
        expect(editor.problem).to_contain_text("Could not save")
        expect(editor.content).to_have_value("Some text, improved")
        tab.page.close()
    kept = str(web.blank.evaluate("chrome.storage.local.get(null)"))

    editor = web.chat(chat).editor()
    expect(editor.content).to_have_value("Some text, improved")
    editor.press("Save")

    assert web.until(lambda: web.text_of("Some text")) == "Some text, improved"
    assert web.calls_to("/artifacts")[-1].post_data_json["requestId"] in kept


def test_a_draft_can_be_finished_from_the_popup(web, site):
    tab = web.chat(site.chat("Line\r\nends"))
    editor = tab.editor()
    editor.name.fill("Unfinished")
    popup = web.popup()
    tab.page.close()

    with web.context.expect_page() as opened:
        popup.get_by_role("link", name="Unfinished").click()
    Editor(opened.value).press("Save")

    expect(opened.value.get_by_role("status")).to_have_text("Saved as “Unfinished”.")
    assert web.text_of("Unfinished") == "Line\r\nends"
    popup.reload()
    expect(popup.locator("#entries")).to_contain_text("Unfinished")
    expect(popup.locator("#drafts")).to_be_hidden()


def test_saving_another_answer_leaves_the_draft_of_this_one(web, site):
    tab = web.chat(site.chat("The first answer", "The second answer"))
    editor = tab.editor()
    editor.content.fill("The second answer, much improved")

    editor.press("Pick another answer")
    editor.choose(editor.choices.first)

    assert editor.save_as("First") == "The first answer"
    expect(tab.editor().content).to_have_value("The second answer, much improved")


def test_an_answer_that_is_still_being_written_says_so_and_can_be_tried_again(web):
    tab, gate, text = web.chat(), threading.Event(), "A long answer about beans, and about peas."
    with tab.exchange():
        tab.start("Go", Reply(text, gate=gate))
        expect(tab.answers).to_contain_text("A long")
        editor = tab.editor()
        expect(editor.frame.get_by_role("alert")).to_contain_text("still being written")
        gate.set()

    editor.press("Try again")

    assert editor.save_as("Beans") == text


def test_an_answer_is_saved_to_its_chat_s_project_unless_the_user_chooses_another(web, site):
    chat = site.chat("The first answer", "The second answer")
    web.file_chat(chat, "greenhouse")
    tab = web.chat(chat)
    editor = tab.editor(tab.rows.nth(1))
    expect(editor.frame.locator("#project option:checked")).to_have_text("greenhouse")
    editor.save_as("First")

    editor = tab.editor()
    editor.frame.locator("#project").select_option(label="New project…")
    editor.frame.get_by_label("The new project's name").fill("orchard")
    editor.frame.get_by_label("Private").press("Space")
    editor.save_as("Second")

    saved = [(row["pool"], row["private"]) for row in web.entries()]
    assert saved == [("orchard", True), ("greenhouse", False)]


@pytest.mark.parametrize(("button", "count"), [("Save as a new version", 1), ("Keep both", 2)])
def test_the_name_of_a_moved_artifact_asks(web, site, button, count):
    web.change(web.add_artifact("Plan", "The earlier text"), pool="archive")
    tab = web.chat(site.chat("The later text"))
    editor = tab.editor()
    editor.name.fill("Plan")

    editor.press("Save")
    expect(editor.frame.locator("#conflict")).to_contain_text("is now in “archive”")
    editor.press(button)

    expect(tab.notice).to_have_text("Saved to Ecolink.")
    assert (len(web.entries()), web.text_of("Plan")) == (count, "The later text")


def test_a_searched_answer_keeps_its_sources(web):
    tab, text = web.chat(), "Sow in May.[citation:2]"
    tab.send("When?", Reply(text, pages=["https://example.org/a", "https://example.org/b"]))

    assert tab.editor().save_as("Sowing") == text

    page = web.service.api.get(f"entries/{web.entries()[0]['ref']}/content").json()
    assert page["sources"] == [{"index": 2, "title": "", "url": "https://example.org/b"}]
