from types import SimpleNamespace

import pytest

from tests.e2e.dsh.pool import Pool
from tests.e2e.dsh_host import Dsh
from tests.e2e.scripted_model import ScriptedModel
from tests.support.installation import Installation


@pytest.fixture(scope="module")
def _running(tmp_path_factory, migrated_home):
    """One service and one host for a module, since a host takes seconds to start."""
    folder = tmp_path_factory.mktemp("dsh")
    with Installation(folder, copy_of=migrated_home) as ecolink, ScriptedModel() as model:
        service = ecolink.serve()
        with Dsh(ecolink, model, service.url) as dsh:
            yield SimpleNamespace(pool=Pool(service), host=dsh.web())


@pytest.fixture
def host(_running):
    yield _running.host
    _running.host.model.end_scene()
    _running.host.witness(holdSteps=False, failFlushes=False, hideGlobalTools=False, hideLog=False)


@pytest.fixture
def pool(_running):
    """The pool of `host`. Each test starts with nothing universal in it."""
    yield _running.pool
    _running.pool.trash_universal()


@pytest.fixture
def model():
    """For a test that starts hosts of its own."""
    with ScriptedModel() as scripted:
        yield scripted
