"""Injecting from the panel, and what it then says about the conversation."""

import re

from playwright.sync_api import expect

from tests.e2e.sidebar.panel import SCREEN, Panel
from tests.e2e.sidebar.traffic import HeldCalls, Traffic, call_name

LONG = "".join(f"第 {number} 段：回调失败后按指数退避重试。\n" for number in range(300))


def quoted_cost(offer):
    return int(re.search(r"([\d,]+) (of|/) 3,000", offer.inner_text())[1].replace(",", ""))


def test_a_chinese_user_searches_pages_injects_and_reclassifies(browser, running, host, pool):
    pool.fact("喜欢喝绿茶", "饮品")
    pool.artifact("回调 重试方案", LONG)
    with browser.new_context(locale="zh-CN", viewport=SCREEN) as context:
        traffic = Traffic(page := context.new_page())
        panel = Panel(page, host, "zh").open()
        panel.search("重试")
        expect(panel.rows).to_have_text([re.compile("回调 重试方案.*完整成果 · 共享池", re.S)])
        panel.preview("回调 重试方案")
        expect(panel.offer("whole")).to_contain_text("超出 3,000 字的预算")

        panel.root.get_by_role("tab", name="原文").click()
        panel.button("下一页").click()
        expect(panel.text).not_to_contain_text("第 0 段")
        shown, cost = panel.text.text_content(), quoted_cost(panel.offer("page"))
        panel.button("注入本页").click()
        expect(panel.offer("page")).to_contain_text("待进入上下文")
        assert host.model.requests_of(panel.conversation) == []
        request = panel.send("你好")
        [memory] = request.memories
        assert "用户" in request.system
        assert "lasting fact" not in request.system
        expect(panel.offer("page")).to_contain_text("已进入上下文")
        assert shown in memory
        assert len(memory) == cost

        panel.reach("通用").click()
        panel.expect_reach("通用")
        assert [row["key"] for row in pool.rows(injectionPolicy="universal")] == ["回调 重试方案"]
        # Slash commands follow the browser's language too.
        assert "完整成果" in host.command(panel.conversation, "/ecolink-list 重试")["text"]

        assert traffic.events
        traffic.assert_told_no_secret(running.ecolink, running.service.url)


def test_a_double_click_queues_once_and_a_pending_one_can_be_cancelled(panel, pool):
    pool.fact("Drinks tea", "drink")
    pool.fact("Cycles to work", "commute")
    pool.fact("Owns a cat", "pet")
    panel.preview("drink")
    panel.inject()
    # On a fast machine the button already says "Cancel" when the second click lands.
    panel.button("Cancel").click(trial=True)
    panel.page.mouse.down(click_count=2)
    panel.page.mouse.up(click_count=2)
    panel.back()
    panel.preview("commute")
    panel.inject()
    panel.button("Cancel").click()
    expect(panel.button("Inject the whole text")).to_be_enabled()
    panel.back()
    panel.preview("pet")
    panel.inject()
    panel.back()
    panel.view("conversation")
    panel.row("pet").get_by_role("button", name="Cancel").click()
    expect(panel.rows).to_have_count(1)

    [memory] = panel.send().memories
    assert "Drinks tea" in memory
    expect(panel.group("In context")).to_contain_text("drink")


def test_a_click_is_not_confirmed_until_dsh_has_saved_the_conversation(panel, pool, host):
    pool.fact("Drinks tea", "drink")
    panel.preview("drink")
    host.witness(failFlushes=True)
    panel.button("Inject the whole text").click()
    expect(panel.alert).to_contain_text("Not confirmed")
    assert pool.statuses(panel.conversation) == ["pending"]
    expect(
        panel.root.get_by_role("tab", name="This conversation 1", include_hidden=True)
    ).to_have_count(1)
    expect(panel.offer()).not_to_contain_text("Pending")

    host.witness(failFlushes=False)
    panel.button("Retry").click()
    panel.expect_status("whole", "pending")
    expect(panel.alert).to_have_count(0)
    assert len(panel.send().memories) == 1


def test_the_opening_and_what_it_left_out_are_named(panel, pool):
    pool.fact("Drinks tea", "drink", universal=True)
    pool.change(pool.artifact("Handbook", LONG), injectionPolicy="universal")
    panel.view("conversation")
    expect(panel.group("Opening")).to_contain_text("drink")
    expect(panel.group("Will not fit the opening")).to_contain_text("Handbook")

    panel.send()
    expect(panel.group("In context").get_by_role("listitem")).to_contain_text(["drinkOpening"])
    left_out = panel.group("Left out of the opening")
    expect(left_out.get_by_role("heading")).to_have_text("Left out of the opening 1")
    left_out.get_by_role("button", name="Inject…").click()
    panel.inject("pointer")
    pointer = panel.send().memories[-1]
    assert "Handbook" in pointer
    assert "指数退避" not in pointer
    panel.back()
    expect(left_out).to_have_count(0)
    expect(panel.row("Handbook")).to_contain_text("Pointer")


