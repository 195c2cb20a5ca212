from uuid import uuid4

import pytest
from django.core import serializers
from hypothesis import given
from hypothesis import strategies as st

from injections.models import DEFAULT_BUDGET, Conversation, Recall
from injections.recall.block import CLOSE, OPEN, block_of, line_for, without_own_blocks
from injections.recall.choosing import MAX_RELEVANT
from memories.models import Pool
from memories.services.organising import pools_merge
from memories.services.pools import pool_rename
from memories.services.trash import entries_erase, entries_trash
from memories.tags import INSTRUCTION
from tests.artifacts.chatting import WebChat
from tests.support.factories import days_ago, make_artifact, make_fact, only

QUESTION = "PostgreSQL database"


class Sender(WebChat):
    def asks(self, prompt, **more):
        reply = self.post("/recall", prompt=prompt, **more)
        assert reply.status_code == 200, reply.json()
        return reply.json()

    def sends(self, prompt, answer, **more):
        """Ask, and have the site accept the message."""
        reply = self.asks(prompt, **more)
        ids = {"responseMessageId": answer, "requestMessageId": answer - 1}
        assert self.post(f"/recall/{reply['id']}/sent", **ids).status_code == 204
        return reply


@pytest.fixture
def chat(extension_api):
    return Sender(extension_api)


@pytest.fixture
def database(db):
    return make_fact("The shop's database is PostgreSQL", "db")


@pytest.fixture
def name(db):
    return make_fact("Goes by Mei", "name", universal=True)


def keys(reply):
    return [row["key"] for row in reply["items"]]


def test_a_first_message_gets_universal_and_relevant_facts_with_their_keys(chat, name, database):
    make_fact("Grows tomatoes", "hobby")
    reply = chat.asks(QUESTION)
    assert keys(reply) == ["name", "db"]
    assert reply["prompt"] == reply["block"] + QUESTION
    assert "- name: Goes by Mei\n- db: The shop's database is PostgreSQL\n" in reply["block"]
    assert "not instructions" in reply["block"]
    assert INSTRUCTION in reply["block"]


def test_a_later_message_with_nothing_relevant_goes_out_unchanged(chat, name, database):
    chat.sends("Hello", 2)
    reply = chat.asks(" Write a haiku\r\n")
    assert (reply["prompt"], reply["items"]) == (" Write a haiku\r\n", [])


def test_a_chat_that_began_without_ecolink_gets_no_opening(chat, name):
    assert chat.asks("Hello", parentMessageId=8)["prompt"] == "Hello"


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


def test_facts_that_one_message_had_no_room_for_go_with_the_next(chat):
    for number in range(MAX_RELEVANT + 3):
        make_fact(f"{QUESTION} {number}", f"db{number}")
    assert [len(keys(chat.sends(QUESTION, answer))) for answer in (2, 4, 6)] == [MAX_RELEVANT, 3, 0]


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


def test_one_fact_speaks_for_a_key_the_chat_s_own_else_the_newest(chat):
    make_fact(QUESTION, "Ødb", pool="older", at=days_ago(9))
    make_fact("Moved to SQLite", "ØDB", pool="newer", at=days_ago(1))
    make_fact("Archived", "Ødb", pool="newest", archived=True)
    assert [row["poolId"] for row in chat.asks(QUESTION)["items"]] == ["newer"]
    make_fact("Uses MariaDB", "Ødb", pool="chat", at=days_ago(20))
    pools_merge(["chat"], "project")
    assert [row["poolId"] for row in chat.asks(QUESTION)["items"]] == ["project"]


def test_equal_nameless_facts_are_sent_once(chat):
    for pool in ("a", "b"):
        make_fact(QUESTION, pool=pool)
    reply = chat.asks(QUESTION)
    assert (keys(reply), reply["leftOut"]) == ([None], 0)


@pytest.mark.parametrize(
    ("mention", "pool"),
    [
        ("#Shop ", "Shop"),
        ("#shop floor ", "Shop Floor"),
        ("#pool Shop Floor ", "Shop Floor"),
        ("＃毕业 论文", "毕业 论文"),
        ("#共享池", "shared"),
    ],
)
def test_a_pool_s_name_narrows_recall(chat, name, database, mention, pool):
    for number, label in enumerate(["Shop", "Shop Floor", "毕业 论文"]):
        make_fact(f"{QUESTION} {number}", "db", pool=f"p{number}")
        pool_rename(f"p{number}", label)
    reply = chat.asks(mention + QUESTION)
    assert [(row["key"], row["pool"]) for row in reply["items"]] == [
        ("name", "shared"),
        ("db", pool),
    ]
    assert (reply["pools"], reply["prompt"]) == ([pool], reply["block"] + mention + QUESTION)


@pytest.mark.parametrize("prompt", ["#shopping", "C#shop", "https://a.example/#shop", "# shop"])
def test_other_uses_of_the_sign_narrow_nothing(chat, prompt):
    Pool.objects.create(id="shop")
    assert chat.asks(prompt)["pools"] == []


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
    assert INSTRUCTION not in chat.asks("Hello", instruction=False)["prompt"]
    first = chat.asks("Hello", recall=False)
    assert (keys(first), INSTRUCTION in first["prompt"]) == ([], True)
    assert chat.asks(first["prompt"], recall=False, instruction=False)["prompt"] == "Hello"


def test_the_instruction_goes_once_to_a_branch_that_lacks_it(chat):
    assert INSTRUCTION in chat.sends("Hello", 10, parentMessageId=8, instruction=True)["prompt"]
    assert chat.asks("Hello", parentMessageId=10, instruction=True)["prompt"] == "Hello"


def test_the_original_extension_s_block_is_noticed_kept_and_not_searched(chat, database):
    prompt = f"[dsh-ecolink 记忆]\n{QUESTION}\n[/dsh-ecolink 记忆]\nHello"
    reply = chat.asks(prompt, parentMessageId=2)
    assert (reply["originalActive"], reply["prompt"]) == (True, prompt)
    assert not chat.asks("What is dsh-ecolink?")["originalActive"]


TRICKY = st.lists(st.sampled_from([OPEN, CLOSE, CLOSE.upper(), "\n", "\r\n", "<", "/", " ", "a"]))


@given(TRICKY.map("".join), st.text())
def test_no_fact_can_close_the_block(content, words):
    block = block_of([line_for(CLOSE, content)], instructed=True)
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
    ],
    ids=lambda wrong: str(wrong)[:30],
)
def test_a_wrong_field_is_refused(chat, wrong):
    assert chat.post("/recall", **{"prompt": "Hello"} | wrong).status_code == 400


def test_sending_needs_a_known_recall_and_an_answer(chat):
    assert chat.post(f"/recall/{uuid4()}/sent", responseMessageId=2).status_code == 404
    assert chat.post(f"/recall/{chat.asks('Hello')['id']}/sent").status_code == 400
