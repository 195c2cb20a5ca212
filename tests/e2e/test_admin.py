"""Looking after a pool in a real browser."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.artifacts.samples import history, message
from tests.support.installation import CASES
from tests.support.tags import tag


@pytest.fixture
def service(ecolink, page):
    """A signed-in browser, which must meet no script error and ask no other host for anything."""
    service = ecolink.serve()
    faults = []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: line.type == "error" and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith(service.url) or faults.append(sent.url))
    page.goto(service.sign_in_link)
    yield service
    assert faults == []


def go_to(page, name):
    page.locator("#nav-sidebar-apps").get_by_role("link", name=name).click()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def told(page, text):
    expect(page.get_by_text(text)).to_be_visible()


def rows(page):
    return page.locator("tr.data-row")


def find(page, words):
    go_to(page, "Memories")
    page.get_by_role("searchbox").fill(words)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"\?q="))


def run_on_all(page, action):
    page.wait_for_load_state()
    page.locator("input.action-toggle").check()
    page.locator("select[name=action]").select_option(label=action)
    press(page, "Run")


def add(page, name, text):
    go_to(page, "Home")
    page.get_by_role("link", name="Add a memory").click()
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_label("Text", exact=True).fill(text)
    press(page, "Save")
    told(page, "The memory was added.")


def edit(page, text):
    press(page, "Edit")
    page.get_by_label("Text", exact=True).fill(text)
    press(page, "Save")


def stored(service, name):
    return service.api.get(f"/entries/{name}/content").json()


def add_universal(service, name, text):
    row = service.api.post("/entries", json={"key": name, "content": text}).json()
    change = {"version": row["version"], "injectionPolicy": "universal"}
    service.api.patch(f"/entries/{name}", json=change).raise_for_status()


def chat(service, conversation, title, *answers):
    """A web chat, whose first message took the universal facts along."""
    asked = {"conversation": conversation, "prompt": "你好"}
    recall = service.api.post("/recall", json=asked).json()
    sent = {"responseMessageId": 1}
    service.api.post(f"/recall/{recall['id']}/sent", json=sent).raise_for_status()
    said = [
        message(place + 1, place or None, text, at=datetime.now(UTC))
        for place, text in enumerate(answers)
    ]
    raw = history(*said, current=len(said), title=title)
    captured = {"kind": "history", "conversation": conversation, "raw": raw}
    service.api.post("/captures", json=captured).raise_for_status()


def words_in_files(ecolink, words):
    data = b"".join(file.read_bytes() for file in ecolink.home.glob("ecolink.sqlite3*")).lower()
    return [word for word in words if word.encode() in data]


def test_an_afternoon_of_looking_after_a_pool(ecolink, service, page):
    told(page, "Welcome to Ecolink")
    page.locator("#set-up").get_by_role("link", name="Import").click()
    names = ("memory", "archive", "staging", "suggestions")
    files = [CASES / "dsh-ecolink-pool" / f"{name}.json" for name in names]
    page.get_by_label("Files to import").set_input_files(files)
    press(page, "Import")
    page.get_by_role("link", name="See the memories").click()

    # A chat becomes a project and all of it universal, but for one private fact.
    go_to(page, "Pools")
    page.get_by_role("link", name="Running plan").click()
    press(page, "Make it a project")
    told(page, "A new DSH conversation in this project starts with")
    go_to(page, "Memories")
    page.get_by_label("All pools").select_option(label="Running plan")
    expect(rows(page)).to_have_count(3)
    press(rows(page).filter(has_text="knee"), "Private")
    told(page, "Private · No model gets it")
    run_on_all(page, "Make universal")
    told(page, "These are private.")
    press(page, "Set to “Universal”")
    expect(rows(page).get_by_role("button", name="Universal", pressed=True)).to_have_count(2)
    go_to(page, "Home")
    expect(page.locator("#chosen")).to_contain_text("weekly_km")
    expect(page.locator("#chosen")).not_to_contain_text("knee")

    # An edit turns out to be wrong.
    before = stored(service, "weekly_km")["content"]
    find(page, "weekly_km")
    rows(page).get_by_role("link", name="weekly_km").click()
    edit(page, f"{before} barefoot")
    page.get_by_role("link", name="Compare and restore").click()
    expect(page.locator("ins")).to_have_text("barefoot")
    page.get_by_role("button", name="Restore v").click()
    told(page, "Restored the text of version")
    assert stored(service, "weekly_km")["content"] == before

    go_to(page, "Review inbox")
    press(rows(page).filter(has_text="Now uses Zed"), "Accept")
    told(page, "Accepted 1 suggestion.")
    assert stored(service, "editor")["content"] == "Now uses Zed for pair programming"
    run_on_all(page, "Reject")
    told(page, "Nothing waits for review")

    add(page, "commute", "Cycles to work along the canal")
    add(page, "", "cycles to work along the canal.")
    go_to(page, "Compression")
    press(page, "Find duplicates")
    press(page, "Accept")
    told(page, "Accepted 1 merge.")
    find(page, "canal")
    expect(rows(page)).to_have_count(1)
    go_to(page, "Compression")
    page.get_by_role("link", name=re.compile(r"^Accepted \d")).click()
    press(page, "Undo")
    told(page, "Undid 1 merge.")
    find(page, "canal")
    expect(rows(page)).to_have_count(2)

    # Something that should never have been kept, with an earlier text, a snapshot and a backup.
    private = ["zqxname", "zqxfirst", "zqxsecond", "饕餮"]
    add(page, "zqxname", "zqxfirst 饕餮")
    edit(page, "zqxsecond 饕餮")
    told(page, "Saved.")
    row = stored(service, "zqxname")
    clicked = {"ref": row["ref"], "version": row["version"]}
    service.api.post("/conversations/one/snapshots", json=clicked).raise_for_status()
    ecolink.run("backup")
    find(page, "饕餮")
    run_on_all(page, "Move to the trash")
    told(page, "Moved 1 memory to the trash.")
    assert words_in_files(ecolink, private) == private

    go_to(page, "Trash")
    press(page, "Empty the trash")
    told(page, "These backups still hold the text")
    press(page, "Erase for good")
    told(page, "Erased 1 memory for good.")
    assert words_in_files(ecolink, private) == []
    find(page, "饕餮")
    told(page, "Nothing matches")


def test_a_browser_changes_no_byte_that_the_user_did_not(service, page):
    text = "\n\n# 标题  \r\none\rtwo\r\n</textarea>&amp;\u0085\ufeff\t\nend \r\n"
    saved = {"name": "exact", "content": text, "requestId": "one"}
    service.api.post("/artifacts", json=saved).raise_for_status()
    find(page, "exact")
    rows(page).get_by_role("link", name="exact").click()

    press(page, "Edit")
    press(page, "Save")
    told(page, "There was nothing to change.")
    edit(page, page.get_by_label("Text", exact=True).input_value().replace("two", "2"))
    told(page, "Saved.")
    assert stored(service, "exact")["content"] == text.replace("two", "2")


def test_a_stale_form_keeps_the_typed_text(service, page):
    add(page, "drink", "Tea")
    theirs = {"version": stored(service, "drink")["version"], "content": "Coffee"}
    service.api.patch("/entries/drink", json=theirs).raise_for_status()

    edit(page, "Green tea")

    told(page, "Not saved")
    expect(page.get_by_label("Text", exact=True)).to_have_value("Green tea")
    assert stored(service, "drink")["content"] == "Coffee"


def select_all_of_55(service, page, action):
    for number in range(55):
        service.api.post("/entries", json={"content": f"Fact {number}"}).raise_for_status()
    go_to(page, "Memories")
    page.wait_for_load_state()
    page.locator("input.action-toggle").check()
    page.get_by_role("link", name="Select all 55").click()
    page.locator("select[name=action]").select_option(label=action)


def test_select_all_goes_beyond_the_page(service, page):
    select_all_of_55(service, page, "Move to another pool")
    press(page, "Run")
    page.get_by_label("Or a new project named").fill("Sorted")
    press(page, "Move")
    told(page, "Moved 55 memories.")


def test_select_all_does_not_trash_what_arrived_later(service, page):
    select_all_of_55(service, page, "Move to the trash")
    service.api.post("/entries", json={"content": "Arrived later"}).raise_for_status()

    press(page, "Run")

    told(page, "nothing was done")
    expect(rows(page).first).to_contain_text("Arrived later")
    told(page, "56 in all")


def test_the_buttons_on_an_entry_and_the_switches_in_the_sidebar(service, page):
    add(page, "picture", "![a](http://127.0.0.1:9/a.png) <b>plain</b> **bold**")
    expect(page.locator(".eco-markdown")).to_have_text("a <b>plain</b> bold")
    for button, notice in [
        ("Pin", "Pinned 1 memory."),
        ("Archive", "This memory is archived."),
        ("Move to the trash", "This memory is in the trash."),
        ("Restore", "Restored 1 memory."),
    ]:
        press(page, button)
        told(page, notice)

    press(page, "Dark")
    press(page, "中文")
    expect(page.get_by_role("button", name="取消置顶")).to_be_visible()
    expect(page.locator("html")).to_have_class("dark")


def test_going_back_does_not_save_old_text_over_another_tabs(service, page):
    add(page, "drink", "Tea")
    edit(page, "From tab A")
    told(page, "Saved.")
    other = page.context.new_page()
    other.goto(page.url)
    edit(other, "From tab B")
    told(other, "Saved.")

    page.go_back()
    expect(page.get_by_label("Text", exact=True)).to_have_value("From tab A")
    press(page, "Save")

    told(page, "Not saved:")
    assert stored(service, "drink")["content"] == "From tab B"


def test_a_double_click_sends_a_form_once(service, page):
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))

    def press_twice(name):
        posts.clear()
        page.get_by_role("button", name=name, exact=True).dblclick(delay=40)

    page.get_by_role("link", name="Add a memory").click()
    page.get_by_label("Text", exact=True).fill("Likes tea")
    press_twice("Save")
    told(page, "The memory was added.")
    assert len(posts) == 1
    press(page, "Move to the trash")
    press(page, "Erase for good")
    told(page, "Erase 1 memory for good?")
    press_twice("Erase for good")
    told(page, "Erased 1 memory for good.")
    assert len(posts) == 1


def test_text_typed_into_the_add_form_is_guarded_and_comes_back(service, page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.get_by_role("link", name="Add a memory").click()
    page.get_by_label("Text", exact=True).fill("An hour of work")
    go_to(page, "Trash")
    told(page, "The trash is empty")
    page.go_back()
    expect(page.get_by_label("Text", exact=True)).to_have_value("An hour of work")
    assert asked == ["beforeunload"]


def test_an_edit_outlasts_signing_out_and_in_again(ecolink, service, page):
    add(page, "drink", "Tea")
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "Sign out")
    told(other, "You are signed out")

    edit(page, "An hour of work")
    told(page, "Your text is still here")
    other.goto(re.search(r"http\S+", ecolink.run("open", "--no-open").stdout)[0])
    press(page, "Save")

    told(page, "Saved.")
    assert stored(service, "drink")["content"] == "An hour of work"


def test_a_match_is_in_view_and_a_table_scrolls_in_a_narrow_window(service, page):
    table = "|城市|" + "价格|" * 9 + "\n|-|" + "-|" * 9 + "\n|杭州西湖|" + "15000|" * 9
    sections = (f"## Part {number}\n\n{'Filler text. ' * 100}\n\n" for number in range(18))
    text = "".join(sections) + f"退款改用 Saga。\n\n{table}"
    saved = {"name": "design", "content": text, "requestId": "one"}
    service.api.post("/artifacts", json=saved).raise_for_status()
    find(page, "saga")
    rows(page).get_by_role("link", name="design").click()

    expect(page.locator(".eco-markdown mark")).to_be_in_viewport()
    expect(page.get_by_role("link", name="Part 17")).to_be_in_viewport()

    page.set_viewport_size({"width": 400, "height": 800})
    assert page.locator(".eco-markdown table").evaluate("t => t.scrollWidth > t.clientWidth")
    assert page.locator(".eco-markdown tbody tr").bounding_box()["height"] < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_a_renamed_project_gives_up_its_name_and_an_empty_one_is_deleted(service, page):
    def add_to_new_project(name):
        go_to(page, "Home")
        page.get_by_role("link", name="Add a memory").click()
        page.get_by_label("Name", exact=True).fill(name)
        page.get_by_label("Text", exact=True).fill("周一开会")
        page.get_by_label("Or a new project named").fill("工作")
        press(page, "Save")
        told(page, "The memory was added.")

    def rename(name):
        page.get_by_label("Name", exact=True).fill(name)
        press(page, "Save")

    add_to_new_project("old")
    page.get_by_role("link", name="工作").click()
    rename("旧公司")
    told(page, "Saved.")
    add_to_new_project("new")
    assert [stored(service, name)["pool"] for name in ("old", "new")] == ["旧公司", "工作"]
    assert "工作" not in stored(service, "old")["poolId"]

    go_to(page, "Pools")
    page.get_by_role("link", name="New project").click()
    rename("临时")
    expect(page.get_by_role("heading", name="临时")).to_be_visible()
    rename("工作")
    told(page, "already in use")
    press(page, "Delete this empty pool")
    told(page, "The pool is deleted.")
    expect(rows(page).locator(".eco-strong")).to_have_text(["工作", "旧公司"])


def test_two_chats_of_one_title_can_be_told_apart(service, page):
    for conversation in ("one", "two"):
        chat(service, conversation, "你好", tag("drink", "喜欢喝茶"))
    go_to(page, "Pools")
    links = rows(page).get_by_role("link", name="你好")
    expect(links).to_have_count(2)
    assert len(set(links.all_inner_texts())) == 2


def test_home_leads_to_every_universal_memory_that_does_not_fit(service, page):
    for number in range(32):
        add_universal(service, f"rule_{number}", "Too long to fit. " * 200)
    go_to(page, "Home")
    told(page, "32 memories do not fit")
    names = page.locator("#left_out .eco-strong")
    expect(names).to_have_count(30)

    page.get_by_role("link", name="Next page").click()

    expect(names).to_have_text(["rule_1", "rule_0"])


def test_compare_and_restore_is_in_view_on_a_long_answer(ecolink, service, page):
    ecolink.run("save", "design", stdin=b"A paragraph of the design.\n\n" * 1000)
    ecolink.run("edit", "design", "--text", "A paragraph, revised.\n\n" * 1000)
    find(page, "design")
    rows(page).get_by_role("link", name="design").click()
    expect(page.get_by_role("link", name="Compare and restore")).to_be_in_viewport()


def test_signing_out_in_chinese_ends_on_a_chinese_page(service, page):
    press(page, "中文")
    press(page, "退出登录")
    expect(page.get_by_role("heading")).to_contain_text("已退出")
    expect(page.locator("html")).to_have_attribute("lang", "zh-hans")


def test_the_inbox_names_the_chat_and_accepting_all_applies_its_last_word(service, page):
    add_universal(service, "city", "杭州")
    cities = (tag("shared/city", city) for city in ("上海", "深圳", "上海"))
    chat(service, "one", "搬家计划", *cities)
    go_to(page, "Review inbox")
    expect(rows(page).filter(has_text="深圳")).to_contain_text("Said in 搬家计划")

    run_on_all(page, "Accept")

    told(page, "Accepted 1 suggestion.")
    assert stored(service, "city")["content"] == "上海"


def test_the_inbox_shows_a_difference_deep_in_a_long_fact(service, page):
    lead = "很长。" * 600
    add_universal(service, "trip", f"{lead}去 Paris")
    chat(service, "one", "旅行", tag("shared/trip", f"{lead}去 Rome"))
    go_to(page, "Review inbox")
    expect(page.locator("ins")).to_have_text("Rome")
    expect(page.locator("ins")).to_be_in_viewport()


def test_a_narrow_window_cuts_off_no_cell_and_squeezes_no_comparison(service, page):
    lead, home = "很长。" * 600, page.url
    add_universal(service, "city", f"{lead}杭州")
    chat(service, "one", "云南七日游行程规划" * 5, tag("shared/city", f"{lead}上海"))
    page.set_viewport_size({"width": 400, "height": 800})
    cut_off = "cells => cells.filter(td => td.scrollWidth > td.clientWidth).map(td => td.innerText)"

    for listing in ("injections/conversation/", "memories/entry/", "memories/suggestion/"):
        page.goto(home + listing)
        expect(rows(page)).to_have_count(1)
        assert rows(page).locator("td").evaluate_all(cut_off) == []

    page.get_by_role("link", name="See every difference").click()
    page.wait_for_url("**/change/")
    assert page.locator("td.added").bounding_box()["width"] > 130
