"""Facts that seem replaced: finding them with the real model, and deciding on them in the admin."""

import pytest
from django.urls import reverse_lazy

from memories.models import Entry, Policy, Pool
from memories.models.meaning import Replacement
from memories.search import meaning
from memories.services.entries import entry_update
from memories.services.pools import pool_make_project
from tests.admin.browsing import act, post, rows, selection
from tests.support.factories import BY_USER, days_ago, make_chat, make_fact, make_project, only
from tests.support.search_model import catch_up

PAGE = reverse_lazy("admin:memories_replacement_changelist")


def paired(old, new):
    digests = {"old_digest": old.digest, "new_digest": new.digest}
    return Replacement.objects.create(old=old, new=new, likelihood=0.9, stated=True, **digests)


def press(client, button, pair, seen=None):
    seen = seen or client.get(PAGE).context["seen"]
    return post(client, f"{PAGE}{pair.id}/decide/", {button: "", "seen": seen}, on=str(PAGE))


@pytest.fixture
def old(db):
    return make_fact("Lives in <b>Leeds</b>", "city", at=days_ago(30), universal=True, pinned=True)


@pytest.fixture
def new(db):
    return make_fact("Moved to York", "home", at=days_ago(10))


@pytest.mark.slow
@pytest.mark.parametrize("new_arrives_first", [False, True])
def test_a_stated_change_is_found_in_either_language(search_model, new_arrives_first):
    project = make_project()
    facts = {
        "old": ("Tests are run with Mocha", "test_runner", project, 30),
        "other": ("Logs go to Loki", "logging", project, 20),
        "new": ("测试框架从 Mocha 换成了 Vitest", "testing", make_chat(), 10),
    }
    made = {}
    for name, (text, key, pool, age) in sorted(facts.items(), reverse=not new_arrives_first):
        made[name] = make_fact(text, key, pool=pool, at=days_ago(age)).id
        catch_up()
    assert meaning.replacements(made.values()) == {made["old"]: made["new"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "texts", "make_pool"),
    [
        ("allergy", ["对青霉素过敏", "对芒果过敏"], make_chat),
        ("next_steps", ["把退款流程改成 Saga", "下周去精神科复诊"], make_chat),
        ("next_steps", ["下周去精神科复诊", "把退款流程改成 Saga"], make_chat),
        ("database", ["数据库用 MySQL", "数据库从 MySQL 换成了 PostgreSQL"], make_project),
    ],
)
def test_a_namesake_in_another_pool_replaces_nothing(search_model, key, texts, make_pool):
    old = make_fact(texts[0], key, pool=make_pool("one"), at=days_ago(9))
    make_fact(texts[1], key, pool=make_pool("two"))
    catch_up()
    assert not meaning.replacements([old.id])


@pytest.mark.slow
@pytest.mark.parametrize(("text", "stated"), [("上个月搬到了苏州", True), ("住在苏州", False)])
def test_another_chats_namesake_is_proposed_but_applied_only_if_stated(search_model, text, stated):
    old = make_fact("住在杭州", "city", pool=make_chat("one"), at=days_ago(9))
    make_fact(text, "city", pool=make_chat("two"))
    catch_up()
    assert Replacement.objects.undecided().get().old == old
    assert bool(meaning.replacements([old.id])) == stated


@pytest.mark.slow
@pytest.mark.parametrize(
    ("before", "after"),
    [("住在杭州滨江区", "上个月搬到了余杭区"), ("在字节跳动工作", "跳槽去了美团")],
)
def test_a_move_is_found_whatever_its_key(search_model, before, after):
    old = make_fact(before, "profile", pool=make_chat("one"), at=days_ago(9))
    new = make_fact(after, "change", pool=make_chat("two"))
    catch_up()
    assert meaning.replacements([old.id]) == {old.id: new.id}


@pytest.mark.slow
def test_numbered_names_are_a_series(search_model):
    for number, text in enumerate(["Back up the database", "Restore the database"]):
        make_fact(text, f"step_{number}", at=days_ago(9 - number))
    catch_up()
    assert not Replacement.objects.exists()


@pytest.mark.slow
def test_a_pair_that_was_kept_is_not_proposed_again(search_model, owner_client):
    old = make_fact("住在杭州", "city", at=days_ago(9))
    new = make_fact("搬到了苏州，不再住在杭州", "new_city")
    catch_up()
    press(owner_client, "keep_both", Replacement.objects.get())
    entry_update(new.ref, new.version, BY_USER, key="current_city")
    catch_up()
    assert not meaning.replacements([old.id])


