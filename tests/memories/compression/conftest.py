import pytest

from memories.compression.model_api import Run
from tests.support.merging_model import MergingModel


@pytest.fixture(autouse=True)
def _nothing_saved_or_running(settings, tmp_path, monkeypatch):
    settings.ECOLINK_HOME = tmp_path
    monkeypatch.setattr(Run, "current", None)


@pytest.fixture
def model(monkeypatch):
    with MergingModel() as server:
        monkeypatch.setenv("ECOLINK_MODEL_URL", server.url)
        monkeypatch.setenv("ECOLINK_MODEL_KEY", "key-for-tests")
        yield server
