"""What the extension is told about a capture, and what it may do next."""

import json

import pytest

from memories.models import Entry, Preferences
from memories.services.entries import entry_update
from memories.services.suggestions import suggestion_accept
from tests.artifacts.chatting import WebChat
from tests.artifacts.samples import (
    EXPECTED,
    HISTORIES,
    STREAMS,
    case,
    ending,
    history,
    message,
    opening,
    stream,
)
from tests.support.factories import BY_USER, facts, make_fact, only
from tests.support.tags import tag

OSLO, BERGEN = tag("city", "Oslo"), tag("city", "Bergen")


@pytest.fixture
def chat(extension_api):
    return WebChat(extension_api)


def summary(reply):
    return [(one["messageId"], one["complete"], one["text"]) for one in reply["answers"]]


@pytest.mark.parametrize("name", STREAMS)
def test_a_recorded_stream_gives_its_answer_and_facts(chat, name):
    reply, expected = chat.capture("stream", case(name)), EXPECTED[name]
    assert summary(reply) == [(expected["message_id"], expected["complete"], expected["text"])]
    harvested = [(row["key"], row["preview"]) for row in reply["harvested"]]
    assert harvested == [(one["key"], one["content"]) for one in expected["tags"]]
    assert reply["match"] is None


@pytest.mark.parametrize("name", HISTORIES)
def test_a_recorded_history_gives_its_answers(chat, name):
    expected = [tuple(answer.values()) for answer in EXPECTED[name]]
    assert summary(chat.capture("history", case(name))) == expected


def test_an_empty_history_is_a_failed_read(chat):
    reply = chat.capture("history", case("empty-merge.history.json"), pageText="Hi")
    assert reply["problem"]["code"] == "nothing_read"


@pytest.mark.parametrize(
    ("name", "accepted"),
    [("plain", True), ("incomplete", True), ("server-busy", False), ("json-error", False)],
)
def test_a_stream_tells_whether_the_site_took_the_message(chat, name, accepted):
    (answer,) = chat.capture("stream", case(f"{name}.sse"))["answers"]
    assert answer["accepted"] is accepted
    assert answer["parentId"] == (answer["messageId"] - 1 if accepted else None)


def test_half_a_character_is_shown_as_a_replacement_and_harvests_nothing(chat):
    piece = json.dumps({"v": tag("k", "a\ud83c")})
    reply = chat.capture("stream", f"{opening()}data: {piece}\n\n{ending()}")
    assert (reply["answers"][0]["text"], facts()) == (tag("k", "a\ufffd"), set())


def test_a_page_s_text_finds_its_answer_and_not_one_that_starts_alike(chat):
    raw = history(message(2, 1, "## Plan\n**Go**"), message(4, 3, "## Plan\n**Go** now"))
    match = chat.capture("history", raw, pageText="Plan\nGo", pageMessageId=4)["match"]
    assert (match["messageId"], match["text"], match["name"]) == (2, "## Plan\n**Go**", "Plan")
    reply = chat.capture("history", raw, pageText="Plan", pageMessageId=2)
    assert (reply["match"], reply["problem"]["code"]) == (None, "no_match")


@pytest.mark.parametrize("second", ["Done", "**Done**"])
def test_answers_that_look_alike_need_an_id_or_the_user_s_choice(chat, second):
    raw = history(message(2, 1, "Done"), message(4, 3, second))
    reply = chat.capture("history", raw, pageText="Done", pageMessageId=-2)
    assert (reply["match"], reply["problem"]["code"]) == (None, "ambiguous")
    assert chat.capture("history", raw, pageText="Done", pageMessageId=4)["match"]["text"] == second


def test_a_page_that_shows_an_incomplete_answer_is_told_why(chat):
    reply = chat.capture("stream", stream("Half", status="INCOMPLETE"), pageText="Half")
    assert (reply["match"], reply["problem"]["code"]) == (None, "stopped")


