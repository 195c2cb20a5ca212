"""Fetching the model, with two small files in the place of its own."""

import hashlib

import pytest
from huggingface_hub import constants

from memories.errors import Refusal
from memories.search import meaning
from memories.search.meaning import files
from memories.search.meaning.worker import Worker
from tests.memories.meaning.hub import Hub
from tests.support.factories import make_fact

CONTENTS = {files.TOKENIZER.name: b"pieces" * 10, files.WEIGHTS.name: b"weights" * 1000}
WEIGHTS = files.WEIGHTS.name


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    pins = [files.Pin(name, len(b), hashlib.sha256(b).hexdigest()) for name, b in CONTENTS.items()]
    monkeypatch.setattr(files, "PINS", pins)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with Hub(dict(CONTENTS)) as hub:
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        yield hub


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "模型 files"
    folder.mkdir()
    for name, content in CONTENTS.items():
        (folder / name).write_bytes(content)
    return folder


def downloaded(hub, progress=lambda done, total: None):
    folder = files.download(hub.url, progress)
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_it_downloads_once_into_the_hubs_usual_cache(hub):
    from huggingface_hub import try_to_load_from_cache

    told = []
    assert downloaded(hub, lambda *sizes: told.append(sizes)) == downloaded(hub) == CONTENTS
    assert hub.asked == [(name, 0) for name in CONTENTS]
    assert told == sorted(told)
    assert told[-1] == (7060, 7060)
    assert try_to_load_from_cache(files.REPOSITORY, WEIGHTS, revision=files.REVISION)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(hub, honours_ranges):
    hub.breaks_after = 3000
    with pytest.raises(files.HubUnreachable):
        downloaded(hub)
    hub.breaks_after, hub.honours_ranges = None, honours_ranges
    assert downloaded(hub) == CONTENTS
    assert hub.asked[-1] == (WEIGHTS, 3000)


@pytest.mark.parametrize("sent", [b"x" * 7000, b"<html>Sign in to the Wi-Fi", b"weights" * 9000])
def test_other_bytes_than_the_pinned_are_thrown_away(hub, sent):
    hub.contents[WEIGHTS] = sent
    with pytest.raises(files.WrongDownload, match=WEIGHTS):
        downloaded(hub)
    hub.contents[WEIGHTS] = CONTENTS[WEIGHTS]
    assert downloaded(hub) == CONTENTS


def test_a_damaged_file_in_the_cache_is_fetched_again(hub):
    (files.download(hub.url, max) / WEIGHTS).write_bytes(b"x" * 7000)
    assert downloaded(hub) == CONTENTS


def test_a_hub_that_cannot_be_reached_is_named_with_the_way_out(hub):
    hub.contents.clear()
    with pytest.raises(files.HubUnreachable, match=f"{hub.url} .HTTP 404.*mirror.*Settings"):
        files.ready_folder()


def test_offline_mode_asks_no_hub(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(files.HubUnreachable):
        files.ready_folder()
    assert not hub.asked


def test_a_mirror_comes_before_the_hub_and_is_sent_no_token(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_invented")
    with Hub({}) as mirror, pytest.raises(files.HubUnreachable):
        files.ready_folder(mirror.url)
    assert not hub.asked
    assert "Authorization" not in mirror.headers[0]


def test_a_failed_conversion_leaves_nothing_that_passes_for_the_model(hub, folder, tmp_path):
    with pytest.raises(files.NotConverted):
        files.ready_folder(str(folder))
    assert not hub.asked
    assert not [path for path in (tmp_path / "assets/ecolink").iterdir() if path.is_dir()]


def test_a_source_is_tidied(folder):
    assert files.checked_source(" https://hf-mirror.com/ ") == "https://hf-mirror.com"
    assert files.checked_source(f'"{folder}"') == str(folder)
    assert files.checked_source(" ") == ""


@pytest.mark.parametrize("source", ["hf-mirror.com", "https://", "http://a b", "http://h:x", "a\0"])
def test_a_source_that_is_neither_address_nor_folder_is_refused(source):
    with pytest.raises(Refusal):
        files.checked_source(source)


def test_a_folder_must_hold_the_pinned_files(folder):
    (folder / WEIGHTS).write_bytes(b"x" * 7000)
    for use in (files.checked_source, files.ready_folder):
        with pytest.raises(files.WrongFolder, match=WEIGHTS):
            use(str(folder))


def test_a_fact_waits_to_be_judged_while_a_converted_model_loads(db, monkeypatch):
    fact = make_fact()
    monkeypatch.setattr(meaning, "_worker", Worker(print))
    assert not meaning.unjudged([fact.id])
    files.converted_folder().mkdir(parents=True)
    assert meaning.unjudged([fact.id]) == {fact.id}
