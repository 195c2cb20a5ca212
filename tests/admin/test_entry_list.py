import pytest
from django.contrib.admin.models import LogEntry

from memories.models import Entry, Pool
from memories.services import bulk
from memories.services.entries import entry_update
from memories.services.pools import pool_rename
from memories.services.trash import entries_trash
from tests.admin.browsing import ENTRIES, act, confirm, notices, page_of, post, rows, selection
from tests.support.factories import (
    BY_USER,
    days_ago,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    only,
)


def test_the_list_is_newest_first_and_leaves_out_the_trash(owner_client):
    old, new = make_fact("Old", at=days_ago(2)), make_fact("New", at=days_ago(1))
    entries_trash(only(make_fact("Gone")))
    assert rows(owner_client, ENTRIES) == [new, old]


def test_search_finds_words_deep_in_a_text(owner_client):
    plan = make_artifact("Plan", "Filler. " * 500 + "部署到杭州机房")
    make_fact("Likes tea")
    assert rows(owner_client, f"{ENTRIES}?q=杭州") == [plan]
    assert "部署到<mark>杭州</mark>机房" in owner_client.get(f"{ENTRIES}?q=杭州").text


def test_a_chosen_order_also_applies_to_search_results(owner_client):
    long, short = make_fact("tea " + "and more " * 9), make_fact("tea")
    assert rows(owner_client, f"{ENTRIES}?q=tea&o=4") == [short, long]
    assert rows(owner_client, f"{ENTRIES}?q=tea&o=-4") == [long, short]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("pool=trip", {"in a pool"}),
        ("pool=云南", {"in a pool"}),
        ("kind=artifact", {"whole"}),
        ("policy=universal", {"universal"}),
        ("state=pinned", {"pinned"}),
        ("state=archived", {"archived"}),
        ("state=unused", {"never used", "used long ago"}),
        ("kind=artifact&policy=universal", set()),
    ],
)
def test_filters(owner_client, query, expected):
    make_fact("in a pool", pool="trip")
    pool_rename("trip", "云南")
    make_artifact(content="whole")
    make_fact("universal", universal=True)
    make_fact("pinned", pinned=True)
    make_fact("archived", archived=True)
    make_fact("never used", at=days_ago(40))
    make_fact("used long ago", at=days_ago(90), last_used_at=days_ago(31))
    make_fact("used lately", at=days_ago(90), last_used_at=days_ago(29))
    assert {row.preview for row in rows(owner_client, f"{ENTRIES}?{query}")} == expected


def test_a_filter_that_names_no_pool_says_what_was_meant(owner_client):
    fact = make_fact(pool=make_project("shop"))
    assert rows(owner_client, f"{ENTRIES}?pool=Shop") == [fact]
    response = owner_client.get(f"{ENTRIES}?pool=shpo", follow=True)
    assert response.redirect_chain == [(ENTRIES, 302)]
    assert "shop" in notices(response)


def test_menus_list_projects_and_only_the_chat_that_is_chosen(owner_client):
    make_fact(pool=make_project("shop"))
    make_chat("one", "和老婆吵架")
    for url in (ENTRIES, f"{ENTRIES}add/"):
        assert ">shop</option>" in owner_client.get(url).text
        assert "吵架" not in owner_client.get(url).text
        assert '"one" selected>和老婆吵架' in owner_client.get(f"{url}?pool=one").text


def test_an_entry_links_back_to_the_filtered_list(owner_client):
    fact = make_fact()
    link = f"{page_of(fact)}?_changelist_filters=kind%3Dfact"
    assert link in owner_client.get(f"{ENTRIES}?kind=fact").text
    assert f'href="{ENTRIES}?kind=fact"' in owner_client.get(link).text


def test_a_page_past_the_end_keeps_the_filter(owner_client):
    facts = [make_fact(f"Fact {number}") for number in range(51)]
    make_artifact()
    assert rows(owner_client, f"{ENTRIES}?kind=fact&p=3") == facts[:1]


def test_bulk_classifying_records_each_change_and_renews_versions(owner_client):
    first, second, other = make_fact("A"), make_fact("B", universal=True), make_fact("C")

    response = act(owner_client, ENTRIES, "make_universal", first, second)

    assert notices(response) == "1 memory is now “Universal”."
    assert only(first).get().version != first.version
    assert only(second).get().version == second.version
    assert first.classifications.get().source == "admin"
    assert only(other).get().policy == "manual"


