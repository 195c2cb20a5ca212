"""Finding and reading memories."""

import re

from playwright.sync_api import expect

from tests.e2e.sidebar.panel import SCREEN
from tests.e2e.sidebar.traffic import HeldCalls, wait_until
from tests.support.tags import tag

DIARY = "".join(f"## Day {day}\n\n" + f"Nothing on day {day}.\n\n" * 30 for day in range(30))
HIGHLIGHTED = "[...CSS.highlights.get('ecolink-match')].map(String)"


def test_a_save_from_the_command_line_appears_without_polling(panel, running, traffic):
    expect(panel.root).to_contain_text("No memories yet")
    running.ecolink.run("save", "Release plan", stdin=b"# Plan\n\nShip on **Tuesday**.")
    expect(panel.row("Release plan")).to_contain_text("Plan Ship on Tuesday.")

    # Longer than the second that a change may take, so that a poll could not hide.
    panel.page.wait_for_timeout(500)
    searches = len(traffic.calls("search"))
    panel.page.wait_for_timeout(1500)
    assert len(traffic.calls("search")) == searches


def test_search_and_filters_narrow_the_list(panel, pool):
    pool.fact("Drinks green tea", "drink", universal=True)
    pool.artifact("Tea guide", "Steep the tea for two minutes.")
    pool.fact("Cycles to work", "commute", pool="Life")
    expect(panel.rows).to_have_count(3)

    panel.search_box.press_sequentially("tea")
    expect(panel.rows).to_have_count(2)
    panel.choose("Kind", "Artifact")
    expect(panel.rows).to_have_text([re.compile("Tea guide")])
    panel.choose("Classification", "Universal")
    expect(panel.root).to_contain_text("No memory matches")
    panel.button("Clear filters").click()
    panel.choose("Classification", "Universal")
    expect(panel.rows).to_have_text([re.compile("Drinks green tea")])

    panel.choose("Classification", "All")
    panel.button("Clear the search").click()
    panel.choose("Pool", "Life")
    expect(panel.rows).to_have_text([re.compile("Cycles to work")])


def test_a_long_list_is_paged_and_an_emptied_page_is_left(panel, pool):
    oldest, *_rest = [pool.fact(f"Fact {number}") for number in range(21)]
    expect(panel.root).to_contain_text("1–20 of 21")
    panel.button("Next page").click()
    expect(panel.rows).to_have_text([re.compile("Fact 0")])
    expect(panel.button("Next page")).to_be_disabled()

    pool.trash(oldest)
    expect(panel.rows).to_have_count(20)


def test_half_typed_pinyin_is_not_searched_and_its_keys_are_left_alone(panel, pool, traffic):
    pool.fact("喜欢喝绿茶", "饮品")
    pool.fact("骑车上班", "通勤")
    expect(panel.rows).to_have_count(2)
    panel.search_box.focus()
    ime = panel.page.context.new_cdp_session(panel.page)
    for pinyin in ("l", "lv", "lv cha"):
        caret = {"selectionStart": len(pinyin), "selectionEnd": len(pinyin)}
        ime.send("Input.imeSetComposition", {"text": pinyin, **caret})
    for key in ("ArrowDown", "Escape"):
        ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
    expect(panel.search_box).to_be_focused()
    expect(panel.search_box).to_have_value("lv cha")

    ime.send("Input.insertText", {"text": "绿茶"})
    expect(panel.rows).to_have_text([re.compile("饮品")])
    assert {call["query"] for call in traffic.calls("search")} == {"", "绿茶"}


def test_the_reply_to_an_older_search_is_dropped(panel, pool):
    pool.fact("Drinks tea")
    pool.fact("Roasts coffee")
    expect(panel.rows).to_have_count(2)
    slow = HeldCalls(panel.page, lambda request: request.post_data_json.get("query") == "tea")
    panel.search("tea")
    slow.wait()
    panel.search("coffee")
    expect(panel.rows).to_have_text([re.compile("Roasts coffee")])
    slow.release()
    assert "Roasts coffee" in panel.rows.inner_text()


def test_the_pages_of_a_long_text_add_up_to_it(panel, pool):
    text = "".join(f"Line {number}: 汉字 and 🙂  spaced\n" for number in range(300))
    pool.artifact("Long", text)
    panel.preview("Long")
    panel.root.get_by_role("tab", name="Source").click()
    read = panel.text.text_content()
    while len(read) < len(text):
        panel.button("Next page").click()
        expect(panel.root).to_contain_text(f"Characters {len(read) + 1:,}–")
        read += panel.text.text_content()
    assert read == text
    expect(panel.button("Next page")).to_be_disabled()
    panel.button("Start").click()
    expect(panel.text).to_contain_text("Line 0:")


