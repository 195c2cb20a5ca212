"""Search by meaning in a real service, from its first start."""

import pytest
from huggingface_hub import constants

from memories.search.meaning import files
from tests.memories.meaning.hub import Hub
from tests.support.search_model import environment, wait_for_state

FACT, QUESTION = "会拉小提琴，学了八年", "learning the violin"


def previews(catalog):
    return [row["preview"] for row in catalog["items"]]


def found_by(service, query):
    return previews(service.api.get("/entries", params={"query": query}).json())


def printed_until(service, words):
    lines = []
    for line in service.process.stdout:
        lines.append(line)
        if words in line:
            break
    return "".join(lines)


@pytest.fixture
def published():
    return files.download(constants.ENDPOINT, lambda done, total: None)


def test_the_first_start_fetches_the_model_and_resumes_after_a_break(ecolink, published):
    with Hub({pin.name: (published / pin.name).read_bytes() for pin in files.PINS}) as hub:
        hub.breaks_after = 150_000_000
        service = ecolink.serve(ECOLINK_SEARCH_MODEL="", HF_ENDPOINT=hub.url)
        service.api.post("/entries", json={"content": FACT}).raise_for_status()
        printed = printed_until(service, "Search by meaning is ready")
    assert hub.asked[1:] == [(files.WEIGHTS.name, 0), (files.WEIGHTS.name, 150_000_000)]
    assert "of 219 MB" in printed
    assert f"could not be downloaded from {hub.url}" in printed
    assert found_by(service, QUESTION) == [FACT]
    service.stop()
    assert not service.log()


def test_without_a_hub_words_work_until_a_folder_is_given_in_settings(ecolink, published):
    with Hub({}) as hub:
        service = ecolink.serve(ECOLINK_SEARCH_MODEL="", HF_ENDPOINT=hub.url)
        service.api.post("/entries", json={"content": FACT}).raise_for_status()
        assert "Settings" in wait_for_state(service, "failed")["note"]
        in_chinese = service.api.get("/status", headers={"Accept-Language": "zh-CN"})
        assert "镜像" in in_chinese.json()["semantic"]["note"]
        assert "could not be downloaded" in ecolink.run("doctor", ECOLINK_SEARCH_MODEL="").stdout
        assert (found_by(service, "小提琴"), found_by(service, QUESTION)) == ([FACT], [])

        browser = service.api
        browser.get(service.sign_in_link, follow_redirects=True)
        settings = f"{service.url}/admin/memories/preferences/"
        browser.get(settings)
        form = {"csrfmiddlewaretoken": browser.cookies["ecolink_csrf"]}
        browser.post(settings, data=form | {"search_model_source": str(published)})
        wait_for_state(service)
    assert found_by(service, QUESTION) == [FACT]


def test_a_command_borrows_the_services_model(ecolink):
    ecolink.run("add", FACT)
    assert previews(ecolink.json("list", QUESTION, **environment())) == []
    wait_for_state(ecolink.serve(**environment()))
    listed = ecolink.run("list", QUESTION, ECOLINK_SEARCH_MODEL="", PYTHONPROFILEIMPORTTIME="1")
    assert FACT in listed.stdout
    assert " numpy" in listed.stderr
    assert "ctranslate2" not in listed.stderr


def test_a_folder_without_the_model_is_a_note_and_not_a_fault(ecolink, tmp_path):
    service = ecolink.serve(**environment() | {"ECOLINK_SEARCH_MODEL": str(tmp_path)})
    assert str(tmp_path) in wait_for_state(service, "failed")["note"]


def test_a_damaged_converted_copy_is_made_again(ecolink, published, tmp_path):
    damaged = tmp_path / "assets" / "ecolink" / files.MODEL
    damaged.mkdir(parents=True)
    (damaged / files.TOKENIZER.name).write_bytes(b"half a file")
    assets = str(tmp_path / "assets")
    wait_for_state(ecolink.serve(ECOLINK_SEARCH_MODEL=str(published), HF_ASSETS_CACHE=assets))


def test_stopping_in_the_middle_of_indexing_is_clean(ecolink):
    service = ecolink.serve(**environment())
    wait_for_state(service)
    answer = {"name": "Long", "content": "关于河流的一段话。" * 50_000, "requestId": "one"}
    service.api.post("/artifacts", json=answer).raise_for_status()
    wait_for_state(service, "indexing")
    ecolink.run("stop")
    assert (service.process.wait(30), service.log()) == (0, "")


def test_a_model_that_is_off_is_not_imported(ecolink):
    listed = ecolink.run("list", QUESTION, PYTHONPROFILEIMPORTTIME="1")
    assert " numpy" not in listed.stderr
    assert wait_for_state(ecolink.serve(), "off")["total"] == 0
