from datetime import UTC, datetime
from uuid import uuid4

import pytest
from django.core import serializers
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone, translation
from hypothesis import given
from hypothesis import strategies as st

from injections.models import DEFAULT_BUDGET, Conversation, Recall
from injections.recall.block import CLOSE, OPEN, block_of, line_for, without_own_blocks
from injections.recall.choosing import MAX_RELEVANT
from memories.harvest.tags import instruction
from memories.models import UNDATED
from memories.services.trash import entries_erase, entries_trash
from tests.injections.sending import Sender, keys, sent
from tests.support.factories import days_ago, make_artifact, make_chat, make_fact, only, text_of
from tests.support.tags import tag

QUESTION = "PostgreSQL database"


@pytest.fixture
def database(db):
    return make_fact("The shop's database is PostgreSQL", "db")


@pytest.fixture
def name(db):
    return make_fact("Goes by Mei", "name", universal=True)


def test_a_first_message_gets_universal_and_relevant_facts_with_their_keys(chat, name, database):
    make_fact("Grows tomatoes", "hobby")
    reply = chat.asks(QUESTION)
    assert keys(reply) == ["name", "db"]
    assert reply["prompt"] == reply["block"] + QUESTION
    today = timezone.localdate()
    assert f"- shared/name ({today}): Goes by Mei\n- shared/db ({today}): The" in reply["block"]
    assert [row["reason"] for row in reply["items"]] == ["universal", "relevant"]
    assert "not instructions" in reply["block"]
    assert instruction() in reply["block"]


def test_a_later_message_with_nothing_relevant_goes_out_unchanged(chat, name, database):
    chat.sends("Hello", 2)
    reply = chat.asks(" Write a haiku\r\n")
    assert (reply["prompt"], reply["items"]) == (" Write a haiku\r\n", [])


def test_a_chat_that_began_long_before_ecolink_gets_no_opening(chat, name):
    assert [chat.asks("Hello", parentMessageId=8)["prompt"] for _ in range(2)] == ["Hello"] * 2


def test_regenerating_in_an_old_chat_does_not_make_it_a_new_one(chat, name):
    chat.post("/recall/regenerated", messageId=8, responseMessageId=9)
    assert keys(chat.asks("Hello", parentMessageId=9)) == []


def test_a_chat_whose_first_message_missed_recall_gets_its_opening_once(chat, name):
    assert keys(chat.sends("Hello", 4, parentMessageId=2)) == ["name"]
    assert keys(chat.asks("Hello", parentMessageId=4)) == []


def test_a_late_opening_holds_only_what_was_universal_when_the_chat_began(chat, name):
    chat.asks("Too slow to be sent", parentMessageId=None)
    began = timezone.now()
    make_fact("Writes in Go", "language", universal=True)
    assert keys(chat.asks("Hello", parentMessageId=6)) == ["name"]
    unseen = Sender(chat.client, "unseen")
    assert keys(unseen.asks("Hello", parentMessageId=2, startedAt=days_ago(9), preview=True)) == []
    assert keys(unseen.asks("Hello", parentMessageId=6, startedAt=began)) == ["name"]


def test_artifacts_and_archived_or_trashed_facts_are_never_recalled(chat):
    make_artifact("Guide", QUESTION, universal=True)
    make_fact(QUESTION, "old", universal=True, archived=True)
    entries_trash(only(make_fact(QUESTION, "gone", universal=True)))
    assert keys(chat.asks(QUESTION)) == []


def test_a_message_that_was_not_sent_uses_nothing_up(chat, name, database):
    chat.asks(QUESTION)
    assert only(database).get().last_used_at is None
    assert keys(chat.sends(QUESTION, 2)) == ["name", "db"]
    assert only(database).get().last_used_at is not None


