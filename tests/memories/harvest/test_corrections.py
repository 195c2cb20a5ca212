"""Which fact a tag may replace."""

from uuid import uuid4

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from memories import changes
from memories.models import SHARED, Entry, Policy, Preferences, Suggestion
from memories.services.entries import entry_update
from memories.services.organising import entries_move
from memories.services.pools import pool_rename
from memories.services.suggestions import (
    suggestion_accept,
    suggestion_keep_both,
    suggestion_reject,
    suggestions_accept,
)
from tests.memories.harvest.speaking import Speaker
from tests.support.factories import (
    BY_USER,
    days_ago,
    erase,
    facts,
    make_chat,
    make_fact,
    make_project,
    only,
    text_of,
)
from tests.support.tags import tag

PENICILLIN = tag("allergy", "对青霉素过敏", "always")
MANGO = tag("allergy", "对芒果过敏", "always")
BOTH = {(SHARED, "allergy", "对青霉素过敏"), (SHARED, "allergy_2", "对芒果过敏")}


def test_a_chat_that_was_never_told_replaces_nothing(chat, other):
    chat.says(PENICILLIN)
    other.says(MANGO)
    assert facts() == BOTH


@pytest.mark.parametrize("importance", ["always", "called"])
@pytest.mark.parametrize("at_once", [True, False])
def test_a_model_s_own_numbering_does_not_replace_what_ecolink_numbered(chat, importance, at_once):
    said = [("allergy", "Pollen"), ("allergy", "Peanuts"), ("allergy_2", "Shrimp")]
    *first, last = (tag(key, text, importance) for key, text in said)
    for tags in [[*first, last]] if at_once else [first, [last]]:
        chat.says(*tags)
    chat.says(tag("allergy_2", "Shellfish", importance))
    assert {text for _pool, _key, text in facts()} == {"Pollen", "Peanuts", "Shellfish"}


def test_a_key_that_ecolink_numbered_corrects_its_fact_once_it_was_shown(chat):
    _first, second = chat.says(tag("pet", "A cat"), tag("pet", "A dog"))
    assert chat.writes(tag(chat.is_shown(second.entry), "An old dog")) == second.entry


def test_a_key_that_a_model_or_the_user_numbered_is_an_ordinary_key(db):
    _first, step = Speaker("one", "shop").says(tag("step", "Plan"), tag("step_2", "Test"))
    _plan, plan = (make_fact("A beta", key, pool="shop") for key in ("plan", "plan_2027"))
    later = Speaker("two", "shop").says(tag("step_2", "Ship"), tag("plan_2027", "A launch"))
    assert [outcome.entry for outcome in later] == [step.entry, plan]


def test_a_fact_kept_beside_another_is_safe_from_a_model_s_own_numbering(db):
    make_fact("3000", "port", pool=(shop := make_project()), policy=Policy.PROJECT)
    suggestion_keep_both(Speaker("one", shop).says(tag("port", "6006"))[0].suggestion.uuid)
    Speaker("two", shop).says(tag("port_2", "8025"))
    assert {text for _pool, _key, text in facts()} == {"3000", "6006", "8025"}


@pytest.mark.parametrize("again", [(PENICILLIN, MANGO), (MANGO, PENICILLIN), (MANGO,)])
def test_two_tags_with_one_key_are_two_facts_and_repeating_them_adds_nothing(chat, other, again):
    chat.says(PENICILLIN, MANGO)
    for speaker in (chat, other):
        assert {outcome.status for outcome in speaker.says(*again)} == {"unchanged"}
    assert facts() == BOTH


def test_a_new_text_does_not_replace_one_that_the_same_answer_repeats(chat):
    chat.says(PENICILLIN)
    chat.says(MANGO, PENICILLIN)
    assert facts() == BOTH


def test_two_keys_may_swap_their_texts_in_one_answer(chat):
    chat.says(tag("prod", "16"), tag("staging", "17"))
    chat.says(tag("prod", "17"), tag("staging", "16"))
    assert facts() == {("chat", "prod", "17"), ("chat", "staging", "16")}


