from datetime import timedelta

import pytest
from django.contrib.admin.utils import quote
from django.urls import reverse
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from memories import changes
from memories.errors import Invalid
from memories.models import Change, Entry, Pool, Suggestion, Tombstone
from memories.services.organising import entries_archive, entries_move, entries_pin, pools_merge
from memories.services.pools import pool_ensure
from memories.services.trash import entries_trash
from tests.admin.browsing import POOLS, act, confirm, model_says, notices, post, rows
from tests.support.factories import make_artifact, make_chat, make_fact, make_project, only

EARLIER = timezone.now() - timedelta(days=1)
NAMES = st.sets(st.sampled_from(["a", "a (2)", "a (3)", "b", "n" * 200, "n" * 199 + "m"]))


def contents(pool_id):
    return dict(Entry.objects.live().filter(pool=pool_id).values_list("key", "preview"))


def test_pools_are_listed_with_their_sizes_and_shared_first(owner_client):
    make_fact("A", at=EARLIER)
    make_fact("B", pool="trip")
    entries_trash(only(make_fact("C", pool="trip")))
    pool_ensure("empty")
    listed = [(pool.id, pool.size) for pool in rows(owner_client, POOLS)]
    assert listed == [("shared", 1), ("trip", 1), ("empty", 0)]


@pytest.mark.parametrize("pool_id", ["chat-1", "a/b_2F?c#d", "读书 会"])
def test_a_pool_is_named(owner_client, pool_id):
    pool_ensure(pool_id)
    url = page_of_pool(pool_id)
    assert url in owner_client.get(POOLS).text
    post(owner_client, url, {"name": " 云南 "})
    assert Pool.objects.get(id=pool_id).name == "云南"


def page_of_pool(pool_id):
    return reverse("admin:memories_pool_change", args=[quote(pool_id)])


def test_a_project_shows_what_opens_it_what_it_holds_and_what_changed(owner_client):
    shop = make_project("shop")
    everywhere = make_fact("Likes tea", universal=True)
    rule = make_fact("Uses PostgreSQL", pool=shop, policy="project")
    make_fact("Uses MySQL", pool=make_project("blog"), policy="project")
    entries_move(only(make_artifact("Refund design")), shop)
    entries_trash(only(gone := make_fact("Old note", pool=shop)))

    page = owner_client.get(page_of_pool(shop))

    assert set(page.context["plan"].chosen) == {everywhere, rule}
    assert [shelf[2] for shelf in page.context["shelves"]] == [1, 1]
    assert page.context["changes"][0][:2] == (gone, "Put in the trash")
    assert "Refund design" in page.text
    assert "MySQL" not in page.text


def test_a_chat_becomes_a_project_with_the_name_and_privacy_just_entered(owner_client):
    make_fact(pool=make_chat("one", "和老婆吵架"))
    post(owner_client, page_of_pool("one"), {"name": "家", "private": "on", "make_project": ""})
    assert not Entry.objects.public().exists()
    assert Pool.objects.values_list("kind", "name").get(id="one") == ("project", "家")


def test_pools_can_be_told_apart(owner_client):
    make_project("shop")
    post(owner_client, f"{POOLS}add/", {"name": "blog"})
    blog = Pool.objects.get(name="blog", kind="project")
    assert "already in use" in post(owner_client, page_of_pool(blog.id), {"name": "shop"}).text

    codes = {Pool.objects.get(id=make_chat(chat, "你好")).code for chat in "ab"}
    listing = owner_client.get(POOLS).text
    assert len([code for code in codes if code in listing]) == 2


def test_a_merge_of_facts_tells_apart_two_chats_of_one_title(owner_client):
    chats = [Pool.objects.get(id=make_chat(chat, "你好")) for chat in "ab"]
    for chat in chats:
        make_fact("喜欢喝茶", pool=chat.id)
    text = owner_client.post(reverse("admin:memories_merge_search"), follow=True).text
    assert all(f"你好 · {chat.code}" in text for chat in chats)


