"""A newcomer's first commands, in a home folder with Chinese and a space in its name.

Nothing is cached there, so the search model is really downloaded and converted.
"""

import os
import re

import pytest

from tests.support.installation import CASES, Installation
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow

# How this machine reaches the hub, and what Wine needs.
INHERITED = re.compile(r"(?i)HF_ENDPOINT|HF_HUB_\w+_(TIMEOUT|XET)|SSL_CERT_\w+|\w+_PROXY|KMP_\w+")


def test_import_serve_search_by_meaning_and_backup(tmp_path):
    with Installation(tmp_path) as ecolink:
        ecolink.env |= {
            name: text for name, text in os.environ.items() if INHERITED.fullmatch(name)
        }
        del ecolink.env["ECOLINK_SEARCH_MODEL"]
        ecolink.run("import", CASES / "dsh-ecolink-pool")
        service = ecolink.serve()
        api = service.api
        fact = api.post("/entries", json={"content": "周末喜欢去山里徒步露营"}).json()

        def settled():
            semantic = api.get("/status").json()["semantic"]
            return semantic["state"] in {"ready", "failed"} and semantic

        semantic = eventually(settled, seconds=900)
        assert semantic["state"] == "ready", semantic["note"]
        question = "hiking and camping in the mountains"
        assert ecolink.json("list", question)["items"][0]["ref"] == fact["ref"]
        assert "[ok] Search model" in ecolink.run("doctor").stdout

        backup = ecolink.user_home / "备份 一.sqlite3"
        ecolink.run("backup", backup)
        ecolink.run("stop")
        # Windows lets go of the file only as the process ends.
        assert service.process.wait(60) == 0
        ecolink.database.unlink()
        ecolink.run("restore", backup)
        assert ecolink.run("read", fact["ref"]).stdout == "周末喜欢去山里徒步露营"
        assert fact["ref"] not in ecolink.run("list", question).stdout
