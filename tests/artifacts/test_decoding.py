import json
import random
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from artifacts.deepseek import Problem, decode_export, decode_history, decode_stream, suggest_name
from memories.harvest.tags import Tag, parse_tags
from memories.text import clean_name
from tests.artifacts.samples import (
    CASES,
    EXPECTED,
    HISTORIES,
    STREAMS,
    case,
    ending,
    events,
    history,
    message,
    opening,
    stream,
)

CHAT_FILE = next((CASES / "export-v3" / "chat_sessions").glob("*.json")).relative_to(CASES)
ODD_VALUES = [None, True, -1, 10**30, 1e400, "", "x", "\ud800", [], [[]], [{}], {}, {"v": []}]


def answer_of(raw):
    (answer,) = decode_stream(raw).answers
    return answer


def summary(*chats):
    answers = [answer for chat in chats for answer in chat.answers]
    return [{"message_id": a.id, "complete": a.complete, "text": a.text} for a in answers]


@pytest.mark.parametrize("name", STREAMS)
def test_a_recorded_stream_gives_its_text_and_tags(name):
    answer, expected = answer_of(case(name)), EXPECTED[name]
    assert (answer.id, answer.complete) == (expected["message_id"], expected["complete"])
    assert answer.text == expected["text"]
    assert parse_tags(answer.text or "") == [Tag(**tag) for tag in expected["tags"]]


@pytest.mark.parametrize("name", HISTORIES)
def test_a_recorded_history_gives_every_answer(name):
    assert summary(decode_history(case(name))) == EXPECTED[name]


def test_the_older_export_shows_its_newest_branch_and_cannot_tell_truncation():
    chats = decode_export(json.loads(case("conversations.json")))
    assert summary(*chats) == EXPECTED["conversations.json"]
    assert [answer.id for answer in chats[0].branch] == ["3"]
    assert chats[0].answers[0].time == datetime(2026, 3, 8, 2, 2, 0, 120000, tzinfo=UTC)
    assert not chats[0].has_statuses


def test_the_current_export_gives_every_answer():
    (chat,) = decode_export(json.loads(case(CHAT_FILE)))
    assert summary(chat) == EXPECTED["export-v3"]
    assert (chat.title, [answer.id for answer in chat.branch]) == ("薄荷", [3])
    assert chat.has_statuses


def test_an_export_may_give_nanoseconds_and_no_current_message():
    said = {"role": "ASSISTANT", "status": "FINISHED", "content": "Hi"}
    messages = [said | {"id": n, "inserted_at": "2026-11-20T02:00:00.123456789Z"} for n in (10, 9)]
    (chat,) = decode_export({"id": "c", "title": None, "messages": messages})
    assert [(answer.id, answer.time.microsecond) for answer in chat.branch] == [(10, 123456)]


def test_the_visible_branch_follows_parents_whatever_the_order_of_the_list():
    listed = [
        message(7, 4, "c"),
        message(3, 1, "b"),
        message(2, 1, "a"),
        message(4, 2, "q", role="USER"),
    ]
    chat = decode_history(history(*listed, current=7))
    assert [answer.text for answer in chat.branch] == ["a", "c"]
    assert [answer.current for answer in chat.answers] == [True, False, True]


def test_a_message_of_an_unknown_role_is_reported_and_not_harvested():
    chat = decode_history(history(message(2, 1, "a") | {"role": "AGENT"}))
    assert ([answer.problem for answer in chat.answers], chat.branch) == (["unknown_format"], [])


def test_parents_that_form_a_loop_end_the_branch():
    chat = decode_history(history(message(1, 2, "a"), message(2, 1, "b"), current=2))
    assert [answer.text for answer in chat.branch] == ["a", "b"]


@pytest.mark.parametrize(
    ("raw", "problem"),
    [
        (case("truncated.sse"), Problem.TRUNCATED),
        ("", Problem.TRUNCATED),
        (case("incomplete.sse"), Problem.STOPPED),
        (case("content-filter.sse"), Problem.FILTERED),
        (case("server-busy.sse"), Problem.FAILED),
        (case("json-error.sse"), Problem.REFUSED),
        (case("unknown-fragment-with-text.sse"), Problem.UNKNOWN_FORMAT),
        (stream(" \n"), Problem.EMPTY),
        (stream("Hi", status="PAUSED"), Problem.UNKNOWN_FORMAT),
        (stream("Hi") + "event: toast\n" + events({"type": "error"}), Problem.FAILED),
        (events({"choices": [{"delta": {"content": "Hi"}}]}), Problem.UNKNOWN_FORMAT),
        ("<html>Just a moment</html>", Problem.UNKNOWN_FORMAT),
    ],
    ids=lambda value: getattr(value, "value", ""),
)
def test_an_incomplete_stream_says_why(raw, problem):
    answer = answer_of(raw)
    assert (answer.problem, answer.text) == (problem, None)


