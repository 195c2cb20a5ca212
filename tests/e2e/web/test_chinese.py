"""The extension in a Chinese browser. On Debian, Chromium's languages are in `chromium-l10n`."""

import os

import pytest
from playwright.sync_api import expect

from tests.e2e.web.browser import Browser
from tests.support.tags import tag


@pytest.mark.parametrize("locale", ["zh-CN", "zh-TW"])
def test_the_instruction_the_page_the_editor_the_popup_and_refusals_are_in_chinese(
    playwright, ecolink, site, locale
):
    environment = os.environ | {"LANGUAGE": locale.replace("-", "_")}
    with Browser(playwright, ecolink, site, locale=locale, env=environment) as web:
        expect(web.popup().locator("#state")).to_have_text("未连接")
        web.sign_in()
        web.connect()
        tab = web.chat()

        sent = tab.send("我在种番茄", f"好的。\n\n{tag('crop', '在阳台种番茄')}")

        assert "用户" in sent
        expect(tab.chips.locator("b")).to_have_text("已记住")
        expect(tab.page.locator(".ecolink-save")).to_have_text("保存完整成果")
        expect(web.chat().type("我在阳台种番茄").line).to_contain_text("在阳台种番茄")
        tab.page.bring_to_front()
        editor = tab.editor()
        editor.content.fill(" ")
        editor.press("保存")
        expect(editor.problem).to_contain_text("保存未成功")
        expect(editor.problem).to_contain_text("空")