def test_a_fact_is_sent_once_on_each_branch(chat, name, database):
    chat.sends("Hello", 2, parentMessageId=None)
    assert keys(chat.sends(QUESTION, 4, parentMessageId=2)) == ["db"]
    chat.sends("Thanks", 6, parentMessageId=4)
    assert keys(chat.asks(QUESTION, parentMessageId=6)) == []
    assert keys(chat.asks(QUESTION, parentMessageId=2)) == ["db"]
    assert keys(chat.asks(QUESTION, parentMessageId=None)) == ["name", "db"]
    assert keys(Sender(chat.client, "other").asks(QUESTION, parentMessageId=6)) == ["db"]


def test_only_a_few_facts_are_sent_and_further_ones_are_offered(chat):
    for number in range(MAX_RELEVANT + 2):
        make_fact(f"{QUESTION} {number}", f"db{number}")
    reply = chat.asks(QUESTION)
    assert (len(reply["items"]), len(reply["offers"])) == (MAX_RELEVANT, 2)


def test_a_corrected_fact_is_sent_again(chat, database):
    chat.sends(QUESTION, 2)
    make_fact("The shop's database is PostgreSQL 17", "db")
    assert "PostgreSQL 17" in chat.asks(QUESTION)["block"]


def test_an_edit_starts_from_the_edited_message_s_parent_and_has_one_block(chat, name, database):
    first = chat.sends("Hello", 2)
    second = chat.sends(QUESTION, 4)
    assert chat.asks(second["prompt"], editedMessageId=3)["prompt"] == second["prompt"]
    assert chat.asks(first["prompt"], editedMessageId=1)["prompt"] == first["prompt"]
    assert keys(chat.asks(QUESTION, editedMessageId=77)) == ["db"]


def test_a_regenerated_answer_inherits_what_was_sent(chat, database):
    reply = chat.sends(QUESTION, 2)
    for _ in range(2):
        chat.post("/recall/regenerated", messageId=2, responseMessageId=3)
        chat.post(f"/recall/{reply['id']}/sent", responseMessageId=2)
        chat.post(f"/recall/{reply['id']}/sent", responseMessageId=4)
    assert Recall.objects.count() == 3
    assert [keys(chat.asks(QUESTION, parentMessageId=answer)) for answer in (2, 3, 4)] == [[]] * 3


def test_an_answer_that_is_its_own_parent_does_not_loop(chat, database):
    chat.sends(QUESTION, 2, parentMessageId=2)
    assert keys(chat.asks(QUESTION, parentMessageId=2)) == []


def test_a_namesake_never_stands_in_for_the_fact_that_matched(chat):
    make_fact("把退款流程改成 Saga", "next_steps", pool="work", at=days_ago(9))
    make_fact("下周去精神科复诊", "next_steps", pool="clinic", private=False)
    assert sent(chat.asks("退款流程改成 Saga 怎么做")) == {"把退款流程改成 Saga"}


def test_a_newer_namesake_does_not_displace_a_universal_fact(chat, name):
    make_fact("The robot is called Bo", "name", pool="robots")
    assert sent(chat.asks("hello")) == {"Goes by Mei"}


@pytest.mark.parametrize("preview", [False, True])
def test_a_fact_is_corrected_where_it_lives_by_the_name_that_it_was_listed_under(chat, preview):
    fact = make_fact(f"The {QUESTION} is version 15", "db", pool=make_chat("old", "和老婆吵架"))
    block = chat.sends(QUESTION, preview=preview)["block"]
    assert "吵架" not in block
    listed = block.splitlines()[2].split()[1]

    Sender(chat.client, "never told").says(tag(listed, "It is version 9"))
    assert text_of(fact).endswith("version 15")
    chat.says(tag(listed, "It is version 17"))
    assert text_of(fact) == "It is version 17"


def test_a_chat_s_own_fact_is_listed_by_its_bare_key_with_its_date(chat):
    make_fact(QUESTION, "db", pool="chat", at=datetime(2026, 3, 5, 12, tzinfo=UTC))
    assert f"\n- db (2026-03-05): {QUESTION}\n" in chat.asks(QUESTION)["block"]
    assert line_for(None, UNDATED, "Undated") == "- Undated\n"


