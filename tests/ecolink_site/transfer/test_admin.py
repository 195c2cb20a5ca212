import io
import shutil
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from memories.models import Entry
from tests.ecolink_site.transfer.helpers import (
    SAMPLE,
    counts_of,
    members_of,
    run_import,
    texts_by_name,
    zipped,
)
from tests.support.factories import make_artifact


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch, settings):
    settings.ECOLINK_HOME = tmp_path
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def upload(client, files, **fields):
    uploads = [SimpleUploadedFile(name, content) for name, content in files.items()]
    return client.post(reverse("admin:import"), {"files": uploads, **fields})


def download(client, kind):
    response = client.post(reverse("admin:export"), {"format": kind})
    assert response["Content-Disposition"].startswith('attachment; filename="ecolink-')
    assert "no-store" in response["Cache-Control"]
    return b"".join(response.streaming_content)


@pytest.mark.parametrize("files", [members_of(SAMPLE), {"pool.zip": zipped(members_of(SAMPLE))}])
@pytest.mark.parametrize("largest_in_memory", [0, 2**20])
def test_a_folder_is_uploaded_as_its_files_or_zipped(
    owner_client, settings, files, largest_in_memory
):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = largest_in_memory

    page = upload(owner_client, files)

    assert "Facts added" in page.text
    assert Entry.objects.count() == 28


def test_a_trial_run_shows_the_counts_and_changes_nothing(owner_client):
    page = upload(owner_client, {"方案.md": b"# Plan"}, dry_run="yes")

    assert "nothing was changed" in page.text
    assert "Artifacts added" in page.text
    assert not Entry.objects.exists()


def test_a_refusal_and_a_note_show_names_as_text(owner_client):
    refused = upload(owner_client, {"<img src=x>.json": b"{"})
    noted = upload(owner_client, {"a.md": b"Text", "<img src=x>.png": b"\x89"})

    for page in (refused, noted):
        assert "&lt;img src=x&gt;" in page.text
        assert "<img src=x>" not in page.text
    assert texts_by_name() == {"a": ["Text"]}


def test_several_archives_and_text_files_are_imported_at_once(owner_client):
    files = {f"{name}.zip": zipped({f"{name}.md": name}) for name in ("one", "two")}
    files |= {"list.txt": b"[x] Buy tea", "other.txt": b"Plain", "archive.json": b"{"}

    report = upload(owner_client, files).context["report"]

    assert texts_by_name().keys() == {"one", "two", "list", "other"}
    assert ["archive.json" in note for note in report.notes] == [True]


def test_no_file_gets_a_message(owner_client):
    assert "Choose a file first" in upload(owner_client, {}).text


def test_dsh_ecolinks_own_folder_is_offered_when_it_exists(owner_client, user_home):
    assert "Import from dsh-ecolink" not in owner_client.get(reverse("admin:import")).text
    shutil.copytree(SAMPLE, user_home / ".dsh-memory")
    assert "Import from dsh-ecolink" in owner_client.get(reverse("admin:import")).text

    owner_client.post(reverse("admin:import"), {"dsh_ecolink": "yes"})

    assert Entry.objects.count() == 28


def test_a_downloaded_export_is_one_that_import_recognises(owner_client, user_home):
    run_import(SAMPLE)

    report = upload(owner_client, {"pool.json": download(owner_client, "json")}).context["report"]

    assert (report.formats, counts_of(report)) == ({"ecolink"}, {"unchanged": 31})
    assert not list(user_home.iterdir())


def test_markdown_downloads_as_an_archive(owner_client):
    make_artifact("方案: 一", "# 方案\r\n")

    archive = zipfile.ZipFile(io.BytesIO(download(owner_client, "markdown")))

    assert archive.read("方案_ 一.md").decode().endswith("\n---\n# 方案\r\n")


@pytest.mark.parametrize("page", ["admin:import", "admin:export"])
def test_a_stranger_is_sent_to_sign_in(db, client, page):
    response = client.post(reverse(page), {"files": SimpleUploadedFile("a.md", b"Text")})

    assert response.url.startswith(reverse("admin:login"))
    assert not Entry.objects.exists()
