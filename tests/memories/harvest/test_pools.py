"""Projects, and filing chats under them."""

import pytest

from memories.errors import NameInUse
from memories.models import SHARED, Pool
from memories.services.filing import IsProject, chat_file, workspace_join
from memories.services.organising import artifact_moved_from, entries_move, pools_merge
from memories.services.pools import (
    PoolNotEmpty,
    pool_choose,
    pool_delete,
    pool_ensure,
    pool_rename,
    project_create,
)
from memories.services.trash import entries_trash
from tests.memories.harvest.speaking import Speaker
from tests.support.factories import (
    days_ago,
    erase,
    facts,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    only,
)
from tests.support.tags import tag

pytestmark = pytest.mark.django_db


@pytest.fixture
def shop():
    return make_project("shop")


@pytest.fixture
def blog():
    return make_project("blog")


def test_a_renamed_project_keeps_nothing_of_its_first_name():
    first = pool_choose("工作")
    pool_rename(first, "旧公司")
    assert "工作" not in str(Pool.objects.values())
    assert pool_choose("工作") != first


def test_a_name_means_the_project_that_has_it_now(shop, blog):
    pools_merge([shop], blog)
    make_chat("chat", "shop")
    new = project_create("shop")
    assert pool_choose("shop") == new


@pytest.mark.parametrize("name", ["Shop", "shared", "共享池"])
def test_no_two_projects_are_given_one_name(shop, blog, name):
    with pytest.raises(NameInUse):
        project_create(name)
    with pytest.raises(NameInUse):
        pool_rename(blog, name)


def test_workspaces_with_one_folder_name_are_told_apart():
    for workspace in ("one", "two"):
        pool_ensure(workspace, name="api", kind=Pool.Kind.PROJECT)
    assert {pool.public_name for pool in Pool.objects.all()} == {"api", "api (2)"}


def test_only_an_empty_pool_is_deleted(chat, shop):
    chat_file("chat", shop)
    fact = chat.writes(tag("db", "MySQL"))
    entries_trash(only(fact))
    with pytest.raises(PoolNotEmpty):
        pool_delete(shop)

    erase(fact)
    pool_delete(shop)
    assert not Pool.objects.exists()
    chat.says(tag("db", "MySQL"), tag("cache", "Redis"))
    assert facts() == {("chat", "cache", "Redis")}


@pytest.mark.parametrize(("title", "told"), [("网店", "网店"), ("网店的贷款逾期了", "shop")])
def test_a_chat_s_pool_that_takes_in_a_project_becomes_one(shop, title, told):
    pools_merge([shop], make_chat("chat", title))
    assert Pool.objects.get(id="chat").public_name == told


def test_filing_a_chat_never_moves_a_whole_project(shop, blog):
    make_fact("MySQL", "db", pool=shop)
    pools_merge([shop], make_chat("chat", "网店"))
    with pytest.raises(IsProject):
        chat_file("chat", blog)
    assert facts() == {("chat", "db", "MySQL")}


def test_a_new_project_may_be_called_what_a_chat_is():
    make_chat("chat", "网店")
    assert pool_choose("网店") == pool_choose("chat", by_title=False) == "chat"
    assert Pool.objects.get(id=pool_choose("网店", by_title=False)).public_name == "网店"


def test_a_subfolder_s_pool_joins_its_project_whose_name_it_may_share():
    Speaker("old", "folder", title="shop").says(tag("db", "MySQL"))
    for _again in range(2):
        assert workspace_join("root", "shop", "folder") == "root"
    assert facts() == {("root", "db", "MySQL")}
    assert Pool.objects.get(id="root").name == "shop"


def test_a_chat_s_facts_follow_it_through_a_wrong_choice_and_home_again(chat, shop, blog):
    make_fact("SQLite", "db", pool=blog)
    make_fact("Imported", pool="chat")
    chat.says(tag("db", "MySQL"), tag("job", "Nurse", "always"))
    chat_file("chat", blog)
    chat.says(tag("db", "PostgreSQL"), tag("cache", "Redis"))

    for choice, pool in ((shop, shop), (SHARED, SHARED), (None, "chat")):
        chat_file("chat", choice)
        assert facts() == {
            (blog, "db", "SQLite"),
            (SHARED, "job", "Nurse"),
            (pool, None, "Imported"),
            (pool, "db", "PostgreSQL"),
            (pool, "cache", "Redis"),
        }


def test_the_wrong_project_gets_back_a_text_that_the_chat_overwrote(chat, shop, blog):
    chat_file("chat", blog)
    chat.is_shown(make_fact("SQLite", "db", pool=blog))
    chat.says(tag("db", "MySQL"))
    chat_file("chat", shop)
    assert facts() == {(blog, "db", "SQLite"), (shop, "db", "MySQL")}

    chat.says(tag("db", "PostgreSQL"))
    assert facts() == {(blog, "db", "SQLite"), (shop, "db", "PostgreSQL")}


def test_filing_does_not_outdate_an_answer_that_was_on_its_way(chat, shop):
    chat.says(tag("db", "MySQL"), at=days_ago(2))
    chat_file("chat", shop)
    assert chat.status_of(tag("db", "PostgreSQL"), at=days_ago(1)) == "updated"


def test_a_moved_artifact_is_found_from_the_pool_that_it_left(shop, blog):
    artifact = make_artifact("Plan")
    entries_move(only(artifact), shop)
    assert artifact_moved_from(SHARED, "Plan") == artifact
    assert artifact_moved_from(blog, "Plan") is None
