import pytest

from tests.injections.sending import Sender


@pytest.fixture
def chat(extension_api):
    return Sender(extension_api)
