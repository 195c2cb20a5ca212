import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import QUIET_FLAGS, chromium_path

expect.set_options(timeout=30_000)


# Not per session: while Playwright's event loop runs, Django refuses ORM calls on this thread.
@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as driver:
        yield driver


@pytest.fixture(scope="module")
def browser(playwright):
    chromium = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET_FLAGS)
    yield chromium
    chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context(locale="en-US", viewport={"width": 1440, "height": 900}) as context:
        yield context.new_page()