def test_code_that_runs_over_a_page_is_still_code(panel, pool):
    code = "".join(f"total_{number} = 1\n" for number in range(300))
    pool.artifact("Script", f"```python\n{code}```\n\n## Afterwards\n")
    panel.preview("Script")
    panel.button("Next page").click()
    expect(panel.text.locator("pre")).to_contain_text("total_299 = 1")
    expect(panel.text.get_by_role("heading")).to_have_text("Afterwards")


def test_a_search_opens_at_the_highlighted_match_and_a_section_is_injected(panel, pool):
    pool.artifact("Diary", DIARY.replace("Nothing on day 20.", "A **Zeppelin** landed.", 1))
    panel.search("zeppelin")
    expect(panel.rows).to_contain_text(["Zeppelin"])
    panel.preview("Diary")
    expect(panel.text.get_by_text("Zeppelin")).to_be_in_viewport()
    assert panel.page.evaluate(HIGHLIGHTED) == ["Zeppelin"]
    outline = panel.root.get_by_role("navigation", name="Outline")
    expect(outline.locator("[aria-current=true]")).to_have_text("Day 20")

    outline.get_by_role("button", name="Day 7").click()
    expect(panel.offer("page")).to_contain_text("This section: Day 7")
    panel.inject("page")
    [memory] = panel.send().memories
    assert memory.count("Nothing on day") == memory.count("Nothing on day 7.") == 30


def test_tables_formulas_deep_lists_and_citations_survive_a_narrow_sidebar(panel, pool):
    table = "| Rent | Deposit | Largest total of the year |\n|-|-|-|\n| 15000 | 1 | 1234567890123 |"
    deep = "".join(f"{'  ' * depth}- level {depth}\n" for depth in range(14))
    text = f"{table}\n\nSo \\( E = mc^2 \\) [citation:1].\n\n{deep}"
    pool.artifact("Mix", text, sources=[{"index": 1, "title": "Paper", "url": "https://a.test/p"}])
    panel.root.evaluate("root => { root.style.width = '299px' }")
    panel.preview("Mix")
    expect(panel.text.locator(".katex annotation")).to_contain_text("E = mc^2")
    expect(panel.text).to_contain_text("level 13")
    for name in ("[1]", "Paper"):
        expect(panel.root.get_by_role("link", name=name)).to_have_attribute(
            "href", "https://a.test/p"
        )
    lines = """cells => cells.map((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        return range.getClientRects().length
    })"""
    assert panel.text.get_by_role("cell").evaluate_all(lines) == [1, 1, 1]
    assert panel.text.evaluate("text => text.scrollWidth <= text.clientWidth")


def test_on_a_short_screen_most_of_the_height_goes_to_the_text(panel, pool):
    pool.artifact("Diary", DIARY)
    panel.page.set_viewport_size({"width": 1280, "height": 600})
    try:
        panel.preview("Diary")
        panel.button("Next page").click()
        expect(panel.button("Inject a pointer")).to_be_in_viewport()
        assert panel.text.locator("..").bounding_box()["height"] > 330
    finally:
        panel.page.set_viewport_size(SCREEN)


def test_the_menu_of_pools_lists_projects_and_not_chats(panel, pool):
    pool.fact("Cycles to work", pool="Life")
    pool.web_answer("a-web-chat", tag("drink", "Drinks tea"))
    expect(panel.rows).to_have_count(2)
    panel.button("Pool").click()
    menu = panel.page.get_by_role("menu")
    expect(menu).to_contain_text("Life")
    expect(menu).not_to_contain_text("a-web-chat")
    panel.page.keyboard.press("Escape")


def test_an_open_memory_follows_edits_and_keeps_its_older_versions(panel, pool):
    row = pool.fact("Lives in Suzhou", "home")
    panel.preview("home")
    pool.change(row, content="Lives in Hangzhou")
    expect(panel.text).to_have_text("Lives in Hangzhou")

    panel.choose("Version", "Version 1")
    expect(panel.text).to_have_text("Lives in Suzhou")
    panel.inject()
    [memory] = panel.send().memories
    assert "Suzhou" in memory
    assert "Hangzhou" not in memory


