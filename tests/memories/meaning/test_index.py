"""Vectors following the pool, with the real model."""

import pytest

from memories.models import Entry
from memories.models.meaning import Embedding, Replacement
from memories.search import meaning
from memories.search.meaning import index
from memories.services.entries import entry_update
from memories.services.pools import pool_rename
from memories.services.trash import entries_restore, entries_trash
from tests.support.factories import (
    BY_USER,
    days_ago,
    erase,
    make_artifact,
    make_fact,
    make_project,
    only,
)
from tests.support.search_model import catch_up, encoder, running_model

pytestmark = pytest.mark.slow


def held():
    return set(meaning.similarities("anything").entry_ids.tolist())


def cosine(question, entry):
    return meaning.similarities(question).best(1, [entry.id])[entry.id]


def during_embedding(monkeypatch, interruption):
    embed = encoder().embed

    def once(texts):
        monkeypatch.setattr(encoder(), "embed", embed)
        interruption()
        return embed(texts)

    monkeypatch.setattr(encoder(), "embed", once)


def test_it_is_ready_only_when_nothing_waits(search_model):
    assert meaning.status().state == "ready"
    make_fact()
    status = meaning.status()
    assert (status.state, status.done, status.total) == ("indexing", 0, 1)
    search_model.work()
    assert meaning.status().state == "indexing"
    catch_up()
    status = meaning.status()
    assert (status.state, status.done, status.total) == ("ready", 1, 1)


def test_facts_go_first_and_then_the_newest(search_model, monkeypatch):
    monkeypatch.setattr(index, "_BATCH_FACTS", 1)
    new, old = make_fact("New"), make_fact("Old", at=days_ago(9))
    answer = make_artifact()
    search_model.follow()
    order = []
    while search_model.work():
        order += held().difference(order)
    assert [*order, *held().difference(order)] == [new.id, old.id, answer.id]


def test_a_new_fact_does_not_wait_for_a_long_answer(search_model, monkeypatch):
    make_artifact(content="A paragraph about rivers.\n\n" * 400)
    search_model.follow()
    during_embedding(monkeypatch, make_fact)
    stored = []
    search_model.work(lambda: stored.append(Embedding.objects.count()))
    assert stored[0] == 1


def test_an_answers_nearest_passage_is_found(search_model):
    parts = ["# 做饭\n\n" + "先把米洗干净，再加水煮。" * 40, "# 养猫\n\n" + "猫每年要打疫苗。" * 40]
    answer = make_artifact(content="\n\n".join(parts))
    catch_up()
    similarities = meaning.similarities("How often is a cat vaccinated?")
    assert similarities.matching_offset(answer.id) == len(parts[0]) + 2


def test_an_old_text_stops_matching_at_once(search_model):
    fact = make_fact("养了一只猫")
    catch_up()
    before = cosine("my cat", fact)
    entry_update(fact.ref, fact.version, BY_USER, content="数据库用 PostgreSQL")
    assert not held()
    assert meaning.unjudged([fact.id]) == {fact.id}
    catch_up()
    assert cosine("my cat", fact) < before - 0.1
    assert not meaning.unjudged([fact.id])


def test_a_renamed_pools_facts_stay_found_until_they_are_read_again(search_model):
    pool = make_project("alpha")
    fact = make_fact("Port 8080", pool=pool)
    catch_up()
    before = cosine("weather station", fact)
    pool_rename(pool, "weather station")
    search_model.follow()
    assert (meaning.status().state, held()) == ("indexing", {fact.id})
    catch_up()
    assert cosine("weather station", fact) > before + 0.1


def test_the_trash_is_not_searched_and_erasing_leaves_no_vector(search_model):
    old = make_fact("住在杭州", "city", at=days_ago(9))
    new = make_fact("搬到了苏州，不再住在杭州", "new_city")
    catch_up()
    assert Replacement.objects.exists()
    entries_trash(only(old))
    assert held() == {new.id}
    entries_restore(only(old))
    assert held() == {old.id, new.id}
    erase(old)
    assert held() == {new.id}
    assert [one.entry for one in Embedding.objects.all()] == [new]
    assert not Replacement.objects.exists()


def test_what_changes_while_it_is_embedded_gets_no_stale_vector(search_model, monkeypatch):
    edited, erased = make_fact("One"), make_fact("Two")
    search_model.follow()

    def change():
        entry_update(edited.ref, edited.version, BY_USER, content="Three")
        erase(erased)

    during_embedding(monkeypatch, change)
    search_model.work()
    assert not Embedding.objects.exists()
    catch_up()
    assert (meaning.status().state, held()) == ("ready", {edited.id})


def test_a_restart_embeds_nothing_again_unless_the_model_has_changed(search_model, monkeypatch):
    fact = make_fact()
    catch_up()
    with running_model():
        assert (meaning.status().state, held()) == ("ready", {fact.id})
    monkeypatch.setattr(index, "MODEL", "another")
    with running_model():
        assert (meaning.status().state, held()) == ("indexing", set())
        catch_up()
    assert Embedding.objects.get().model == "another"


def test_the_model_adds_privacy_that_no_word_shows(search_model):
    texts = [
        "她和老公半年没说过话了，想搬出去住",
        "Is quietly talking to a rival firm about a role",
    ]
    sensitive = [make_fact(text) for text in texts]
    make_fact("喜欢喝浅烘的手冲咖啡")
    make_fact(f"{texts[0]}。", private=False)
    Entry.objects.update(private=False)
    versions = set(Entry.objects.values_list("id", "version"))
    catch_up()
    assert set(Entry.objects.filter(private=True)) == set(sensitive)
    assert set(Entry.objects.values_list("id", "version")) == versions


def test_judging_never_makes_a_fact_public(search_model):
    fact = make_fact(private=True)
    catch_up()
    assert only(fact).get().private
