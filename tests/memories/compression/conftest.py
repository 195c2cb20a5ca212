import pytest

from tests.support.merging_model import MergingModel


@pytest.fixture
def model(monkeypatch):
    with MergingModel() as server:
        monkeypatch.setenv("ECOLINK_MODEL_URL", server.url)
        monkeypatch.setenv("ECOLINK_MODEL_KEY", "key-for-tests")
        yield server
