import itertools
import json
import logging

import pytest

from memories.compression import model_api
from memories.compression.model_api import ModelApi, Run
from memories.errors import Invalid, Refusal
from memories.models import Merge
from tests.memories.compression.helpers import add, all_ids, pool_state
from tests.support.factories import only
from tests.support.merging_model import MERGED, MergingModel, completion, facts_in, reply_to

pytestmark = pytest.mark.django_db(transaction=True)
THOUGHTS_ONLY = {"message": {"content": "", "reasoning_content": "Hmm"}, "finish_reason": "length"}


@pytest.fixture
def teas():
    return add("Has tea daily", "Prefers green tea")


def send(run=None):
    run = run or Run(ModelApi.load(), all_ids())
    run.start()
    run.join()
    if run.failure:
        raise run.failure


def test_the_default_model_is_asked_not_to_think(model, teas):
    send()
    (request,) = model.requests
    assert (request["model"], request["thinking"]) == ("deepseek-flash", {"type": "disabled"})


def test_a_reply_becomes_a_proposal_and_nothing_is_logged(model, teas, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("ECOLINK_MODEL_NAME", "local-model")
    before = pool_state()
    send()
    (request,) = model.requests
    assert (request["path"], request["model"]) == ("/v1/chat/completions", "local-model")
    assert request["headers"]["Authorization"] == "Bearer key-for-tests"
    assert (Merge.objects.get().content, pool_state()) == (MERGED, before)
    assert "key-for-tests" not in caplog.text
    assert "green" not in caplog.text
    assert "thinking" not in request


def test_an_unexpected_error_is_logged_without_its_text(model, teas, monkeypatch, caplog):
    monkeypatch.setattr(model_api, "task_text", lambda facts: int(facts[0].content))
    with pytest.raises(Refusal, match="unexpected error"):
        send()
    assert ("ValueError" in caplog.text, "tea daily" in caplog.text) == (True, False)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda _: (429, ["key-for-tests"]), "rate limit"),
        (lambda _: (401, ["key-for-tests"]), "refused the key"),
        (lambda _: (400, ["key-for-tests"]), "“deepseek-flash” may be unknown"),
        (lambda _: (200, [json.dumps({"choices": [THOUGHTS_ONLY]})]), "on thinking"),
        (lambda _: (500, ["key-for-tests"]), "status 500"),
        (lambda _: (307, []), "status 307"),
        (lambda _: (200, ["<html>"]), "not a chat completion"),
        (lambda _: (200, ['{"choices": [null]}']), "not a chat completion"),
        (lambda _: (200, itertools.repeat(" " * 65536)), "cut off"),
        (lambda _: completion(None), "cut off"),
        (lambda task: completion(reply_to(task), "length"), "cut off"),
        (lambda task: completion(reply_to(task)[:-3]), "cut off"),
    ],
)
def test_a_failure_is_explained_and_changes_nothing(model, teas, answer, message):
    model.answer = answer
    before = pool_state()
    with pytest.raises(Refusal, match=message) as failure:
        send()
    assert "key-for-tests" not in str(failure.value)
    assert (pool_state(), Merge.objects.count(), len(model.requests)) == (before, 0, 1)


def keeping_alive(model):
    return lambda _: (200, iter(lambda: "" if model.released.wait(0.01) else "\n", ""))


@pytest.mark.parametrize("silent", [True, False])
def test_an_api_that_never_finishes_times_out(model, teas, monkeypatch, silent):
    monkeypatch.setattr(model_api, "TIMEOUT_SECONDS", 0.2)
    model.answer = model.answer_when_released if silent else keeping_alive(model)
    with pytest.raises(Refusal, match="in time"):
        send()
    assert not Merge.objects.exists()


def test_a_dropped_connection_names_the_address(model, teas):
    model.finish_request = lambda *_connection: None
    with pytest.raises(Refusal, match=f"{model.url}/chat/completions could not be reached"):
        send()


def test_parts_before_a_failure_keep_their_proposals(model, teas):
    add(*(f"Visited town {number}" for number in range(250)))
    answers = iter([model.answer, lambda _: (429, [])])
    model.answer = lambda task: next(answers)(task)
    run = Run(ModelApi.load(), all_ids())
    with pytest.raises(Refusal, match="rate limit"):
        send(run)
    assert (run.done, len(run.parts), Merge.objects.count()) == (1, 3, 1)
    assert [len(facts_in(request["task"])) for request in model.requests] == [100, 100]


def test_a_fact_made_private_during_the_run_is_not_sent(model, teas):
    (private,) = add("Private")
    run = Run(ModelApi.load(), all_ids())
    only(private).update(private=True)
    send(run)
    assert "Private" not in model.requests[0]["task"]


def test_stopping_sends_no_more(model, teas):
    run = Run(ModelApi.load(), all_ids())
    run.stop.set()
    with pytest.raises(Refusal, match="Stopped"):
        send(run)
    assert model.requests == []


def test_a_loopback_api_bypasses_proxies(model, teas, monkeypatch):
    with MergingModel() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        send()
    assert (len(model.requests), proxy.requests) == (1, [])


def test_deepseeks_key_reaches_no_other_host(model, teas, monkeypatch):
    monkeypatch.delenv("ECOLINK_MODEL_KEY")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "for-deepseek-only")
    send()
    assert "Authorization" not in model.requests[0]["headers"]


def test_the_default_is_deepseek_and_needs_its_key(monkeypatch):
    with pytest.raises(Invalid, match="your DeepSeek API key"):
        ModelApi.load().address()
    monkeypatch.setenv("DEEPSEEK_API_KEY", " for-deepseek-only\r\n")
    assert ModelApi.load().address() == "https://api.deepseek.com/v1/chat/completions"


def test_damaged_settings_fall_back_on_no_other_address(model):
    model_api.settings_file().write_text("{")
    with pytest.raises(Invalid, match="needs an address"):
        ModelApi.load().address()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("ECOLINK_MODEL_URL", "model.invalid/v1", "needs an address"),
        ("ECOLINK_MODEL_URL", "https://model.invalid:port", "needs an address"),
        ("ECOLINK_MODEL_URL", "https://me:secret@model.invalid", "needs an address"),
        ("ECOLINK_MODEL_URL", "http://model.invalid/v1", "only over https"),
        ("ECOLINK_MODEL_KEY", "“quoted”", "Copy it again"),
    ],
)
def test_bad_settings_are_refused_before_any_request(model, monkeypatch, name, value, message):
    monkeypatch.setenv(name, value)
    with pytest.raises(Invalid, match=message):
        ModelApi.load().address()
