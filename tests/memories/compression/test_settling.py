import json

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.compression.asking import reply_propose
from memories.compression.settling import (
    NoLongerOpen,
    Outdated,
    Remark,
    merge_accept,
    merge_reconsider,
    merge_reject,
    merge_undo,
)
from memories.errors import Invalid, NameInUse, ReadOnly
from memories.models import Entry, Merge, Pool
from memories.services.erasing_copies import copies_erase
from memories.services.trash import entries_erase, entries_trash
from tests.memories.compression.helpers import add, found, pool_state, proposed_by_model
from tests.support.factories import days_ago, edit, make_fact, only, text_of

OLD, NEW = "Works from home on Monday mornings", "Works from home on Friday mornings"


@pytest.fixture
def stays(db):
    return make_fact(OLD, "office")


@pytest.fixture
def goes(stays):
    return make_fact(NEW, "home_days", pool="chat")


@pytest.fixture
def merge(goes):
    return found()[0]


def test_accepting_rewrites_one_fact_and_trashes_the_rest(merge, stays, goes):
    bystander = make_fact("Likes tea")
    merge_accept(merge.id)
    assert pool_state() == [
        (stays.id, "shared", "office", NEW),
        (bystander.id, "shared", None, "Likes tea"),
    ]
    assert list(stays.versions.order_by("number").values_list("content", "source")) == [
        (OLD, "api"),
        (NEW, "merge"),
    ]
    assert (Entry.objects.trashed().get(), text_of(goes)) == (goes, NEW)


@pytest.mark.parametrize("member", ["stays", "goes"])
@pytest.mark.parametrize(
    "change",
    [
        lambda fact: edit(fact, content="Never works from home"),
        lambda fact: edit(fact, key="renamed"),
        lambda fact: edit(fact, policy="universal"),
        lambda fact: only(fact).update(pinned=True),
        lambda fact: only(fact).update(archived=True),
        lambda fact: entries_trash(only(fact)),
        lambda fact: only(fact).update(private=True),
        lambda fact: Pool.objects.filter(id=fact.pool_id).update(private=True),
    ],
    ids=["edited", "renamed", "universal", "pinned", "archived", "trashed", "private", "pool"],
)
def test_a_member_that_has_changed_stops_the_merge(merge, member, change, request):
    change(request.getfixturevalue(member))
    before = pool_state()
    with pytest.raises(Outdated):
        merge_accept(merge.id)
    assert pool_state() == before


def test_a_member_that_has_moved_to_another_pool_stops_the_merge(db):
    one, _other = add("Likes tea", "Likes tea")
    (merge,) = found()
    add("Elsewhere", pool="shop")
    only(one).update(pool="shop")
    with pytest.raises(Outdated):
        merge_accept(merge.id)


@pytest.mark.parametrize("text", ["Old", "Newer", "Reworded"])
def test_a_merged_text_has_its_newest_facts_date_and_an_undone_one_its_own(db, text):
    old, newer = make_fact("Old", "key", at=days_ago(90)), make_fact("Newer", at=days_ago(30))
    proposed_by_model(text, old, newer)
    dates = set(Entry.objects.values_list("id", "timestamp"))

    merge_accept(Merge.objects.get().id)
    assert Entry.objects.live().get().timestamp == newer.timestamp

    merge_undo(Merge.objects.get().id)
    assert set(Entry.objects.live().values_list("id", "timestamp")) == dates


@settings(max_examples=25)
@given(st.data())
def test_chained_merges_undone_in_any_order_give_back_the_pool(db, data):
    with transaction.atomic():
        add("w", "x", "y", "z")
        before = pool_state()
        for text in data.draw(st.lists(st.sampled_from("wxmn"), min_size=2, max_size=3)):
            one, other, *_rest = data.draw(st.permutations(list(Entry.objects.live())))
            proposed_by_model(text, one, other)
            merge_accept(Merge.objects.get(status="proposed").id, result_id=one.id)
        while accepted := list(Merge.objects.filter(status="accepted").order_by("id")):
            merge_undo(accepted[data.draw(st.integers(0, len(accepted) - 1))].id)
        assert pool_state() == before
        transaction.set_rollback(True)