def test_what_compaction_removed_is_shown_and_can_be_injected_again(panel, pool, host):
    pool.click(panel.conversation, pool.fact("Drinks tea", "drink"))
    panel.view("conversation")
    for _turn in range(2):
        panel.send("A long message. " * 400)
    expect(panel.group("In context")).to_contain_text("drink")
    host.command(panel.conversation, "/compact")

    panel.group("Removed by compaction").get_by_role("button", name="Inject again…").click()
    panel.inject()
    assert panel.send().text.count("Drinks tea") == 1


def test_slow_replies_for_one_conversation_never_reach_another(panel, pool):
    pool.fact("Drinks tea", "drink")
    first = panel.conversation
    panel.send("The first conversation")
    panel.preview("drink")
    expect(panel.button("Inject the whole text")).to_be_enabled()
    slow = HeldCalls(
        panel.page,
        lambda request: first in request.url and call_name(request.url) in {"inject", "state"},
    )
    panel.button("Inject the whole text").click()
    slow.wait()

    panel.start_conversation()
    assert panel.conversation != first
    panel.view("conversation")
    expect(panel.root).to_contain_text("Nothing injected into this conversation")
    slow.release()
    assert "Nothing injected into this conversation" in panel.root.inner_text()
    assert panel.send().memories == []

    panel.page.get_by_text("The first conversation").first.click()
    expect(panel.root).to_have_attribute("data-conversation", first)
    panel.expect_status("whole", "pending")
    assert len(panel.send().memories) == 1


def test_a_double_click_on_cancel_cancels_one(panel, pool):
    for text in ("First", "Second"):
        pool.click(panel.conversation, pool.fact(text))
    panel.view("conversation")
    panel.row("First").get_by_role("button", name="Cancel").click()
    expect(panel.rows).to_have_count(1)
    # The second row has moved up under the pointer.
    panel.page.mouse.down(click_count=2)
    panel.page.mouse.up(click_count=2)
    [memory] = panel.send().memories
    assert "Second" in memory


def test_a_text_over_the_budget_is_refused_and_one_more_click_sends_it_whole(panel, pool):
    pool.artifact("Design", LONG)
    panel.preview("Design")
    panel.button("Inject the whole text").click()
    expect(panel.offer("whole")).to_contain_text(re.compile(r"Not injected: it needs 6,\d{3}"))
    assert pool.statuses(panel.conversation) == []
    panel.button("Send it whole").click()
    panel.expect_status("whole", "pending")
    assert LONG in panel.send().memories[0]


def test_a_page_injected_before_the_first_message_goes_with_the_whole_opening(panel, pool):
    pool.fact("Drinks tea. " * 60, "drink", universal=True)
    pool.artifact("Design", LONG)
    panel.preview("Design")
    panel.inject("page")
    opening, page = panel.send().memories
    assert "Drinks tea" in opening
    assert "第 0 段" in page
    panel.expect_status("page", "admitted")


def test_the_list_does_not_call_a_corrected_text_in_context(panel, pool):
    row = pool.fact("Lives in Suzhou", "home")
    pool.click(panel.conversation, row)
    panel.send()
    expect(panel.row("home").get_by_text("In context", exact=True)).to_be_visible()
    pool.change(row, content="Lives in Ningbo")
    expect(panel.row("home")).to_contain_text("Older text in context")
    expect(panel.row("home").get_by_text("In context", exact=True)).to_have_count(0)


def test_a_private_memory_is_sent_by_a_click_and_a_trashed_one_is_not(panel, pool):
    pool.fact("Sees a therapist", "therapy", private=True)
    pool.fact("Drinks tea", "drink")
    for name in ("therapy", "drink"):
        panel.preview(name)
        panel.inject()
        panel.back()
    panel.preview("drink")
    panel.button("Move to trash").click()
    panel.page.get_by_role("dialog").get_by_role("button", name="Move to trash").click()
    panel.view("conversation")
    expect(panel.group("Not sent")).to_contain_text("drink")
    [memory] = panel.send().memories
    assert "Sees a therapist" in memory


def test_what_was_queued_before_choosing_another_workspace_can_be_brought_along(panel, pool, host):
    pool.fact("Drinks tea", "drink")
    host.open_workspace(host.dsh.folder("elsewhere"))
    panel.preview("drink")
    panel.inject()
    panel.choose_workspace("elsewhere")
    expect(panel.notice).to_contain_text("drink")
    panel.notice.get_by_role("button", name="Move here").click()
    expect(panel.notice).to_have_count(0)
    assert "Drinks tea" in panel.show().send().text
