import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.ecolink_site.transfer.helpers import write
from tests.support.installation import CASES
from tests.support.waiting import eventually

SAMPLE = CASES / "dsh-ecolink-pool"
# Dies when the export is written and has not yet got its name.
KILLED = """
import os, pathlib
from ecolink_site.cli import main

pathlib.Path.rename = lambda *_paths: os._exit(9)
main()
"""


def open_page(page, service, name):
    page.goto(service.sign_in_link)
    page.goto(f"{service.url}/admin/{name}/")


def test_files_chosen_once_are_tried_imported_and_exported(ecolink, page):
    service = ecolink.serve()
    open_page(page, service, "import")
    page.get_by_label("Files to import").set_input_files(sorted(SAMPLE.iterdir()))

    page.get_by_role("button", name="Trial run").click()
    expect(page.locator("#outcome")).to_contain_text("nothing was changed")
    assert service.api.get("/status").json()["entries"] == 0

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#outcome")).to_contain_text("Imported dsh-ecolink's memories")
    assert service.api.get("/entries", params={"query": "二胡"}).json()["total"] == 1

    page.goto(f"{service.url}/admin/export/")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download JSON").click()
    assert len(json.loads(download.value.path().read_bytes())["entries"]) == 28


def test_dsh_ecolinks_folder_takes_one_click_and_a_lost_service_is_reported(ecolink, page):
    shutil.copytree(SAMPLE, ecolink.user_home / ".dsh-memory")
    service = ecolink.serve()
    open_page(page, service, "import")
    button = page.get_by_role("button", name="Import from dsh-ecolink")

    button.click()
    expect(page.locator("#outcome")).to_contain_text("Facts added")

    service.stop()
    button.click()
    expect(page.locator("#outcome")).to_contain_text("No report came back")
    expect(button).to_be_enabled()


def test_a_large_upload_is_refused_tried_and_imported_and_leaves_no_file(ecolink, page, tmp_path):
    scratch, source = tmp_path / "scratch", tmp_path / "记忆.json"
    scratch.mkdir()
    text = json.dumps({f"key_{n}": {"value": "长" * 100_000} for n in range(5)})
    service = ecolink.serve(TMPDIR=str(scratch))
    open_page(page, service, "import")

    for content, button, outcome, entries in [
        (text[:-1], "Import", "“记忆.json” cannot be imported. It is damaged", 0),
        (text, "Trial run", "nothing was changed", 0),
        (text, "Import", "Imported a DSM", 5),
    ]:
        source.write_text(content, "utf-8")
        page.get_by_label("Files to import").set_input_files(source)
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("#outcome")).to_contain_text(outcome, timeout=60_000)
        assert service.api.get("/status").json()["entries"] == entries

    eventually(lambda: not list(scratch.iterdir()))
    assert service.log() == ""


def test_a_linked_folder_is_named_and_read_by_its_own_path(ecolink, tmp_path):
    notes, elsewhere = tmp_path / "notes", tmp_path / "elsewhere"
    write(notes / "own.md", "Own")
    write(elsewhere / "linked.md", "Linked")
    (notes / "link").symlink_to(elsewhere, target_is_directory=True)

    first, second = (
        json.loads(ecolink.run("import", path, "--json").stdout) for path in (notes, notes / "link")
    )

    assert first["notes"][0].startswith("Not imported: link. A link to a folder")
    assert (first["counts"]["artifacts"], second["counts"]["artifacts"]) == (1, 1)


def export_again(ecolink, _page):
    ecolink.run("export", ecolink.folder / "elsewhere.json")


def ask_to_erase(ecolink, page):
    ecolink.run("trash", "hobby")
    open_page(page, ecolink.serve(), "trash")
    page.get_by_role("button", name="Empty the trash").click()
    expect(page.get_by_role("button", name="Erase for good")).to_be_visible()


@pytest.mark.parametrize("later", [export_again, ask_to_erase])
def test_a_killed_exports_draft_is_in_plain_sight_until_an_export_or_erasure(
    ecolink, page, tmp_path, later
):
    folder = tmp_path / "exports"
    folder.mkdir()
    ecolink.run("add", "Keeps bees", "--key", "hobby")

    subprocess.run([sys.executable, "-c", KILLED, "export", folder / "a.json"], env=ecolink.env)

    [draft] = folder.iterdir()
    assert draft.name.startswith("ecolink-unfinished-")
    later(ecolink, page)
    assert not list(folder.iterdir())