def test_a_second_click_is_refused(merge):
    merge_accept(merge.id)
    for settle in (merge_accept, merge_reject, merge_reconsider):
        with pytest.raises(NoLongerOpen):
            settle(merge.id)


def test_a_read_only_pool_accepts_nothing(merge, read_only):
    read_only()
    with pytest.raises(ReadOnly):
        merge_accept(merge.id)


def test_undoing_gives_back_the_same_entries_and_is_not_proposed_again(merge):
    before = pool_state()
    merge_accept(merge.id)
    assert merge_undo(merge.id) == []
    assert (pool_state(), found()) == (before, [])


def test_an_undone_merge_can_be_accepted_after_all(merge, stays):
    merge_accept(merge.id)
    merge_undo(merge.id)
    merge_reconsider(merge.id)
    merge_accept(merge.id)
    assert pool_state() == [(stays.id, "shared", "office", NEW)]


def test_undoing_keeps_a_later_edit(merge, stays):
    merge_accept(merge.id)
    edit(stays, content="Works from home all week")
    assert merge_undo(merge.id) == [Remark.RESULT_KEPT]
    assert [row[-1] for row in pool_state()] == ["Works from home all week", NEW]


def test_undoing_does_not_revive_a_result_that_was_deleted(merge, stays, goes):
    merge_accept(merge.id)
    entries_trash(only(stays))
    assert merge_undo(merge.id) == [Remark.RESULT_KEPT]
    assert list(Entry.objects.live()) == [goes]


def test_undoing_changes_nothing_while_a_name_is_taken(merge):
    merge_accept(merge.id)
    make_fact("Tuesdays", "home_days", pool="chat")
    before = pool_state()
    with pytest.raises(NameInUse, match="now has the name “home_days”"):
        merge_undo(merge.id)
    assert pool_state() == before


def test_erasing_a_member_takes_the_merge_and_its_text_along(merge, goes):
    entries_trash(only(goes))
    entries_erase(only(goes))
    assert not Merge.objects.exists()


@pytest.mark.parametrize(("undone", "history"), [(True, [OLD, OLD, OLD]), (False, [OLD, NEW])])
def test_an_erased_text_stays_in_the_result_only_while_the_merge_stands(
    merge, stays, goes, undone, history
):
    merge_accept(merge.id)
    if undone:
        merge_undo(merge.id)
        entries_trash(only(goes))

    copies_erase(only(goes))

    assert list(stays.versions.order_by("number").values_list("content", flat=True)) == history
    assert not Merge.objects.exists()


def test_accepting_withdraws_the_proposals_that_it_overtakes(db):
    a, b, c, d = (f"{fact.ref}-{fact.version}" for fact in add("w", "x", "y", "z"))
    groups = {"wx": [a, b], "xy": [b, c], "yz": [c, d]}
    reply_propose(json.dumps({"merges": [{"ids": ids, "text": t} for t, ids in groups.items()]}))
    merge_accept(Merge.objects.get(content="wx").id)
    assert dict(Merge.objects.values_list("content", "status")) == {
        "wx": "accepted",
        "yz": "proposed",
    }


def test_the_user_may_choose_the_text_and_the_fact_that_stays(merge, goes):
    before = pool_state()
    merge_accept(merge.id, content="Mondays and Fridays", result_id=goes.id)
    assert pool_state() == [(goes.id, "chat", "home_days", "Mondays and Fridays")]
    merge_undo(merge.id)
    assert pool_state() == before


def test_a_fact_left_out_is_untouched_and_not_proposed_again(db):
    spared, _goes, stays = add("Likes tea", "Likes tea", "Likes tea")
    merge_accept(found()[0].id, leaving_out=[spared.id])
    assert (set(Entry.objects.live()), found()) == ({spared, stays}, [])


def test_an_impossible_amendment_changes_nothing(merge, stays, goes):
    outsider = make_fact("Likes tea")
    before = pool_state()
    for amendment in (
        {"content": " "},
        {"result_id": outsider.id},
        {"leaving_out": [stays.id]},
        {"leaving_out": [goes.id]},
    ):
        with pytest.raises(Invalid):
            merge_accept(merge.id, **amendment)
    assert (pool_state(), merge.members.count()) == (before, 2)
