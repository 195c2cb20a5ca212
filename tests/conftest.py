import os

import pytest
from django.conf import settings as django_settings
from django.utils import translation
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from ecolink_site.access import sign_in, tokens
from ecolink_site.models import Device
from memories.database import transactions
from tests.support.installation import Installation
from tests.support.rest import client_with

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--all",
        action="store_true",
        help="also run the tests that need other processes, DSH, Chromium or the search model",
    )


def pytest_ignore_collect(collection_path, config):
    """Their imports are installed only for `--all`."""
    return (collection_path.name == "e2e" and not config.option.all) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        fixtures = set(item.fixturenames)
        if {"db", "transactional_db"} & fixtures or item.get_closest_marker("django_db"):
            item.add_marker("orm")
        if "migrated_home" in fixtures:
            item.add_marker("slow")
    if not config.option.all:
        slow = [item for item in items if item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI a skip is a failure, so that a missing browser or host cannot pass unseen."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def _english():
    """A request leaves its language active, which would reach the next test."""
    translation.deactivate()


@pytest.fixture
def api(db):
    """An in-process API client that holds the local token."""
    return client_with(django_settings.ECOLINK_TOKEN)


@pytest.fixture
def extension_api(db):
    """An in-process API client that holds the browser extension's short token."""
    extension = tokens.device_add("Chrome", Device.Kind.EXTENSION, tokens.new_secret())
    return client_with(tokens.short_token_for(extension))


@pytest.fixture
def owner_client(db, client):
    """An in-process browser, signed in to the admin."""
    client.force_login(sign_in.owner())
    return client


@pytest.fixture
def read_only():
    """Call it to switch this process to `serve --read-only`."""
    yield transactions.read_only.set
    transactions.read_only.clear()


@pytest.fixture(scope="session")
def migrated_home(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("migrated")) as installation:
        installation.run("list")
    return installation.home


@pytest.fixture
def ecolink(tmp_path, migrated_home):
    """Ecolink as users run it, in processes of its own, with an empty pool."""
    with Installation(tmp_path, copy_of=migrated_home) as installation:
        yield installation
