import pytest

from tests.e2e.web.browser import Browser
from tests.e2e.web.stand_in import StandIn
from tests.support.installation import Installation

# The lock waits for whatever the last test left on its way to Ecolink.
_FORGET = """() => navigator.locks.request("flush", async () => {
  const keys = await chrome.storage.local.getKeys();
  const kept = ["link", "stamp", "instruction"];
  await chrome.storage.local.remove(keys.filter((key) => !kept.includes(key)));
})"""


@pytest.fixture(scope="module")
def _stand_in():
    with StandIn() as site:
        yield site


@pytest.fixture
def site(_stand_in):
    _stand_in.replies, _stand_in.requests, _stand_in.history_is_down = [], [], False
    return _stand_in


@pytest.fixture
def new_browser(playwright, ecolink, site):
    """A browser in which the extension has just been loaded, and a service of its own."""
    with Browser(playwright, ecolink, site) as browser:
        yield browser
        assert browser.errors == []


@pytest.fixture(scope="module")
def _connected(playwright, _stand_in, tmp_path_factory, migrated_home):
    with (
        Installation(tmp_path_factory.mktemp("web"), copy_of=migrated_home) as ecolink,
        Browser(playwright, ecolink, _stand_in) as browser,
    ):
        browser.sign_in()
        browser.connect()
        yield browser


@pytest.fixture
def web(_connected, site):
    """A connected browser with no tabs and an empty pool. Starting one for each test is slow."""
    browser = _connected
    for page in browser.context.pages[1:]:
        page.close()
    browser.blank.evaluate(_FORGET)
    while rows := browser.entries():
        for row in rows:
            browser.service.api.delete(f"entries/{row['ref']}", params={"version": row["version"]})
    browser.calls.clear()
    browser.errors.clear()
    yield browser
    assert browser.errors == []
