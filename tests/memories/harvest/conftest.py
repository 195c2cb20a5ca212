import pytest

from tests.memories.harvest.speaking import Speaker


@pytest.fixture
def chat(db):
    return Speaker("chat")


@pytest.fixture
def other(db):
    return Speaker("other")
