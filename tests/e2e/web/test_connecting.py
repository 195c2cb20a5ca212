"""Installing, approving, revoking and updating."""

import json
from pathlib import Path

from playwright.sync_api import expect

from memories.wording import command
from tests.support.tags import tag


def test_it_calls_nothing_until_one_approval_connects_it(new_browser):
    web = new_browser
    web.until(lambda: any(page.url.endswith("popup.html") for page in web.context.pages))
    assert web.chat().send("Hello", tag("early", "Too early"), delivered=False) == "Hello"
    popup = web.popup()
    expect(popup.locator("#state")).to_have_text("Not connected")
    expect(popup.locator("#address")).to_have_value("http://127.0.0.1:17521")
    popup.locator("#address").fill("http://ecolink.invalid")
    popup.get_by_role("button", name="Connect").click()
    expect(popup.get_by_role("alert")).to_contain_text("needs https")
    assert (web.calls, web.badge()) == ([], "!")

    expect(web.ask_to_connect().locator("body")).to_contain_text(command("open"))
    approval = web.sign_in()
    expect(approval.get_by_text("Recall sends memories to DeepSeek")).to_be_visible()
    approval.get_by_role("button", name="Approve").click()

    expect(popup.locator("#state")).to_have_text("Connected")
    web.until(lambda: web.badge() == "")
    assert web.entries() == []

    # A link to the approval page, such as any site could offer, has nothing to approve.
    linked = web.open(f"{web.service.url}/admin/extension/approve/?name=Site&digest={'0' * 64}")
    expect(linked.get_by_text("No extension in this browser is asking")).to_be_visible()
    expect(linked.get_by_role("button", name="Approve")).to_be_hidden()


def test_localhost_leads_to_the_address_at_which_the_owner_is_signed_in(new_browser):
    web = new_browser
    web.sign_in()

    web.connect(f"http://localhost:{web.service.port}")

    assert web.stored("link")["address"] == web.service.url


def test_after_revoking_captures_wait_even_through_a_restart_until_it_reconnects(new_browser):
    web = new_browser
    admin = web.sign_in()
    web.connect()
    admin.goto(f"{web.service.url}/admin/ecolink_site/device/")
    admin.locator("input.action-select").check()
    admin.locator("select[name=action]").select_option("revoke")
    admin.locator("button[name=index]").click()
    expect(admin.get_by_text("Revoked 1 connection.")).to_be_visible()

    web.chat().send("Hello", tag("tea", "Likes tea"), delivered=False)
    web.until(lambda: web.badge() == "1")
    web.context.close()
    web.launch()

    expect(web.popup().get_by_role("button", name="Reconnect")).to_be_visible()
    assert web.entries() == []
    web.connect()
    assert web.until(lambda: web.text_of("tea")) == "Likes tea"


def test_it_reloads_itself_when_its_files_are_replaced_and_open_tabs_say_so(new_browser):
    web = new_browser
    web.sign_in()
    web.connect()
    web.open("chrome://extensions").locator("#devMode").click()
    tab = web.chat()
    manifest = Path(web.folder, "manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version_name": "newer"}))
    web.stop_worker()
    web.blank = web.open("about:blank")

    tab.composer.click()

    expect(tab.notice).to_contain_text("Reload this tab")
    assert tab.send("Hello", delivered=False) == "Hello"
    with tab.page.expect_navigation():
        tab.notice.get_by_role("button", name="Reload").click()
    assert tab.loaded().send("Hello", delivered=False) != "Hello"