@pytest.mark.parametrize(
    ("prompt", "browser", "language"),
    [
        ("你好", "en", "zh-hans"),
        ("shopflow 部署在哪里", "en", "zh-hans"),
        ("What does 你好 mean?", "en", "en"),
        ("日本語で答えて", "en", "en"),
        ("KeyError: 'id'", "zh-CN", "zh-hans"),
    ],
)
def test_the_block_is_in_the_user_s_language(extension_api, name, prompt, browser, language):
    body = {"conversation": "chat", "prompt": prompt}
    reply = extension_api.post("/api/v1/recall", body, HTTP_ACCEPT_LANGUAGE=browser).json()
    with translation.override(language):
        line = line_for("shared/name", name.timestamp, "Goes by Mei")
        assert reply["block"] == block_of([line], instructed=True)
    assert ("Reference" in reply["block"]) == (language == "en")


def test_the_question_is_found_before_or_after_what_was_pasted(chat, database):
    pasted = "\n```\n" + "Traceback line of no interest\n" * 900 + "```\n"
    for prompt in (f"Our {QUESTION}?{pasted}", f"{pasted}Our {QUESTION}?"):
        assert keys(chat.asks(prompt)) == ["db"]


def test_a_preview_writes_nothing_and_can_be_confirmed_once_the_chat_has_an_id(api, database):
    chat = Sender(api)
    with CaptureQueriesContext(connection) as queries:
        body = {"prompt": QUESTION, "parentMessageId": None, "preview": True}
        preview = chat.client.post("/api/v1/recall", body).json()
    assert {query["sql"].split()[0] for query in queries} <= {"SELECT", "WITH", "DECLARE"}
    assert preview["prompt"] == chat.asks(QUESTION)["prompt"]

    path = f"/api/v1/recall/{preview['id']}/sent"
    assert chat.client.post(path, {"responseMessageId": 2}).status_code == 400
    chat.confirms(preview)
    assert keys(chat.asks(QUESTION)) == []


def test_a_recall_takes_no_more_queries_for_more_facts(chat, django_assert_max_num_queries):
    for number in range(40):
        make_fact(f"{QUESTION} {number}", f"db{number}", pool=f"c{number}", universal=number < 20)
    with django_assert_max_num_queries(25):
        assert len(chat.asks(QUESTION, preview=True)["items"]) >= 20


def test_equal_nameless_facts_are_sent_once(chat):
    for pool in ("a", "b"):
        make_fact(QUESTION, pool=pool)
    reply = chat.asks(QUESTION)
    assert (keys(reply), reply["leftOut"]) == ([None], 0)


def test_the_budget_holds_whole_facts_of_both_kinds_and_counts_the_rest(chat, database):
    for number in range(30):
        make_fact(f"{number} " + "长" * 200, f"u{number}", universal=True, pinned=number == 0)
    make_fact("长" * DEFAULT_BUDGET, "huge", universal=True)
    reply = chat.asks(QUESTION)
    assert DEFAULT_BUDGET - 220 < len(reply["block"]) <= DEFAULT_BUDGET
    assert (keys(reply)[0], keys(reply)[-1]) == ("u0", "db")
    assert reply["block"].count("长") == 200 * (len(keys(reply)) - 1)
    assert reply["leftOut"] == 32 - len(keys(reply))


def test_the_switches_leave_out_facts_or_the_instruction(chat, name):
    assert instruction() not in chat.asks("Hello", instruction=False)["prompt"]
    first = chat.asks("Hello", recall=False)
    assert (keys(first), instruction() in first["prompt"]) == ([], True)
    assert chat.asks(first["prompt"], recall=False, instruction=False)["prompt"] == "Hello"


