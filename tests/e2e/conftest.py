import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import QUIET_FLAGS, chromium_path
from tests.support.installation import ROOT

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session", autouse=True)
def _node_packages():
    """The stand-in site is drawn with React and a real Markdown renderer."""
    if not (ROOT / ".ci" / "node_modules" / "react").exists() and (npm := shutil.which("npm")):
        subprocess.run([npm, "install", "--no-package-lock"], cwd=ROOT / ".ci", check=True)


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