def test_html_and_script_stay_text_and_nothing_remote_is_loaded(panel, pool, traffic, host):
    # An address of this test's own, so that even a failure reaches nobody else.
    remote = f"http://localhost:{host.model.server.server_port}/remote"
    markup = f'<img src="{remote}" onerror="window.ran=1"><script>window.ran=1</script>'
    name = "<b onmouseover='window.ran=1'>name</b>"
    images = (
        f"![inline]({remote}) ![ref][one] [![linked]({remote})]({remote}) !![twice]({remote})"
        f" [link](javascript:window.ran=1) $\\includegraphics{{{remote}}}$\n\n[one]: {remote}"
    )
    pool.artifact(name, f"{markup}\n\n{images}\n\n```rust\nlet all = vec![1, 2];\n```\n")
    expect(panel.row(name)).to_contain_text("<img src=")
    panel.preview(name)
    expect(panel.root.get_by_role("heading", name=name)).to_be_visible()
    expect(panel.text).to_contain_text(markup)
    expect(panel.text.get_by_role("link", name="inline")).to_have_attribute("href", remote)
    # What the copy button takes, once the highlighter has drawn it again.
    expect(panel.text.locator("pre.shiki")).to_be_visible()
    assert panel.text.locator("pre").text_content() == "let all = vec![1, 2];"
    expect(panel.root.locator("img, script, b, [href^=javascript]")).to_have_count(0)

    panel.root.get_by_role("tab", name="Source").click()
    expect(panel.text).to_contain_text(markup)
    assert panel.page.evaluate("window.ran") is None
    assert not [request.url for request in traffic.asked if "/remote" in request.url]


def test_search_preview_and_inject_need_only_the_keyboard(panel, pool):
    pool.fact("Drinks tea", "drink")
    pool.fact("Cycles to work", "commute")
    press = panel.page.keyboard.press
    panel.search_box.focus()
    panel.page.keyboard.type("tea")
    expect(panel.rows).to_have_text([re.compile("drink")])
    press("ArrowDown")
    press("Enter")
    inject = panel.button("Inject the whole text")
    expect(inject).to_be_enabled()
    for _stop in (
        "back",
        "correct",
        "trash",
        *range(4),
        "pool",
        "version",
        "mode",
        "text",
        "inject",
    ):
        press("Tab")
    expect(inject).to_be_focused()
    press("Enter")
    expect(panel.button("Cancel")).to_be_focused()

    # Escape closes a menu first, then the memory, then clears the search.
    panel.root.locator("[aria-haspopup]").filter(visible=True).first.press("Enter")
    press("Escape")
    expect(panel.page.get_by_role("menu")).to_have_count(0)
    expect(panel.text).to_be_visible()
    press("Escape")
    expect(panel.row("drink").get_by_role("button")).to_be_focused()
    press("ArrowUp")
    press("Escape")
    expect(panel.rows).to_have_count(2)


def test_the_header_button_opens_the_panel(panel):
    panel.send()
    panel.page.get_by_role("button", name="Collapse right sidebar").click()
    expect(panel.root).to_have_count(0)
    panel.page.get_by_role("button", name="Memory pool", exact=True).click()
    expect(panel.search_box).to_be_visible()


def test_it_catches_up_after_losing_its_connection_to_dsh(panel, pool, traffic):
    panel.send()
    refused = []
    panel.page.route("**/api/ecolink/events?*", lambda route: refused.append(route.abort()))
    panel.start_conversation()
    expect(panel.root).to_contain_text("No memories yet")
    # The first reading, and the one that the failure prompts.
    conversation = panel.conversation
    wait_until(panel.page, lambda: traffic.answered("search", conversation) == 2)
    pool.fact("Saved while it was cut off")
    attempts = len(refused)
    wait_until(panel.page, lambda: len(refused) > attempts)
    assert panel.rows.count() == 0

    panel.page.unroute("**/api/ecolink/events?*")
    expect(panel.rows).to_contain_text(["Saved while it was cut off"])


def test_a_search_that_fails_says_so_and_can_be_retried(panel, pool):
    pool.fact("Drinks tea", "drink")
    pool.fact("Cycles to work", "commute")
    expect(panel.rows).to_have_count(2)
    # Failing until the click itself, since a late change event also searches again.
    panel.page.evaluate(
        "addEventListener('click', (e) => { window.clicked = e.target.innerText }, true)"
    )

    def fail_until_retried(route):
        if panel.page.evaluate("window.clicked") == "Retry":
            route.continue_()
        else:
            route.abort()

    panel.page.route(re.compile("name=search"), fail_until_retried)
    panel.search("tea")
    expect(panel.alert).to_contain_text("DSH cannot be reached")
    expect(panel.rows).to_have_count(0)
    panel.button("Retry").click()
    expect(panel.rows).to_have_text([re.compile("drink")])
    panel.page.unroute_all(behavior="wait")


def test_the_names_of_the_views_are_whole_in_the_narrowest_sidebar(panel, pool):
    pool.click(panel.conversation, pool.fact("Counted in its tab"))
    panel.root.evaluate("root => { root.style.width = '299px' }")
    tabs = panel.root.get_by_role("tab")
    expect(tabs.nth(1)).to_have_accessible_name("This chat 1")
    assert tabs.evaluate_all("tabs => tabs.every((tab) => tab.scrollWidth <= tab.clientWidth)")