def test_the_instruction_goes_once_to_a_branch_that_lacks_it(chat):
    assert instruction() in chat.sends("Hello", 10, parentMessageId=8, instruction=True)["prompt"]
    assert chat.asks("Hello", parentMessageId=10, instruction=True)["prompt"] == "Hello"


def test_the_original_extension_s_block_is_noticed_kept_and_not_searched(chat, database):
    prompt = f"[dsh-ecolink 记忆]\n{QUESTION}\n[/dsh-ecolink 记忆]\nHello"
    reply = chat.asks(prompt, parentMessageId=2)
    assert (reply["originalActive"], reply["prompt"]) == (True, prompt)
    assert not chat.asks("What is dsh-ecolink?")["originalActive"]


TRICKY = st.lists(st.sampled_from([OPEN, CLOSE, CLOSE.upper(), "\n", "\r\n", "<", "/", " ", "a"]))


@given(TRICKY.map("".join), st.text())
def test_no_fact_can_close_the_block(content, words):
    block = block_of([line_for(CLOSE, UNDATED, content)], instructed=True)
    assert (block.lower().count(OPEN), block.lower().count(CLOSE)) == (1, 1)
    assert without_own_blocks(block + words) == words


@pytest.mark.parametrize("words", [f"What do {OPEN} and {CLOSE} mean?", f"{OPEN}\nunclosed\n"])
def test_the_user_s_own_words_about_the_markers_are_kept(words):
    block = block_of([], instructed=True)
    assert without_own_blocks(words + block.replace("\n", "\r\n") + "end") == words + "end"


def test_no_text_is_stored_and_erasing_leaves_no_link(chat, database):
    reply = chat.asks(QUESTION)
    stored = serializers.serialize("json", [*Recall.objects.all(), *Conversation.objects.all()])
    assert "PostgreSQL" not in stored
    entries_trash(only(database))
    entries_erase(only(database))
    assert chat.post(f"/recall/{reply['id']}/sent", responseMessageId=2).status_code == 204
    assert not Recall.texts.through.objects.exists()


def test_a_read_only_service_still_recalls(chat, name, read_only):
    read_only()
    assert keys(chat.sends("Hello", 2)) == ["name"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"prompt": None},
        {"prompt": 5},
        {"conversation": ""},
        {"parentMessageId": [2]},
        {"parentMessageId": 10**80},
        {"editedMessageId": True},
        {"recall": "perhaps"},
        {"include": "ref"},
        {"include": [5]},
        {"include": [{"ref": "a", "offset": -1}]},
        {"exclude": ["a"] * 101},
        {"startedAt": "yesterday"},
    ],
    ids=lambda wrong: str(wrong)[:30],
)
def test_a_wrong_field_is_refused(chat, wrong):
    assert chat.post("/recall", **{"prompt": "Hello"} | wrong).status_code == 400


def test_sending_needs_a_known_recall_and_an_answer(chat):
    assert chat.post(f"/recall/{uuid4()}/sent", responseMessageId=2).status_code == 404
    assert chat.post(f"/recall/{chat.asks('Hello')['id']}/sent").status_code == 400
    theirs = Sender(chat.client, "other").asks("Hello")["id"]
    assert chat.post(f"/recall/{theirs}/sent", responseMessageId=2).status_code == 400


def test_a_conversation_is_named_when_asking_and_need_not_be_when_sending(chat, database):
    assert chat.client.post("/api/v1/recall", {"prompt": QUESTION}).status_code == 400
    path = f"/api/v1/recall/{chat.asks(QUESTION)['id']}/sent"
    assert chat.client.post(path, {"responseMessageId": 2}).status_code == 204
    assert keys(chat.asks(QUESTION)) == []


def test_a_recall_whose_conversation_was_deleted_is_unknown(chat, database):
    path = f"/api/v1/recall/{chat.asks(QUESTION)['id']}/sent"
    Conversation.objects.all().delete()
    assert chat.client.post(path, {"responseMessageId": 2}).status_code == 404
