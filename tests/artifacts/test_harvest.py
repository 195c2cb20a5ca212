"""Which tags change the pool, through the extension's own call."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.errors import Invalid
from memories.harvest.rules import MAX_TAGS_PER_MESSAGE, model_write
from memories.harvest.tags import Tag
from memories.models import SHARED, UNDATED, Entry, Pool, Preferences, Source, Suggestion
from memories.services.entries import Provenance
from memories.services.organising import entries_move, pools_merge
from memories.services.trash import entries_trash
from tests.artifacts.chatting import WebChat
from tests.artifacts.samples import case, history, message, stream
from tests.support.factories import (
    days_ago,
    edit,
    erase,
    facts,
    make_artifact,
    make_fact,
    only,
    text_of,
)
from tests.support.tags import tag

OSLO, BERGEN = tag("city", "Oslo"), tag("city", "Bergen")


@pytest.fixture
def chat(extension_api):
    return WebChat(extension_api)


LATER_CHANGES = {
    "edited": lambda fact: edit(fact, content="Tromsø"),
    "renamed": lambda fact: edit(fact, key="town"),
    "trashed": lambda fact: entries_trash(only(fact)),
    "moved": lambda fact: entries_move(only(fact), "elsewhere"),
    "erased": erase,
}


def test_who_the_user_is_goes_to_shared_and_the_rest_to_the_chat(chat):
    reply = chat.capture(
        "stream", stream(tag("job", "Nurse", "always") + OSLO + tag("home", "Oslo"))
    )
    assert facts() == {(SHARED, "job", "Nurse"), ("chat", "city", "Oslo"), ("chat", "home", "Oslo")}
    assert [row["injectionPolicy"] for row in reply["harvested"]] == ["manual"] * 3


def test_chats_do_not_overwrite_each_other(chat, extension_api):
    WebChat(extension_api, "other").says(BERGEN)
    chat.says(OSLO, at=days_ago(1))
    assert facts() == {("chat", "city", "Oslo"), ("other", "city", "Bergen")}


def test_a_key_in_any_case_gets_a_new_version_with_the_message_s_time(chat):
    fact, said = make_fact("Oslo", "City", pool="chat", at=days_ago(9)), days_ago(2)
    chat.says(BERGEN, at=said)
    versions = fact.versions.order_by("number")
    assert [version.content for version in versions] == ["Oslo", "Bergen"]
    assert (versions[1].timestamp, versions[1].source, versions[1].origin) == (said, "web", "chat")


def test_an_artifact_of_the_same_name_takes_no_part(chat):
    artifact = make_artifact("city", "# Guide", universal=True)
    chat.says(tag("city", "Oslo", "always"), at=days_ago(1))
    assert (text_of(artifact), facts()) == ("# Guide", {(SHARED, "city", "Oslo")})


def test_a_message_counts_once_whether_from_a_stream_or_from_history(chat):
    chat.says(OSLO, at=days_ago(2))
    chat.says(BERGEN, at=days_ago(1))
    assert chat.capture("history", history(message(2, 1, OSLO, at=days_ago(0))))["harvested"] == []
    assert facts() == {("chat", "city", "Bergen")}


def test_history_gives_its_visible_branch_oldest_first_and_names_the_pool(chat):
    messages = [
        message(6, 2, BERGEN, at=days_ago(1)),
        message(4, 2, tag("pet", "A cat"), at=days_ago(2)),
        message(2, 1, OSLO, at=days_ago(3)),
        message(1, None, tag("job", "Nurse"), role="USER"),
    ]
    (row,) = chat.capture("history", history(*messages, current=6, title="Moving\n"))["harvested"]
    assert (row["pool"], row["preview"], Entry.objects.get().number) == ("Moving", "Bergen", 2)


@pytest.mark.parametrize("key", ["city", None])
@pytest.mark.parametrize("importance", ["called", "always"])
@pytest.mark.parametrize("change", ["edited", "renamed", "trashed", "erased"])
def test_an_old_tag_undoes_nothing_in_the_chat_s_pool(chat, change, importance, key):
    LATER_CHANGES[change](make_fact("Oslo", key, pool="chat", at=days_ago(9)))
    before = facts()
    chat.says(tag(key, "Oslo", importance), at=days_ago(5))
    assert facts() == before


@pytest.mark.parametrize("key", ["city", None])
def test_an_old_tag_does_not_put_back_a_fact_that_was_moved(chat, key):
    chat.says(tag(key, "Oslo"), at=days_ago(9))
    entries_move(Entry.objects.all(), "elsewhere")
    chat.says(tag(key, "Oslo"), at=days_ago(5))
    assert facts() == {("elsewhere", key, "Oslo")}


@pytest.mark.parametrize("change", LATER_CHANGES)
def test_only_a_newer_tag_may_use_the_key_again(chat, change):
    LATER_CHANGES[change](make_fact("Oslo", "city", pool="chat", at=days_ago(9)))
    assert chat.status_of(BERGEN, at=days_ago(5)) == "skipped"
    assert chat.status_of(BERGEN) == "remembered"


@pytest.mark.parametrize("key", ["city", None])
def test_a_deleted_statement_does_not_return_through_another_old_chat(chat, key):
    entries_trash(only(make_fact("Oslo", key, pool="other", at=days_ago(9))))
    chat.says(tag(key, "Oslo"), at=days_ago(5))
    chat.capture("page", tag(key, "Oslo"))
    assert facts() == set()
    assert chat.status_of(tag(key, "Bergen"), at=days_ago(6)) == "remembered"
    assert chat.status_of(tag(key, "Oslo")) == "remembered"


def test_an_erased_statement_never_returns_in_any_pool(chat):
    erase(make_fact("Oslo", "City"))
    assert (chat.status_of(OSLO), facts()) == ("skipped", set())


def test_erasing_a_twin_does_not_make_the_fact_that_remains_unknown(db):
    fact = make_fact("Oslo")
    erase(make_fact("Oslo", pool="other"))
    outcome = model_write(Tag(None, "Oslo"), pool_id=SHARED, by=Provenance(Source.MCP))
    assert (outcome.status, outcome.entry) == ("unchanged", fact)


def test_restating_a_fact_outdates_the_tags_in_between(chat):
    chat.says(OSLO, at=days_ago(9))
    chat.says(OSLO, at=days_ago(1))
    chat.says(BERGEN, at=days_ago(5))
    assert (facts(), Entry.objects.get().number) == ({("chat", "city", "Oslo")}, 1)


@given(
    st.permutations(range(4)), st.lists(st.sampled_from("AB"), min_size=4, max_size=4), st.uuids()
)
def test_the_newest_tag_wins_in_any_order_of_arrival(extension_api, order, texts, chat_id):
    chat = WebChat(extension_api, f"{chat_id}{order}{texts}")
    for age in order:
        chat.says(tag(str(chat_id), texts[age]), at=days_ago(age + 1))
    assert text_of(Entry.objects.get(pool=chat.conversation)) == texts[0]


def test_a_time_in_the_future_does_not_freeze_a_fact(chat):
    chat.says(OSLO, at=days_ago(-30))
    assert chat.status_of(BERGEN) == "remembered"


def test_a_time_before_1970_counts_as_no_date(chat):
    chat.says(OSLO, capturedAt="0001-01-02T00:00:00Z")
    assert Entry.objects.get().timestamp == UNDATED


def test_a_capture_s_own_time_counts_however_late_it_arrives(chat):
    make_fact("Oslo", "city", pool="chat", at=days_ago(2))
    assert chat.status_of(BERGEN, capturedAt=days_ago(3).isoformat()) == "skipped"
    assert chat.status_of(BERGEN, at=days_ago(1), capturedAt=days_ago(3).isoformat()) == "skipped"
    assert chat.status_of(BERGEN, capturedAt=days_ago(1).isoformat()) == "remembered"


def test_continuing_an_old_answer_does_not_undo_a_later_edit(chat):
    make_fact("Oslo", "city", pool="chat", at=days_ago(2))
    chat.says(BERGEN, at=days_ago(3), capturedAt=days_ago(0).isoformat())
    assert facts() == {("chat", "city", "Oslo")}


def test_an_undated_message_in_history_changes_nothing_that_exists(chat):
    make_fact("Oslo", "city", pool="chat", at=days_ago(900))
    chat.capture("history", history(message(2, 1, BERGEN + tag("pet", "A cat"))))
    assert facts() == {("chat", "city", "Oslo"), ("chat", "pet", "A cat")}


def test_an_imported_always_fact_is_not_doubled_and_not_left_behind(chat):
    make_fact("Oslo", "city", pool="chat", at=days_ago(9), importance="always")
    chat.says(tag("city", "Oslo", "always"))
    assert facts() == {("chat", "city", "Oslo")}
    (chip,) = chat.says(tag("city", "Bergen", "always"))
    assert facts() == {("chat", "city", "Bergen")}
    chat.undo(chip["entry"])
    assert facts() == {("chat", "city", "Oslo")}


def test_a_merged_pool_forwards_its_chat_and_keeps_its_past(chat):
    entries_trash(only(make_fact("Oslo", "city", pool="chat", at=days_ago(9))))
    pools_merge(["chat"], "work")
    chat.says(OSLO + tag("pet", "A cat"), at=days_ago(5))
    assert facts() == {("work", "pet", "A cat")}


def test_an_archived_fact_is_corrected_but_stays_archived(chat):
    fact = make_fact("Oslo", "city", pool="chat", archived=True)
    (chip,) = chat.says(BERGEN)
    assert (text_of(fact), chip["entry"]["archived"]) == ("Bergen", True)


def test_an_old_or_equal_tag_suggests_nothing(chat):
    make_fact("Oslo", "city", pool="chat", universal=True)
    assert chat.status_of(BERGEN, at=days_ago(1)) == "skipped"
    assert chat.status_of(OSLO) == "remembered"
    assert not Suggestion.objects.exists()


def test_the_user_may_review_everything(chat):
    Preferences.objects.create(id=1, review_everything=True)
    fact = make_fact("Oslo", "city", pool="chat")
    assert [chip["status"] for chip in chat.says(BERGEN + tag(None, "Has a cat"))] == [
        "waiting"
    ] * 2
    assert facts() == {("chat", "city", "Oslo")}
    assert {suggestion.target for suggestion in Suggestion.objects.all()} == {fact, None}


def test_credentials_and_blocked_words_are_dropped_counted_once_and_not_logged(chat, caplog):
    Preferences.objects.create(id=1, blocked_words="\r\n ＡＣＭＥ \r\n工资\n")
    raw = stream(tag("wifi", "密码是 hunter22") + tag("job", "At Acme") + tag("工资", "不错"))
    for _ in range(2):
        chips = chat.capture("stream", raw)["answers"][0]["tags"]
        assert [chip["status"] for chip in chips] == ["dropped"] * 3
    assert (facts(), Preferences.load().dropped) == (set(), 3)
    assert "hunter22" not in caplog.text
    assert not Pool.objects.filter(id="chat").exists()


def test_a_title_with_a_blocked_word_does_not_name_the_pool(chat):
    Preferences.objects.create(id=1, blocked_words="acme")
    chat.capture("history", history(message(2, 1, OSLO), title="Leaving Acme"))
    assert Pool.objects.get(id="chat").name == ""


def test_a_tag_that_cannot_be_stored_does_not_stop_the_others(chat):
    chips = chat.says(tag("k" * 201, "Long") + tag("nul", "a\x00b") + OSLO)
    assert [chip["status"] for chip in chips] == ["dropped", "dropped", "remembered"]


def test_a_runaway_answer_is_cut_off(chat):
    chat.says("".join(tag(f"k{n}", "Again") for n in range(MAX_TAGS_PER_MESSAGE + 5)))
    assert len(facts()) == MAX_TAGS_PER_MESSAGE


def test_a_single_write_refuses_a_blank_text(db):
    with pytest.raises(Invalid):
        model_write(Tag("city", " "), pool_id=SHARED, by=Provenance(Source.MCP))


def test_a_page_may_add_a_key_but_never_overwrite_or_revive_one(chat):
    make_fact("Oslo", "city", pool="chat", at=days_ago(9))
    entries_trash(only(make_fact("A cat", "pet", pool="chat")))
    reply = chat.capture("page", BERGEN + tag("pet", "A dog") + tag("job", "Nurse"))
    assert facts() == {("chat", "city", "Oslo"), ("chat", "job", "Nurse")}
    assert (reply["answers"][0]["complete"], reply["answers"][0]["text"]) == (False, None)


def test_a_page_adds_nothing_for_a_message_whose_source_was_harvested(chat):
    chat.capture("stream", stream(tag(None, "Likes **green** tea"), 2))

    chat.capture("page", tag(None, "Likes green tea"), pageMessageId=2)
    chat.capture("page", OSLO, pageMessageId=4)

    assert facts() == {("chat", None, "Likes **green** tea"), ("chat", "city", "Oslo")}


def test_any_dated_tag_corrects_what_an_undated_page_added(chat):
    chat.capture("page", OSLO, pageMessageId=2, capturedAt=UNDATED)

    chat.says(BERGEN, at=days_ago(30))

    assert facts() == {("chat", "city", "Bergen")}


@pytest.mark.parametrize("switch", [{"harvest": False}, {"path": "/share/abc"}])
def test_a_switch_or_a_shared_page_gives_nothing_and_uses_nothing_up(chat, switch):
    assert chat.capture("stream", stream(OSLO), **switch)["answers"][0]["text"] == OSLO
    assert facts() == set()
    assert len(chat.capture("stream", stream(OSLO))["harvested"]) == 1


@pytest.mark.parametrize(
    "raw",
    [case("content-filter.sse"), stream(OSLO, status="INCOMPLETE")],
    ids=["filtered", "stopped"],
)
def test_an_incomplete_answer_gives_nothing_until_it_is_continued(chat, raw):
    assert chat.capture("stream", raw)["answers"][0]["tags"] == []
    assert facts() == set()
    assert len(chat.capture("stream", stream(OSLO))["harvested"]) == 1


@pytest.mark.parametrize("conversation", ["x" * 500, " a\tb ", "对话/1"])
def test_any_string_names_a_conversation(extension_api, conversation):
    chat = WebChat(extension_api, conversation)
    chat.says(OSLO)
    assert chat.says(BERGEN)[0]["undoable"]
    assert Entry.objects.get().number == 2