def test_only_an_empty_pool_is_deleted(owner_client):
    empty, full = make_project("empty"), make_project("full")
    make_fact(pool=full)
    assert "Delete this empty pool" in owner_client.get(page_of_pool(empty)).text
    for pool_id in (empty, full):
        post(owner_client, f"{POOLS}{quote(pool_id)}/delete/", {}, on=POOLS)
    assert [pool.id for pool in rows(owner_client, POOLS)] == [full]


def test_merging_in_the_admin_asks_first(owner_client):
    make_fact("A", pool="small")
    make_fact("B", pool="large")
    make_fact("C", pool="large")
    question = act(owner_client, POOLS, "merge")
    assert question.context["form"]["into"].value() == "large"

    response = confirm(owner_client, question, into="large")

    assert notices(response) == "The pools are merged: 1 memory moved."
    assert [(pool.id, pool.size) for pool in rows(owner_client, POOLS)] == [("large", 3)]


def test_on_a_clash_the_resident_keeps_its_name(db):
    make_fact("Friday", "deadline")
    moved = make_fact("Monday", "deadline", pool="thesis")
    assert entries_move(only(moved), "shared") == (1, 1)
    assert contents("shared") == {"deadline": "Friday", "deadline (2)": "Monday"}
    assert only(moved).get().version != moved.version


def test_a_fact_and_an_artifact_do_not_clash(db):
    make_artifact("plan")
    assert entries_move(only(make_fact("A", "plan", pool="other")), "shared") == (1, 0)


@given(st.lists(NAMES, min_size=3, max_size=3))
def test_a_merge_loses_no_entry_and_renames_only_on_a_clash(db, names):
    Entry.objects.all().delete()
    Pool.objects.update(merged_into=None)
    for pool, keys in zip("xyz", names, strict=True):
        for key in keys:
            make_fact(f"{pool} {key[-9:]}", key, pool=pool)
    before = sorted(Entry.objects.values_list("preview", flat=True))

    pools_merge(["y", "z"], "x")

    merged = contents("x")
    assert sorted(merged.values()) == before
    assert set().union(*names) <= set(merged)
    assert all(len(key) <= 200 for key in merged)


def test_an_old_chat_does_not_put_a_moved_fact_back(db):
    fact = make_fact("Friday", "deadline", pool="chat", at=EARLIER - timedelta(days=1))
    entries_move(only(fact), "thesis")
    model_says("deadline", "Thursday", pool="chat", at=EARLIER)
    assert contents("chat") == {}


def test_a_merge_takes_along_the_trash_suggestions_and_tombstones(db):
    entries_trash(only(make_fact("Gone", "old", pool="chat")))
    make_fact("Friday", "deadline", pool="chat", pinned=True)
    model_says("deadline", "Monday", pool="chat")
    entries_move(only(make_fact("Left", "moved", pool="chat")), "elsewhere")

    pools_merge(["chat"], "thesis")

    for model in (Entry, Suggestion, Tombstone):
        assert model.objects.filter(pool="thesis").exists()
        assert not model.objects.filter(pool="chat").exists()


def test_merged_pools_forward_in_one_hop(db):
    for pool_id in "abc":
        pool_ensure(pool_id)
    pools_merge(["a"], "b")
    pools_merge(["b"], "c")
    pools_merge(["c"], "a")
    assert dict(Pool.objects.values_list("id", "merged_into")) == {"a": "c", "b": "c", "c": None}
    assert model_says("note", "Written later", pool="a").entry.pool_id == "c"


def test_the_shared_pool_cannot_be_merged_away(db):
    make_fact()
    with pytest.raises(Invalid):
        pools_merge(["shared"], "other")
    assert list(Pool.objects.values_list("id", "merged_into")) == [("shared", None)]


@pytest.mark.parametrize(
    "organise",
    [
        lambda entries: entries_pin(entries, pinned=True),
        lambda entries: entries_archive(entries, archived=True),
        lambda entries: entries_move(entries, "other"),
    ],
)
def test_organising_reaches_the_change_feed_once(db, organise):
    fact = make_fact()
    before = changes.latest()
    organise(only(fact))
    organise(only(fact))
    assert list(Change.objects.filter(id__gt=before).values_list("subject", "action")) == [
        (fact.ref, "changed")
    ]