def test_the_page_shows_both_texts_as_text(owner_client, old, new):
    paired(old, new)
    text = owner_client.get(PAGE).text
    assert "Lives in &lt;b&gt;Leeds" in text
    assert "Moved to York" in text


def test_replacing_trashes_the_older_and_hands_on_its_place(owner_client, old, new):
    pair = paired(old, new)
    seen = owner_client.get(PAGE).context["seen"]
    for _click in range(2):
        press(owner_client, "replace", pair, seen)
    assert list(Entry.objects.trashed()) == [old]
    assert list(Entry.objects.live().values_list("policy", "pinned")) == [(Policy.UNIVERSAL, True)]


def test_a_projects_fact_is_replaced_inside_its_project(owner_client, new):
    old = make_fact("Port 80", pool=make_project(), at=days_ago(30), policy=Policy.PROJECT)
    press(owner_client, "replace", paired(old, new))
    assert list(Entry.objects.live().values_list("pool", "policy")) == [(old.pool_id, "project")]


def test_a_private_fact_stays_private_when_it_replaces_a_universal_one(owner_client, old):
    new = make_fact("Moved to a shelter", private=True)
    press(owner_client, "replace", paired(old, new))
    assert list(Entry.objects.live().values_list("private", "policy")) == [(True, Policy.MANUAL)]


@pytest.mark.parametrize("policy", [Policy.MANUAL, Policy.PROJECT])
def test_a_chats_correction_takes_the_name_and_place_of_a_projects_fact(owner_client, policy):
    old = make_fact("Port 80", "port", pool=make_project(), at=days_ago(30), policy=policy)
    press(owner_client, "replace", paired(old, make_fact("Now 81", "port", pool=make_chat())))
    live = Entry.objects.live().values_list("pool", "key", "policy")
    assert list(live) == [(old.pool_id, "port", policy)]


@pytest.mark.parametrize("hidden", ["fact", "pool"])
def test_what_replaces_a_private_fact_becomes_private(owner_client, new, hidden):
    old = make_fact("Lives in Leeds", pool=make_chat(), at=days_ago(30), universal=True)
    (only(old) if hidden == "fact" else Pool.objects.filter(id=old.pool_id)).update(private=True)
    press(owner_client, "replace", paired(old, new))
    assert list(Entry.objects.live().values_list("private", "policy")) == [(True, Policy.MANUAL)]


def test_a_chat_that_becomes_a_project_replaces_nothing_outside_it(old):
    new = make_fact("Moved to York", pool=make_chat())
    paired(old, new)
    pool_make_project(new.pool_id)
    assert not meaning.replacements([old.id])


def test_one_fact_does_not_replace_those_of_two_projects(owner_client):
    new = make_fact("Switched to PostgreSQL", pool=make_chat())
    for name in ("shop", "blog"):
        paired(make_fact("Uses MySQL", pool=make_project(name), at=days_ago(9)), new)
    act(owner_client, str(PAGE), "replace")
    assert Entry.objects.trashed().count() == 1


def test_keeping_both_changes_neither(owner_client, old, new):
    press(owner_client, "keep_both", paired(old, new))
    assert Entry.objects.live().count() == 2
    assert not rows(owner_client, PAGE)
    assert not meaning.replacements([old.id])


def test_a_fact_that_was_edited_since_is_not_replaced(owner_client, old, new):
    pair = paired(old, new)
    entry_update(old.ref, old.version, BY_USER, content="Lives in Hull")
    press(owner_client, "replace", pair)
    assert not only(old).trashed().exists()


def test_a_chain_leaves_only_the_newest(owner_client, old, new):
    newest = make_fact("Moved to Bath")
    paired(new, newest)
    paired(old, new)
    act(owner_client, str(PAGE), "replace", everything=True)
    assert list(Entry.objects.live().values_list("id", "policy")) == [(newest.id, "universal")]


def test_the_oldest_of_a_chain_stays_outdated_when_the_middle_goes(owner_client, old, new):
    newest = make_fact("Moved to Bath")
    paired(old, new)
    press(owner_client, "replace", paired(new, newest))
    assert meaning.replacements([old.id]) == {old.id: newest.id}


def test_select_all_does_not_take_in_a_pair_that_arrived_later(owner_client, old, new):
    paired(old, new)
    chosen = selection(owner_client, PAGE, "replace", everything=True)
    paired(make_fact("Has a Kindle", at=days_ago(9)), make_fact("Switched to a Kobo"))
    post(owner_client, str(PAGE), chosen)
    assert not Entry.objects.trashed().exists()
