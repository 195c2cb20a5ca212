"""Merging duplicates in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.merging_model import MERGED, MergingModel, reply_to
from tests.support.waiting import eventually


@pytest.fixture
def model():
    with MergingModel() as server:
        yield server


@pytest.fixture
def service(ecolink, model, page):
    service = ecolink.serve(ECOLINK_MODEL_URL=model.url, ECOLINK_MODEL_KEY="key-for-tests")
    for key, content in [
        ("city", "住在杭州"),
        (None, "用户住在杭州。"),
        ("editor", "Writes code in Vim"),
        (None, "writes code in Vim."),
        ("port", "The staging database listens on port 5432"),
        (None, "The staging database listens on port 5433"),
        (None, "Has tea daily"),
        (None, "Prefers green tea"),
    ]:
        service.api.post("/entries", json={"key": key, "content": content}).raise_for_status()
    page.goto(service.sign_in_link)
    page.get_by_role("link", name="Compression").first.click()
    return service


def texts(service):
    return {row["preview"] for row in service.api.get("/entries").json()["items"]}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("link", name=re.compile(rf"^{name} \d")).click()


def test_duplicates_are_found_merged_amended_and_brought_back(page, service):
    before = texts(service)
    press(page, "Find duplicates")
    expect(page.get_by_text("Proposed 3 merges.")).to_be_visible()
    assert texts(service) == before

    page.get_by_label("Tick this page").check()
    press(page, "Accept ticked")
    expect(page.get_by_text("Accepted 2 merges.")).to_be_visible()
    assert before - texts(service) == {"用户住在杭州。", "writes code in Vim."}

    open_tab(page, "Different wording")
    expect(page.locator("mark")).to_have_text(["5432", "5433", "5433"])
    page.get_by_role("link", name="Amend").click()
    page.get_by_label("Merged text").fill("Staging uses ports 5432 and 5433")
    press(page, "Accept")
    expect(page.get_by_text("Accepted 1 merge.")).to_be_visible()
    assert service.api.get("/entries/port/content").json()["content"].startswith("Staging uses")

    open_tab(page, "Accepted")
    page.get_by_text("Whole tab…").click()
    press(page, "Undo all 3")
    expect(page.get_by_text("Undid 3 merges.")).to_be_visible()
    assert texts(service) == before


def test_the_task_is_copied_and_the_reply_pasted(page, service, model):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name="Ask a model…").click()
    press(page, "Copy the task")
    expect(page.get_by_text("Copied")).to_be_visible()
    task = page.evaluate("navigator.clipboard.readText()")
    page.get_by_label("Paste the model's").fill(f"Sure!\n```json\n{reply_to(task)}\n```\nDone.")
    press(page, "Read the reply")
    press(page, "Accept")
    expect(page.get_by_text("Accepted 1 merge.")).to_be_visible()
    assert MERGED in texts(service)
    assert model.requests == []


def test_an_api_is_asked_with_progress(page, service, model):
    model.answer = model.answer_when_released
    page.get_by_role("link", name="Ask a model…").click()
    expect(page.get_by_text(f"{model.url}/chat/completions")).to_be_visible()
    press(page, "Send these 8 facts")
    expect(page.get_by_role("progressbar", name="Asking deepseek-flash")).to_be_visible()
    model.released.set()
    expect(page.get_by_text(MERGED)).to_be_visible()
    assert "Prefers green tea" in texts(service)
    assert service.log() == ""


def test_a_key_typed_once_serves_after_a_restart_and_stop_ends_a_hang(
    ecolink, page, service, model
):
    page.get_by_role("link", name="Ask a model…").click()
    page.get_by_role("link", name="Address, model and key…").click()
    page.get_by_label("API key").fill("typed-key")
    press(page, "Save")
    service.stop()
    page.goto(ecolink.serve().sign_in_link)
    page.get_by_role("link", name="Compression").first.click()
    page.get_by_role("link", name="Ask a model…").click()
    model.answer = model.answer_when_released

    press(page, "Send these 8 facts")
    eventually(lambda: model.requests)
    press(page, "Stop")

    expect(page.get_by_text("Stopped at your request.")).to_be_visible()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert model.requests[0]["headers"]["Authorization"] == "Bearer typed-key"


def test_chained_merges_keep_old_dates_and_are_undone_oldest_first(page, service):
    def dates():
        return {
            row["preview"]: row["timestamp"] for row in service.api.get("/entries").json()["items"]
        }

    def merge_teas(text):
        page.get_by_role("link", name="Ask a model…").click()
        page.get_by_label("Paste the model's").fill(reply_to(page.input_value("#task"), text))
        press(page, "Read the reply")
        press(page, "Accept")
        expect(page.get_by_text("Accepted 1 merge.")).to_be_visible()

    before = dates()
    merge_teas("Has green tea daily")
    assert dates()["Has green tea daily"] == before["Prefers green tea"]
    service.api.post("/entries", json={"content": "Buys tea in Hangzhou"}).raise_for_status()
    before["Buys tea in Hangzhou"] = dates()["Buys tea in Hangzhou"]
    merge_teas("Has green tea from Hangzhou daily")

    open_tab(page, "Accepted")
    page.get_by_role("button", name="Undo", exact=True).last.click()

    expect(page.get_by_text("undone with it: 1.")).to_be_visible()
    assert dates() == before


def test_two_teams_are_no_plain_repeat(page, service):
    for content in ("A组负责前端", "组负责前端"):
        service.api.post("/entries", json={"content": content}).raise_for_status()
    press(page, "Find duplicates")
    expect(page.get_by_text("Proposed 4 merges.")).to_be_visible()
    expect(page.get_by_text("负责前端")).to_have_count(0)

    open_tab(page, "Different wording")

    expect(page.locator("mark").get_by_text("A", exact=True).first).to_be_visible()
