import pytest

from tests.support.search_model import running_model


@pytest.fixture
def search_model(db):
    with running_model() as index:
        yield index
