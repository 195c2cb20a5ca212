from types import SimpleNamespace

import pytest

from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import ScriptedModel
from tests.e2e.sidebar.panel import SCREEN, Panel
from tests.e2e.sidebar.traffic import Traffic
from tests.support.installation import Installation


@pytest.fixture(scope="package")
def running(tmp_path_factory, migrated_home):
    """One service and one host for all these tests, since a host takes seconds to start."""
    folder = tmp_path_factory.mktemp("sidebar")
    with Installation(folder, copy_of=migrated_home) as ecolink, ScriptedModel() as model:
        service = ecolink.serve()
        with Dsh(ecolink, model, service.url) as dsh:
            yield SimpleNamespace(ecolink=ecolink, service=service, host=dsh.web())


@pytest.fixture
def host(running):
    yield running.host
    running.host.model.script.clear()
    running.host.witness(failFlushes=False)


@pytest.fixture
def pool(running):
    """The pool of `host`, emptied after each test."""
    pool = Pool(running.service)
    yield pool
    while rows := pool.rows(limit=20):
        for row in rows:
            pool.trash(row)


@pytest.fixture(scope="module")
def _loaded(browser, running):
    """One page for a module, since DSH's UI takes seconds to load."""
    with browser.new_context(locale="en-US", viewport=SCREEN) as context:
        page = context.new_page()
        traffic = Traffic(page)
        yield SimpleNamespace(traffic=traffic, panel=Panel(page, running.host).open())


@pytest.fixture
def traffic(_loaded):
    return _loaded.traffic


@pytest.fixture
def panel(_loaded, running, host, pool, traffic):
    """The panel of a blank conversation. Whatever the test does, the browser learns no secret."""
    conversation = _loaded.panel.conversation
    if not host.turns(conversation):
        host.prompt(conversation)
    panel = _loaded.panel.start_conversation()
    yield panel
    try:
        assert not traffic.errors
        traffic.assert_told_no_secret(running.ecolink, running.service.url)
    finally:
        traffic.forget()
