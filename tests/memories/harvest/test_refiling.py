"""A chat that overwrote a fact of the wrong project, and is then filed under the right one."""

import json

import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from dsh_bridge.asker import Asker
from dsh_bridge.tool import run_tool
from memories.harvest.undo import harvest_undo, harvest_withdraw
from memories.models import Entry, Policy, Source, Version
from memories.services.entries import Provenance, entry_update, fact_write
from memories.services.filing import chat_file
from tests.memories.harvest.speaking import Speaker, fresh
from tests.support.factories import (
    BY_USER,
    erase,
    facts,
    make_fact,
    make_project,
    text_of,
    texts_of,
)
from tests.support.tags import tag


@pytest.fixture
def wrong(db):
    project = make_project("blog")
    chat_file("chat", project)
    return project


@pytest.fixture
def right(db):
    return make_project("shop")


@pytest.fixture
def theirs(wrong):
    return make_fact("SQLite", "db", pool=wrong)


def test_regenerating_afterwards_takes_back_only_that_answer(chat, theirs, right):
    chat.says(tag("db", "MySQL"))
    chat.says(tag("db", "MySQL 8"))
    chat_file("chat", right)

    harvest_withdraw("chat", ["2"])

    assert facts() == {(theirs.pool_id, "db", "SQLite"), (right, "db", "MySQL")}


def test_it_never_takes_back_an_equal_fact_that_the_right_project_had(chat, theirs, right):
    make_fact("MySQL", "db", pool=right)
    chat.says(tag("db", "MySQL"))
    chat_file("chat", right)

    harvest_withdraw("chat", ["1"])

    assert facts() == {(theirs.pool_id, "db", "SQLite"), (right, "db", "MySQL")}


def test_what_the_user_undid_does_not_move(chat, theirs, right):
    harvest_undo(theirs.ref, chat.writes(tag("db", "MySQL")).version, "chat")

    chat_file("chat", right)
    assert facts() == {(theirs.pool_id, "db", "SQLite")}

    chat.says(tag("db", "Oracle"))
    assert text_of(theirs) == "SQLite"


@pytest.mark.parametrize("order", [["chat", "other"], ["other", "chat"]])
@pytest.mark.parametrize("had", [["SQLite"], []])
def test_two_such_chats_leave_the_project_as_it_was(wrong, order, had):
    for text in had:
        make_fact(text, "db", pool=wrong)
    chat_file("other", wrong)
    for name in ("chat", "other"):
        Speaker(name).says(tag("db", f"Said by {name}"))

    homes = {name: make_project(name) for name in order}
    for name, project in homes.items():
        chat_file(name, project)

    moved = {(project, "db", f"Said by {name}") for name, project in homes.items()}
    assert facts() == moved | {(wrong, "db", text) for text in had}


TEXTS = st.sampled_from(["SQLite", "MySQL", "Oracle"])


@given(st.lists(st.tuples(st.sampled_from(["chat", "other"]), TEXTS, st.booleans()), max_size=5))
def test_each_project_is_left_with_the_last_text_that_is_its_own(theirs, right, writes):
    with transaction.atomic():
        chat_file("other", theirs.pool_id)
        speakers = {name: Speaker(name) for name in ("chat", "other")}
        last = {"other": "SQLite"}
        for name, text, is_undone in writes:
            if text == text_of(theirs):
                continue
            fact = speakers[name].writes(tag("db", text))
            if is_undone:
                harvest_undo(fact.ref, fact.version, name)
            else:
                last[name] = text

        chat_file("chat", right)

        homes = {"chat": right, "other": theirs.pool_id}
        assert facts() == {(homes[name], "db", text) for name, text in last.items()}
        transaction.set_rollback(True)


def test_a_text_that_the_extension_wrote_is_given_back_too(chat, wrong, right):
    fact_write("SQLite", Provenance(Source.WEB, restricted=True), key="db", pool_id=wrong)
    chat.says(tag("db", "MySQL"))

    chat_file("chat", right)

    assert facts() == {(wrong, "db", "SQLite"), (right, "db", "MySQL")}


def test_erasing_the_wrong_projects_fact_leaves_the_history_that_moved(chat, theirs, right):
    for text in ("MySQL", "MySQL 8"):
        chat.says(tag("db", text))
    chat_file("chat", right)

    erase(theirs)

    assert texts_of(Entry.objects.get()) == ["MySQL", "MySQL 8"]


def test_a_fact_that_the_user_gave_the_project_stays_there(chat, wrong, right):
    fact = chat.writes(tag("db", "MySQL"))
    entry_update(fact.ref, fact.version, BY_USER, policy=Policy.PROJECT)

    chat_file("chat", right)

    assert list(Entry.objects.values_list("pool", "policy")) == [(wrong, Policy.PROJECT)]


def test_a_private_text_moves_as_private_though_its_successor_is_public(chat, theirs, right):
    fact = chat.writes(tag("db", "In Marta's garage", private="true"))
    entry_update(fact.ref, fact.version, BY_USER, content="Self-hosted", private=False)

    chat_file("chat", right)

    assert (fresh(theirs).private, Entry.objects.get(pool=right).private) == (False, True)


def test_the_text_left_in_the_history_reaches_no_model_and_is_erased_too(chat, theirs, right):
    chat.says(tag("db", "MySQL"))
    chat_file("chat", right)

    asked = {"action": "read", "ref": theirs.ref, "number": 2}
    assert json.loads(run_tool(asked, Asker.of("dsh")))["kind"] == "missing"

    erase(Entry.objects.get(pool=right))
    assert list(Version.objects.values_list("content", flat=True)) == 3 * ["SQLite"]


def test_nor_does_the_repeat_of_it_that_an_undo_made(chat, theirs, right):
    chat.says(tag("db", "MySQL"))
    harvest_undo(theirs.ref, chat.writes(tag("db", "Oracle")).version, "chat")
    chat_file("chat", right)

    assert texts_of(theirs)[3] == "MySQL"
    asked = {"action": "read", "ref": theirs.ref, "number": 4}
    assert json.loads(run_tool(asked, Asker.of("dsh")))["kind"] == "missing"