def test_a_chip_has_the_exact_markup_to_hide(chat):
    escaped = "&lt;DSM:memory_write&gt;Has a cat&lt;/DSM:memory_write&gt;"
    text = f"`{BERGEN}` <dsmemory>{OSLO}{OSLO}{escaped}{tag('k', '[x]')}</dsmemory>"
    (answer,) = chat.capture("stream", stream(text))["answers"]
    assert [(chip["markup"], chip["status"]) for chip in answer["tags"]] == [
        (OSLO, "remembered"),
        (OSLO, "ignored"),
        (escaped, "remembered"),
        (tag("k", "[x]"), "ignored"),
    ]
    assert answer["wrappers"] == ["</dsmemory>", "<dsmemory>"]


def test_a_page_that_shows_an_answer_still_being_written_is_told_so(chat):
    raw = history(message(2, 1, "Done"), message(4, 3, "", status="WIP"))
    assert chat.capture("history", raw, pageText="So far")["problem"]["code"] == "unfinished"
    reply = chat.capture("history", raw, pageText="So far", pageMessageId=2)
    assert reply["problem"]["code"] == "no_match"


def test_a_withheld_answer_gives_nothing_when_it_returns_in_a_history(chat):
    first_event = opening(2).partition("\n\n")[0] + "\n\n"
    chat.post("/captures/withhold", raw=first_event)
    chat.capture("history", history(message(2, 1, OSLO), message(4, 2, tag("pet", "A cat"))))
    assert facts() == {("chat", "pet", "A cat")}


def test_an_answer_s_facts_are_taken_back_only_once_another_has_begun_in_its_place(chat):
    chat.says(OSLO)
    chat.capture("stream", case("server-busy.sse"), replaces=2)
    assert facts() == {("chat", "city", "Oslo")}
    chat.says(tag("pet", "A cat"), replaces=2)
    assert facts() == {("chat", "pet", "A cat")}


@pytest.mark.parametrize(("private", "shown"), [(False, "Oslo"), (True, None)])
def test_a_chip_has_the_text_that_it_replaced_unless_that_is_private(chat, private, shown):
    chat.says(OSLO)
    Entry.objects.update(private=private)
    assert chat.says(BERGEN)[0]["replaced"] == shown


def test_nor_does_it_get_that_text_once_the_new_one_is_made_public(chat):
    chat.says(OSLO)
    Entry.objects.update(private=True)
    chat.says(BERGEN)
    fact = Entry.objects.get()
    entry_update(fact.ref, fact.version, BY_USER, private=False)
    assert chat.says(BERGEN)[0]["replaced"] is None


@pytest.mark.parametrize("key", ["drink", None])
@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Likes **green** tea", "Likes green tea"),
        ("Buys at [Lin's](https://example.org/a_(b))[citation:12]", "Buys at Lin's"),
        (r"Steeps for \( t_0^2 \) &amp; sips", "Steeps for $ t_0^2 $ & sips"),
        (
            "Steps:\n1. Boil\n2. Pour <https://example.org>",
            "Steps:\nBoil\nPour https://example.org",
        ),
    ],
)
def test_a_page_gets_the_chips_of_an_earlier_harvest(chat, key, source, shown):
    (chip,) = chat.says(tag(key, source))
    reply = chat.capture("page", tag(key, shown), harvest=False)
    (again,) = reply["answers"][0]["tags"]
    assert (again["status"], again["entry"], again["undoable"]) == (
        "remembered",
        chip["entry"],
        True,
    )


def test_undoing_a_new_fact_trashes_it_for_good(chat):
    (chip,) = chat.says(OSLO)
    assert chat.undo(chip["entry"]).status_code == 204
    assert chat.capture("stream", stream(OSLO))["answers"][0]["tags"][0]["status"] == "skipped"
    chat.capture("page", OSLO)
    assert (facts(), Entry.objects.trashed().count()) == (set(), 1)


