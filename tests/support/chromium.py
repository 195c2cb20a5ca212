"""Finding and starting the machine's own Chromium."""

import os
import shutil

import pytest

QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
]


def chromium_path():
    names = (os.environ.get("ECOLINK_TEST_CHROMIUM", "chromium"), "chromium-browser")
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(
        "Chromium is not on PATH, and ECOLINK_TEST_CHROMIUM does not name it"
    )
