import pytest

from memories.harvest.rules import harvest_exclude
from memories.harvest.undo import NotUndoable, harvest_undo, harvest_withdraw
from memories.models import Suggestion
from memories.services.entries import entry_update
from tests.memories.harvest.speaking import fresh
from tests.support.factories import BY_USER, days_ago, facts, make_fact, text_of
from tests.support.tags import tag

OSLO, BERGEN, BODO = (tag("city", city) for city in ("Oslo", "Bergen", "Bodø"))


def test_undoing_twice_is_undoing_once(chat):
    said = days_ago(3)
    chat.says(OSLO, at=said)
    city, pet = chat.writes(BERGEN), chat.writes(tag("pet", "A cat"))
    for fact in (city, city, pet, pet):
        harvest_undo(fact.ref, fact.version, "chat")
    assert (facts(), fresh(city).timestamp) == ({("chat", "city", "Oslo")}, said)


def test_a_chat_undoes_only_its_own_write(chat):
    fact = chat.writes(OSLO)
    with pytest.raises(NotUndoable):
        harvest_undo(fact.ref, fact.version, "other")


def test_an_excluded_message_is_never_harvested(chat):
    harvest_exclude("chat", "1")
    assert (chat.says(OSLO), facts()) == ([], set())


def test_discarded_answers_take_their_facts_and_suggestions_with_them(chat):
    name = chat.is_shown(make_fact("Nurse", "job", pinned=True))
    chat.says(OSLO)
    before = facts()
    chat.says(BERGEN, tag("pet", "A cat"), tag(name, "Cook"))
    chat.says(BODO, tag("pet", "A dog"))
    for _again in range(2):
        harvest_withdraw("chat", ["2", "3"])
    assert (facts(), Suggestion.objects.count()) == (before, 0)


@pytest.mark.parametrize("earlier", [[], [BODO]])
def test_the_answer_that_replaces_one_may_say_the_same(chat, earlier):
    chat.says(*earlier, at=days_ago(3))
    chat.says(OSLO, at=days_ago(2))
    harvest_withdraw("chat", ["2"])
    chat.says(OSLO, at=days_ago(1))
    assert facts() == {("chat", "city", "Oslo")}


def test_what_was_edited_or_repeated_since_is_not_withdrawn(chat, other):
    job = tag("job", "Nurse", "always")
    city, nurse = (outcome.entry for outcome in chat.says(OSLO, job))
    entry_update(city.ref, city.version, BY_USER, content="Bergen")
    other.says(job)
    harvest_withdraw("chat", ["1"])
    assert (text_of(city), fresh(nurse).trashed_at) == ("Bergen", None)
