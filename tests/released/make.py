"""Add this release's database to the folder: `python -m tests.released.make`."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import django

from ecolink_site import __version__
from tests.support.installation import CASES, Installation

FOLDER = Path(__file__).parent
RETRIED_SAVE = {"name": "发布 清单", "content": "  # 清单 🐈\r\n", "requestId": "kept-request"}
ERASED_FACT = "Reads science fiction on the train"
CONVERSATION = "kept-conversation"

ADMIN_WORK = f"""
from ecolink_site.access.tokens import device_add
from memories.compression.duplicates import duplicates_propose
from memories.models import Entry
from memories.services.trash import entries_erase, entries_trash

entries_trash(Entry.objects.filter(preview={ERASED_FACT!r}))
entries_erase(Entry.objects.all())
entries_trash(Entry.objects.filter(key="pet"))
duplicates_propose()
device_add("Laptop", "machine", "kept-token")
"""


def read(file, sql):
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        database.row_factory = sqlite3.Row
        return [dict(row) for row in database.execute(sql)]


def use(installation):
    from tests.support.search_model import environment, wait_for_state

    installation.run("import", CASES / "dsh-ecolink-pool")
    service = installation.serve(**environment())
    api = service.api

    def post(path, **body):
        return api.post(path, json=body).raise_for_status().json()

    saved = post("/artifacts", **RETRIED_SAVE)
    change = {"version": saved["version"], "injectionPolicy": "universal"}
    saved = api.patch(f"/entries/{saved['ref']}", json=change).json()
    post(f"/conversations/{CONVERSATION}/snapshots", ref=saved["ref"], version=saved["version"])
    for text in ("Drinks green tea every morning", "Drinks green tea every morning."):
        post("/entries", content=text)
    post("/entries", content="Sees a cardiologist on Fridays", pool="garden", private=True)
    rule = post("/entries", key="soil", content="Peat-free compost only", pool="garden")
    change = {"version": rule["version"], "injectionPolicy": "project"}
    api.patch(f"/entries/{rule['ref']}", json=change).raise_for_status()
    stream = (CASES / "deepseek" / "tag-split.sse").read_text("utf-8")
    post("/captures", kind="stream", conversation="web-chat", raw=stream)
    recall = post("/recall", conversation="web-chat", prompt="Which editor did I switch to?")
    api.post(f"/recall/{recall['id']}/sent", json={"responseMessageId": 2}).raise_for_status()
    wait_for_state(service)
    installation.run("stop")
    installation.run("shell", "--command", ADMIN_WORK)
    installation.run("list", "tea")


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with tempfile.TemporaryDirectory() as scratch, Installation(Path(scratch)) as installation:
        use(installation)
        installation.run("backup", Path(scratch, "copy"))
        shutil.copyfile(Path(scratch, "copy"), FOLDER / f"{__version__}.sqlite3")