def test_each_chat_corrects_the_fact_that_it_wrote(chat, other):
    first, second = chat.writes(PENICILLIN), other.writes(MANGO)
    other.says(tag("allergy", "对菠萝过敏", "always"))
    chat.says(tag("allergy", "对头孢过敏", "always"))
    assert (text_of(first), text_of(second), len(facts())) == ("对头孢过敏", "对菠萝过敏", 2)


def test_a_workspace_s_fact_is_corrected_by_any_of_its_conversations_and_no_other(db):
    Speaker("one", "shop").says(tag("database", "MySQL"))
    Speaker("two", "blog").says(tag("database", "SQLite"))
    Speaker("three", "shop").says(tag("database", "PostgreSQL"))
    assert facts() == {("shop", "database", "PostgreSQL"), ("blog", "database", "SQLite")}


def test_no_fact_captures_the_writes_of_a_namesake_in_another_pool(db):
    make_fact("中文", "language", universal=True)
    dsh = Speaker("one", "shop")
    dsh.is_shown(dsh.writes(tag("language", "Go")))
    dsh.says(tag("language", "English", "always"))
    assert facts() == {
        (SHARED, "language", "中文"),
        (SHARED, "language_2", "English"),
        ("shop", "language", "Go"),
    }
    assert not Suggestion.objects.exists()


@pytest.mark.parametrize(
    ("make_pool", "shown"),
    [
        (lambda: SHARED, "shared/"),
        (lambda: make_project("Shop/网店"), "Shop/网店/"),
        (lambda: make_project("官司", private=True), "project-"),
        (lambda: make_chat("third", "和老婆吵架"), "chat-"),
    ],
)
def test_only_a_chat_that_was_shown_a_name_corrects_by_it(chat, other, make_pool, shown):
    fact = make_fact("Oslo", "City", pool=make_pool())
    name = chat.is_shown(fact)
    assert name.startswith(shown)

    other.says(tag(name, "Bergen"))
    chat.says(tag("city", "Tromsø"))
    assert text_of(fact) == "Oslo"

    chat.says(tag(name, "Bodø"))
    assert facts() == {
        (fact.pool_id, "City", "Bodø"),
        ("other", "city", "Bergen"),
        ("chat", "city", "Tromsø"),
    }
    assert chat.standing(tag(name, "Bodø")) == ("remembered", fact, None, "Oslo")


def test_a_name_still_holds_when_its_project_is_renamed(chat):
    fact = make_fact("MySQL", "db", pool=make_project("shop"))
    name = chat.is_shown(fact)
    pool_rename(fact.pool_id, "store")
    assert chat.writes(tag(name, "PostgreSQL")) == fact


def test_a_slash_need_not_name_a_pool_and_may_name_the_speaker_s_own(db):
    dsh = Speaker("one", "shop")
    dsh.says(tag("ci/cd", "Jenkins"), tag("db", "MySQL"))
    Speaker("two", "shop").says(tag("shop/db", "PostgreSQL"))
    assert facts() == {("shop", "ci/cd", "Jenkins"), ("shop", "db", "PostgreSQL")}


def test_a_fact_that_the_user_renamed_is_no_longer_the_chat_s_key(chat):
    fact = chat.writes(tag("city", "Oslo"))
    entry_update(fact.ref, fact.version, BY_USER, key="birthplace")
    chat.says(tag("city", "Bergen"))
    assert facts() == {("chat", "birthplace", "Oslo"), ("chat", "city", "Bergen")}


def test_an_old_chat_does_not_set_a_corrected_text_beside_its_correction(chat):
    make_fact("Oslo", "city", at=days_ago(9))
    make_fact("Bergen", "city")
    assert chat.status_of(tag("city", "Oslo", "always"), at=days_ago(5)) == "skipped"


def test_an_erased_fact_with_a_numbered_key_never_returns(chat, other):
    chat.says(PENICILLIN)
    erase(other.writes(MANGO))
    assert Speaker("third").status_of(MANGO) == "skipped"