def test_undoing_a_change_brings_back_the_earlier_text_once(chat):
    chat.says(OSLO)
    (chip,) = chat.says(BERGEN)
    chat.undo(chip["entry"])
    assert facts() == {("chat", "city", "Oslo")}
    assert chat.undo(chip["entry"]).status_code == 204
    assert facts() == {("chat", "city", "Oslo")}


def pinned_since(chat):
    chat.says(OSLO)
    Entry.objects.update(pinned=True)


def accepted_by_the_user(chat):
    Preferences.objects.create(id=1, review_everything=True)
    suggestion_accept(chat.says(OSLO)[0]["suggestionId"])


@pytest.mark.parametrize(
    "make",
    [
        pinned_since,
        accepted_by_the_user,
        lambda chat: make_fact("Oslo", "city", pool="chat"),
        lambda chat: WebChat(chat.client, "other").says(OSLO),
        lambda chat: chat.post("/entries", content="Oslo", pool="chat"),
        lambda chat: chat.post("/artifacts", name="city", content="Oslo", requestId="1"),
    ],
    ids=["pinned", "accepted", "typed", "other chat", "selection", "artifact"],
)
def test_undo_reaches_nothing_but_the_chat_s_own_harvest(chat, make):
    make(chat)
    entry = Entry.objects.get()
    assert chat.undo(vars(entry)).json()["error"]["code"] == "not_undoable"
    assert only(entry).live().get().version == entry.version


def test_a_chat_takes_its_facts_to_a_project_to_another_and_back(chat, extension_api):
    url = "/api/v1/chats/chat/pool"
    assert extension_api.get(url).json()["kind"] == "chat"
    chat.says(OSLO)
    for name in ("搬家 计划", "Work", None):
        pool = extension_api.put(url, {"name": name}).json()
        assert (pool["name"], facts()) == (name or "", {(pool["id"], "city", "Oslo")})


def test_a_new_project_may_have_the_title_of_a_chat(chat, extension_api):
    chat.capture("history", history(message(2, 1, OSLO), title="Moving"))
    pool = extension_api.put("/api/v1/chats/chat/pool", {"name": "Moving"}).json()
    assert (pool["kind"], pool["name"]) == ("project", "Moving")


def test_a_chat_that_changes_pools_leaves_the_other_chats_where_they_are(chat, extension_api):
    for conversation, name in (("chat", "Work"), ("other", "Work"), ("chat", "Home")):
        extension_api.put(f"/api/v1/chats/{conversation}/pool", {"name": name})
    chat.says(OSLO)
    WebChat(extension_api, "other").says(BERGEN)
    placed = Entry.objects.values_list("pool__name", "preview")
    assert set(placed) == {("Home", "Oslo"), ("Work", "Bergen")}


@pytest.mark.parametrize("name", [" ", 5, "x" * 201])
def test_a_pool_needs_a_proper_name(extension_api, name):
    assert extension_api.put("/api/v1/chats/chat/pool", {"name": name}).status_code == 400


def test_a_chat_cannot_pose_as_the_shared_pool(extension_api):
    WebChat(extension_api, "shared").says(OSLO)
    assert facts() == {("chat-shared", "city", "Oslo")}


@pytest.mark.parametrize(
    "wrong",
    [
        {"kind": "video"},
        {"raw": None},
        {"raw": {}},
        {"conversation": ""},
        {"conversation": "a\x00"},
        {"pageText": 5},
        {"pageMessageId": "x"},
        {"capturedAt": "yesterday"},
        {"capturedAt": "0001-01-01T00:00:00+23:00"},
        {"harvest": []},
    ],
    ids=str,
)
def test_a_wrong_field_is_refused(chat, wrong):
    reply = chat.post("/captures", **{"kind": "stream", "raw": stream(OSLO)} | wrong)
    assert (reply.status_code, facts()) == (400, set())


def test_a_read_only_service_decodes_but_refuses_to_harvest(chat, read_only):
    read_only()
    assert chat.capture("stream", stream("Hi"))["answers"][0]["text"] == "Hi"
    assert chat.post("/captures", kind="stream", raw=stream(OSLO)).status_code == 503
