import json

import pytest

from memories.errors import Ambiguous, Missing
from memories.models import Pool
from memories.queries.audience import ANY_MODEL, OWNER, Audience
from memories.queries.catalog import catalog_page
from memories.queries.lookup import entry_find
from memories.queries.pages import body_page
from memories.queries.pools import UnknownPool, pool_rows
from memories.queries.scope import Scope
from memories.services.pools import pool_choose
from tests.support.factories import days_ago, make_artifact, make_fact, only

IN_SHOP = Audience(is_model=True, project="p1")


@pytest.fixture(autouse=True)
def _pool(db):
    Pool.objects.bulk_create(
        [
            Pool(id="p1", name="Shop", kind="project"),
            Pool(id="p2", name="Élan", kind="project"),
            Pool(id="p3", name="Divorce", kind="project", private=True),
            Pool(id="c1", name="和老婆吵架", kind="chat"),
        ]
    )
    make_fact("tea for the team", "own", pool="p1", at=days_ago(9))
    make_fact("tea at noon", "shared")
    make_fact("tea in the blog", "other", pool="p2")
    make_fact("tea with the lawyer", "sealed", pool="p3")
    make_fact("tea in a chat", "chatted", pool="c1")
    make_fact("tea in secret", "secret", pool="p1", private=True)
    only(make_artifact("answer", "tea, at length")).update(pool="c1")


def keys(audience, query="", **scope):
    return [row["key"] for row in catalog_page(query, Scope(**scope), audience=audience)["items"]]


def test_a_model_in_a_project_lists_it_and_then_shared():
    assert keys(IN_SHOP) == ["own", "shared"]


def test_its_searches_also_cover_the_facts_of_chats():
    assert set(keys(IN_SHOP, "tea")) == {"own", "shared", "chatted"}


def test_it_gets_another_project_only_by_naming_it_or_its_entry():
    assert IN_SHOP.other_projects() == ["Élan"]
    assert keys(IN_SHOP, "tea", pool="Élan") == keys(IN_SHOP, key="other") == ["other"]
    assert body_page("other", audience=IN_SHOP)["content"] == "tea in the blog"


@pytest.mark.parametrize("name", ["pool", "key"])
@pytest.mark.parametrize("blank", [" ", "\u3000", "\n"])
def test_a_blank_filter_opens_no_other_project(name, blank):
    assert keys(IN_SHOP, **{name: blank}) == ["own", "shared"]
    assert "other" not in keys(IN_SHOP, "tea", **{name: blank})


def test_its_own_name_for_a_fact_is_not_made_ambiguous_by_another_project():
    make_fact("coffee", "own", pool="p2")

    assert entry_find("own", audience=IN_SHOP).pool_id == "p1"
    assert entry_find("Élan/own", audience=IN_SHOP).pool_id == "p2"
    with pytest.raises(Ambiguous):
        entry_find("own", audience=ANY_MODEL)


def test_only_the_owner_gets_what_is_private():
    public = {"own", "shared", "other", "chatted", "answer"}
    rows = catalog_page()["items"]

    assert set(keys(ANY_MODEL)) == set(keys(ANY_MODEL, "tea")) == public
    assert {row["key"] for row in rows if row["private"]} == {"sealed", "secret"}
    for row in (row for row in rows if row["private"]):
        for handle in (row["ref"], row["id"], row["key"], f"{row['pool']}/{row['key']}"):
            with pytest.raises(Missing):
                body_page(handle, audience=ANY_MODEL)


def test_a_model_knows_a_chat_by_a_code_that_it_can_use():
    make_fact("more tea", "chatted")
    row = catalog_page("in a chat", audience=IN_SHOP)["items"][0]
    with pytest.raises(Ambiguous) as ambiguous:
        entry_find("chatted", audience=ANY_MODEL)

    told = [row, body_page(row["ref"], audience=IN_SHOP), ambiguous.value.as_json()]
    assert "吵架" not in json.dumps(told, ensure_ascii=False)
    assert set(keys(IN_SHOP, pool=row["pool"])) == {"chatted", "answer"}


def test_the_owner_may_use_the_code_that_slash_commands_show():
    chat, sealed = Pool.objects.get(id="c1"), Pool.objects.get(id="p3")

    assert keys(OWNER, pool=sealed.code) == ["sealed"]
    assert pool_choose(chat.code) == "c1"
    with pytest.raises(UnknownPool):
        keys(ANY_MODEL, pool=sealed.code)


@pytest.mark.parametrize("name", ["和老婆吵架", "和老婆", "Divorce", "Divorc", "p3"])
def test_a_model_cannot_confirm_or_be_offered_a_hidden_name(name):
    with pytest.raises(UnknownPool) as unknown:
        keys(ANY_MODEL, pool=name)

    assert unknown.value.details["near"] == ["shared", "Shop", "Élan"]
    assert keys(ANY_MODEL, name) == []


def test_pools_are_found_by_their_names():
    assert keys(ANY_MODEL, "elan") == ["other"]
    assert keys(ANY_MODEL, "Who has the tea in Shop?")[0] == "own"
    assert set(keys(OWNER, "吵架")) == {"chatted", "answer"}
    assert keys(OWNER, "divorce") == ["sealed"]


@pytest.mark.parametrize("audience", [OWNER, ANY_MODEL])
def test_a_pool_is_named_in_any_case_and_a_slip_gets_near_names(audience):
    assert keys(audience, pool="éLAN") == ["other"]
    assert keys(audience, pool="Shared") == ["shared"]
    with pytest.raises(UnknownPool, match=r"Did you mean: Shop$"):
        keys(audience, pool="shpo")


def test_menus_put_projects_before_chats_and_tell_namesakes_apart():
    Pool.objects.create(id="c0", name="和老婆吵架", kind="chat")

    names = [row["name"] for row in pool_rows()]

    assert names[:4] == ["shared", "Divorce", "Shop", "Élan"]
    assert len(set(names)) == 6
    assert [row["id"] for row in pool_rows("project")] == ["p3", "p1", "p2"]