@pytest.mark.parametrize(
    "lost",
    [
        'data: {"v":"half\n\n',
        events({"p": "response/fragments/5/content", "v": "lost"}),
        events({"o": "SPLICE", "v": "lost"}),
        events({"v": 7}),
    ],
)
def test_a_piece_that_cannot_be_applied_voids_the_answer(lost):
    raw = opening() + events({"v": "Hi"}) + lost + ending()
    assert answer_of(raw).problem == Problem.UNKNOWN_FORMAT


def test_a_patch_to_an_unknown_field_is_harmless():
    extra = events({"v": "Hi"}, {"p": "response/widgets/3/size", "o": "GROW", "v": 1})
    assert answer_of(opening() + extra + ending()).text == "Hi"


def test_a_later_snapshot_replaces_the_text_so_far():
    assert answer_of(opening() + events({"v": "One"}) + stream("One, two")).text == "One, two"


@pytest.mark.parametrize(
    ("raw", "problem"),
    [
        (case("empty-merge.history.json"), Problem.NOTHING_READ),
        ('{"code": 0, "data": {"biz_code": 1}}', Problem.REFUSED),
        (case("linear.history.json")[:-20], Problem.UNKNOWN_FORMAT),
        ("[" * 100_000, Problem.UNKNOWN_FORMAT),
    ],
    ids=["empty", "refused", "cut", "deep"],
)
def test_a_history_that_gives_nothing_says_why(raw, problem):
    chat = decode_history(raw)
    assert (chat.problem, chat.answers) == (problem, [])


@given(
    st.text(min_size=1).filter(str.strip), st.integers(1, 9), st.sampled_from(["\n", "\r\n", "\r"])
)
def test_any_text_survives_a_stream_exactly(text, piece, line_end):
    text = f"\ufeff{text}\u2028\r\n"
    assert answer_of("\ufeff" + stream(text, piece=piece).replace("\n", line_end)).text == text


@pytest.mark.parametrize("name", STREAMS)
def test_no_part_of_a_stream_is_complete_with_other_text(name):
    raw = case(name)
    line_ends = [position for position, character in enumerate(raw) if character in "\r\n"]
    cuts = {*line_ends, *random.Random(name).choices(range(len(raw)), k=100)}
    assert {answer_of(raw[:cut]).text for cut in cuts} <= {None, EXPECTED[name]["text"]}


def damaged(value, rng):
    """The same JSON, with some parts replaced by values of the wrong type."""
    if rng.random() < 0.03:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: damaged(inner, rng) for key, inner in value.items() if rng.random() > 0.02}
    return [damaged(inner, rng) for inner in value] if isinstance(value, list) else value


def is_sound(chat):
    texts = [answer.text for answer in chat.answers if answer.complete]
    return all(text.strip() for text in texts) and all(a.complete for a in chat.branch)


@pytest.mark.parametrize("name", STREAMS)
def test_a_damaged_stream_never_crashes_the_decoder(name):
    rng = random.Random(name)
    for _ in range(40):
        lines = case(name).split("\n")
        for number, line in enumerate(lines):
            if line.startswith("data: ") and line.rstrip().endswith("}"):
                lines[number] = "data: " + json.dumps(damaged(json.loads(line[6:]), rng))
        lines.insert(rng.randrange(len(lines)), rng.choice(lines))
        assert is_sound(decode_stream("\n".join(lines)))


@pytest.mark.parametrize("name", [*HISTORIES, "conversations.json", str(CHAT_FILE)])
def test_a_damaged_chat_never_crashes_the_decoders(name):
    rng, document = random.Random(0), json.loads(case(name))
    for _ in range(200):
        broken = damaged(document, rng)
        assert all(map(is_sound, [decode_history(json.dumps(broken)), *decode_export(broken)]))


@pytest.mark.parametrize(
    ("text", "title", "name"),
    [
        ("Sure.\n\n## **阳台番茄**养护：\n", "Chat", "阳台番茄养护"),
        ("```sh\n# not a heading\n```", "Deploying", "Deploying"),
        ("水粉比 15:1[citation:1]。水温 92 ℃。", "", "水粉比 15:1"),
        ("- See [the docs](https://example.org). Then rest.", "", "See the docs"),
        ("<DSM:memory_write>Likes tea</DSM:memory_write>\nNoted", "", "Noted"),
        ("word " * 30, "", "word " * 7 + "word"),
    ],
)
def test_a_name_is_suggested(text, title, name):
    assert suggest_name(text, title) == name


@given(st.text(), st.text())
def test_a_suggested_name_can_be_saved_as_it_is(text, title):
    name = suggest_name(text, title)
    assert (clean_name(name) or "") == name