def test_a_tag_s_standing_follows_its_fact(chat):
    said = tag("drink", "Likes **green** tea")
    fact = chat.writes(said)
    entries_move(only(fact), make_project())
    assert chat.standing(said) == ("remembered", fact, None, None)
    rendered = tag("drink", "Likes green tea")
    assert chat.standing(rendered).status == "skipped"
    assert chat.standing(rendered, lambda text: text.replace("*", "")).entry == fact

    chat.says(tag("drink", "Likes coffee"))
    assert chat.standing(said)[:2] == ("outdated", fact)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from("xyz")), max_size=7))
def test_what_a_chat_said_is_replaced_only_by_a_chat_that_said_it_too(db, said):
    key = uuid4().hex
    speakers = {name: Speaker(name + key) for name in "ABC"}
    for name, text in said:
        speakers[name].says(tag(key, f"{name} {text}", "always"))
    live = {text for _pool, stored_as, text in facts() if stored_as.startswith(key)}
    assert live == {f"{name} {text}" for name, text in dict(said).items()}


@pytest.mark.parametrize("importance", ["called", "always"])
def test_a_key_that_many_chats_use_costs_no_more_queries_or_rows(db, importance, monkeypatch):
    loaded, load = [], Entry.from_db.__func__
    monkeypatch.setattr(
        Entry, "from_db", classmethod(lambda *row: loaded.append(row) or load(*row))
    )

    def cost(number):
        loaded.clear()
        with CaptureQueriesContext(connection) as queries:
            Speaker(f"chat{number}").says(tag("next", f"Step {number}", importance))
        return len(queries), len(loaded)

    costs = [cost(number) for number in range(25)]
    assert costs[-1][0] <= costs[3][0]
    assert costs[-1][1] <= costs[3][1]


class TestProtectedFacts:
    @pytest.fixture(params=[{"universal": True}, {"pinned": True}, {"policy": Policy.PROJECT}])
    def fact(self, request, db):
        return make_fact("上海", "city", pool=make_project(), **request.param)

    @pytest.fixture
    def correction(self, chat, fact):
        name = chat.is_shown(fact)
        return lambda text, **more: chat.says(tag(name, text, **more))[0].suggestion

    def test_a_correction_waits_once_and_knows_its_chat(self, chat, fact, correction):
        chat.title = "搬家"
        suggestion = correction("深圳")
        assert (correction("深圳"), suggestion.target, text_of(fact)) == (suggestion, fact, "上海")
        assert str(suggestion.said_in) == "搬家"
        assert chat.standing(tag("shop/city", "深圳")) == ("waiting", None, suggestion, "上海")

    def test_saying_it_again_may_make_it_private(self, correction):
        correction("深圳")
        assert suggestion_accept(correction("深圳", private="true").uuid).private

    def test_it_may_be_accepted(self, fact, correction):
        accepted = suggestion_accept(correction("深圳", when="搬家 moving").uuid)
        assert (accepted, text_of(fact), accepted.hints) == (fact, "深圳", "搬家 moving")
        assert Suggestion.objects.get().hints == ""

    def test_it_may_be_rejected_for_good(self, fact, correction):
        suggestion_reject(correction("深圳").uuid)
        assert (correction("深圳"), text_of(fact)) == (None, "上海")

    def test_both_may_be_kept(self, fact, correction):
        kept = suggestion_keep_both(correction("深圳").uuid)
        assert facts() == {(fact.pool_id, "city", "上海"), (fact.pool_id, "city_2", "深圳")}
        assert not kept.is_protected

    @pytest.mark.parametrize("said", ["北京 深圳 北京", "深圳 上海", "上海 深圳 上海", "上海 深圳"])
    def test_accepting_in_bulk_applies_the_last_thing_said(self, fact, correction, said):
        for text in said.split():
            correction(text)
        suggestions_accept(Suggestion.objects.all(), seen=changes.latest())
        assert text_of(fact) == said.split()[-1]


def test_reviewing_everything_still_keeps_two_chats_namesakes(chat, other):
    chat.says(PENICILLIN)
    Preferences.store(review_everything=True)
    suggestion_accept(other.says(MANGO)[0].suggestion.uuid)
    assert facts() == BOTH


def test_an_accepted_text_has_the_date_of_its_message(chat):
    Preferences.store(review_everything=True)
    said = days_ago(300)
    assert suggestion_accept(chat.says(MANGO, at=said)[0].suggestion.uuid).timestamp == said