def test_bulk_classifying_changes_nothing_if_one_has_changed_unseen(owner_client):
    first, second = make_fact("A"), make_fact("B")
    ticked = selection(owner_client, ENTRIES, "make_universal")
    entry_update(second.ref, second.version, BY_USER, content="Something private")

    assert "nothing was done" in notices(post(owner_client, ENTRIES, ticked))
    assert {entry.policy for entry in only(first, second)} == {"manual"}


@pytest.mark.parametrize("action", ["make_manual", "make_universal", "archive", "trash"])
def test_select_all_does_not_reach_what_arrived_since(owner_client, action):
    make_fact("A")
    ticked = selection(owner_client, ENTRIES, action, everything=True)
    late = make_fact("Arrived since")
    before = only(late).values().get()
    assert "nothing was done" in notices(post(owner_client, ENTRIES, ticked))
    assert only(late).values().get() == before


def test_a_change_to_another_entry_does_not_stop_bulk_classifying(owner_client):
    fact = make_fact("A")
    ticked = selection(owner_client, ENTRIES, "make_universal", fact)
    make_fact("Arrived since")
    assert notices(post(owner_client, ENTRIES, ticked)) == "1 memory is now “Universal”."


@pytest.mark.parametrize(
    ("action", "listed", "changed"),
    [
        ("make_universal", "policy=manual", {"policy": "universal"}),
        ("pin", "q=tea", {"pinned": True}),
        ("archive", "state=active", {"archived": True}),
        ("trash", "q=tea", {"trashed_at__isnull": False}),
    ],
)
def test_select_all_reaches_every_page_and_stays_within_the_filter(
    owner_client, monkeypatch, action, listed, changed
):
    monkeypatch.setattr(bulk, "BATCH_SIZE", 7)
    for number in range(60):
        make_fact(f"Likes tea {number}")
    make_artifact()

    act(owner_client, f"{ENTRIES}?kind=fact&{listed}", action, everything=True)

    assert Entry.objects.filter(**changed).count() == 60
    assert not LogEntry.objects.exists()


@pytest.mark.parametrize("action", ["make_manual", "unpin", "unarchive"])
def test_each_mark_can_be_taken_off(owner_client, action):
    fact = make_fact(universal=True, pinned=True, archived=True)
    act(owner_client, ENTRIES, action, fact)
    now = only(fact).get()
    kept = {
        "make_manual": now.policy == "universal",
        "unpin": now.pinned,
        "unarchive": now.archived,
    }
    assert [name for name, still in kept.items() if not still] == [action]


def test_moving_asks_where_and_can_make_a_pool(owner_client):
    fact = make_fact()
    question = act(owner_client, ENTRIES, "move", fact)
    assert only(fact).get().pool_id == "shared"

    response = confirm(owner_client, question, pool="shared", new_pool="读书会")

    assert notices(response) == "Moved 1 memory."
    assert str(only(fact).get().pool) == "读书会"
    assert Pool.objects.count() == 2


def test_a_new_project_is_new_even_if_another_once_had_its_name(owner_client):
    old = make_project("工作")
    pool_rename(old, "旧公司")
    fact = make_fact()
    question = act(owner_client, ENTRIES, "move", fact)

    refused = confirm(owner_client, question, pool="shared", new_pool="旧公司")
    assert "already in use" in refused.text
    confirm(owner_client, question, pool="shared", new_pool="工作")

    pool = only(fact).get().pool
    assert (pool.name, pool.id == old, "工作" in pool.id) == ("工作", False, False)


def test_moving_tells_of_a_name_that_had_to_change(owner_client):
    make_fact("Friday", "deadline")
    fact = make_fact("Monday", "deadline", pool="thesis")
    response = confirm(owner_client, act(owner_client, ENTRIES, "move", fact), pool="shared")
    assert "1 name was already in use" in notices(response)


def test_a_refused_write_is_a_message(owner_client, read_only):
    fact = make_fact()
    ticked = selection(owner_client, ENTRIES, "pin", fact)
    read_only()
    assert "reading only" in notices(post(owner_client, ENTRIES, ticked))
