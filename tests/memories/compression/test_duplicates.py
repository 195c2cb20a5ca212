from importlib import import_module

import pytest
from django.apps import apps
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from memories.compression.comparing import gist, split_keeping_spaces
from memories.compression.duplicates import duplicates_propose
from memories.compression.proposals import Draft, facts_of, mergeable, merges_propose
from memories.compression.settling import merge_accept, merge_reject, merge_undo
from memories.models import Entry, Merge, Pool
from memories.services.trash import entries_trash
from tests.memories.compression.helpers import add, found, members, pool_state
from tests.support.factories import edit, make_artifact, make_fact, make_project, only

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("one", "other", "cautions"),
    [
        ("Likes green tea", "Likes green tea", ""),
        ("Likes green tea", "The user likes  green tea.\r\n", ""),
        ("用户喜欢喝绿茶。", "喜欢喝绿茶", ""),
        ("后端使用 Django，端口 8000", "后端使用Ｄｊａｎｇｏ,端口８０００", ""),
        (
            "The staging database listens on port 5432",
            "Staging database listens on port 5433",
            "number",
        ),
        ("Has two cats and a dog at home", "Has three cats and a dog at home", "number"),
        ("每周三晚上备份数据库", "每周五晚上备份数据库", "number"),
        (
            "Sets the learning rate to 0.5 by default",
            "Sets the learning rate to 05 by default",
            "number",
        ),
        ("Keeps the freezer set at -5 degrees", "Keeps the freezer set at 5 degrees", "number"),
        ("Is allergic to peanuts", "Is not allergic to peanuts", "negation"),
        ("Can eat spicy food at night", "Can’t eat spicy food at night", "negation words"),
        ("喜欢吃香菜", "不喜欢吃香菜", "negation"),
        ("Likes tea and not coffee", "Likes not tea and coffee", "words"),
        ("Reports to Alice on the payments team", "Reports to Maria on the payments team", "words"),
        ("支付项目的负责人是张伟", "支付项目的负责人是王伟", "words"),
        ("Alice manages Bob", "Bob manages Alice", None),
        ("At work Alice manages Bob", "At work Bob manages Alice", "words"),
        (
            "Writes the game engine in C++ these days",
            "Writes the game engine in C these days",
            "words",
        ),
        ("Keeps all of the backups in /Data", "Keeps all of the backups in /data", "words"),
        ("Takes vitamin A every morning", "Takes vitamin every morning", "words"),
        ("住在杭州，喜欢爬山", "喜欢爬山，住在杭州", "words"),
        ("Lives in Beijing", "Lives in Shanghai", None),
        ("喜欢喝茶", "数据库每周日备份", None),
        ("…", "！", None),
    ],
)
def test_it_proposes_alike_facts_and_names_what_differs(one, other, cautions):
    add(one, other)
    before = pool_state()
    assert [merge.cautions for merge in found()] == ([] if cautions is None else [cautions])
    assert pool_state() == before


def test_equal_text_under_two_names_needs_care():
    make_fact("PostgreSQL 16", "db_staging")
    newer = make_fact("PostgreSQL 16", "db_prod")
    (merge,) = found()
    assert (merge.method, merge.cautions, merge.result) == ("equal", "keys", newer)


def test_equal_text_in_two_pools_needs_care_and_stays_in_the_shared_one():
    shared = make_fact("Uses pytest", "tests")
    make_fact("Uses pytest", "tests", pool="shop")
    (merge,) = found()
    assert (merge.cautions, merge.result) == ("pools", shared)


def test_a_doubtful_member_does_not_hold_up_a_safe_merge():
    named = make_fact("Uses pytest", "tests")
    (nameless,), (elsewhere,) = add("Uses pytest"), add("Uses pytest", pool="shop")
    safe, doubtful = found()
    assert (members(safe), safe.cautions) == ({named, nameless}, "")
    assert (members(doubtful), doubtful.cautions) == ({named, elsewhere}, "pools")


@pytest.mark.parametrize(
    ("older", "newer", "kept"),
    [
        ("Works from home on Monday mornings", "Works from home on Friday mornings", 1),
        ("Works from home on Monday mornings", "Works from home on Monday", 0),
        ("Is not allergic to peanuts", "Is allergic to peanuts", 1),
    ],
)
def test_the_newer_text_wins_unless_the_older_only_says_more(older, newer, kept):
    add(older, newer)
    assert found()[0].content == (older, newer)[kept]


def test_artifacts_and_protected_archived_or_trashed_facts_take_no_part():
    make_fact("Likes tea", "plain")
    make_artifact("Tea", "Likes tea")
    for trait in ("universal", "pinned", "archived"):
        make_fact("Likes tea", trait, **{trait: True})
    entries_trash(only(make_fact("Likes tea", "trashed")))
    assert found() == []


def test_searching_again_keeps_what_waits_and_takes_in_newcomers():
    facts = add("Likes tea", "Likes tea")
    first = found()
    assert (duplicates_propose(), found()) == (0, first)
    facts += add("Likes tea")
    assert list(map(members, found())) == [set(facts)]


def test_a_rejected_merge_returns_only_when_a_text_changes():
    one, _other = add("Likes green tea", "Likes green tea")
    merge_reject(found()[0].id)
    edit(one, key="tea")
    assert found() == []
    edit(one, content="Likes green tea.")
    assert len(found()) == 1


def test_a_newcomer_does_not_reunite_facts_that_were_kept_apart():
    kept_apart = set(add("Likes tea", "Likes tea"))
    merge_reject(found()[0].id)
    add("Likes tea")
    (merge,) = found()
    assert len(members(merge) & kept_apart) == 1


def test_a_crowd_of_equal_facts_merges_in_one_go():
    add(*["Likes tea"] * 120)
    for merge in found():
        merge_accept(merge.id)
    assert Entry.objects.live().count() == 1


def test_a_rejected_crowd_is_not_dealt_out_again():
    add(*["Likes tea"] * 120)
    for merge in found():
        merge_reject(merge.id)
    assert found() == []


def test_a_series_is_left_alone_but_a_repeat_inside_it_is_found():
    series = add(
        *(f"Server {n} of the build farm runs Debian in the east rack" for n in range(200))
    )
    (repeat,) = add("Server 17 of the build farm still runs Debian in the east rack")
    assert list(map(members, found())) == [{series[17], repeat}]


def test_very_long_facts_merge_only_when_identical():
    text = "word " * 1000
    one, other, _longer = add(text, text, f"{text}more")
    assert list(map(members, found())) == [{one, other}]


def test_a_fact_that_changes_during_the_search_is_not_proposed():
    one, _other = add("Likes tea", "Likes tea")
    draft = Draft.of(facts_of(mergeable()), "Likes tea", "equal")
    edit(one, content="Likes coffee")
    assert merges_propose([draft]) == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("A组负责前端", "组负责前端"),
        ("a组负责前端", "A组负责前端"),
        ("A is the fallback region", "is the fallback region"),
        ("Takes vitamin a daily", "Takes vitamin daily"),
        ("今年在杭州买了房", "今年在杭州买房"),
        ("这个项目的是迁移", "这个项目是迁移"),
        ("用户表放在主库", "表放在主库"),
        ("The user service is written in Go", "The service is written in Go"),
    ],
)
def test_a_small_word_that_may_carry_meaning_makes_no_plain_repeat(one, other):
    add(one, other)
    assert [merge.cautions for merge in found()] == ["words"]


def test_a_projects_facts_merge_only_with_each_other():
    for pool in ("shared", make_project("blog")):
        add("Uses pytest", pool=pool)
    own = add("Uses pytest", "Uses pytest", pool=make_project("shop"))
    assert list(map(members, found())) == [set(own)]


def test_private_facts_merge_only_with_each_other():
    _public, *private = add(*["Likes tea"] * 3)
    only(*private).update(private=True)
    add("Likes tea", pool="diary")
    Pool.objects.filter(id="diary").update(private=True)
    assert list(map(members, found())) == [set(private)]


@given(st.text(min_size=1))
def test_splitting_loses_nothing_and_every_text_has_a_gist(text):
    assert "".join(split_keeping_spaces(text)) == text
    assert gist(text)


TEXTS = ["Likes hot green tea", "likes hot green tea.", "Likes very hot green tea", "住在杭州"]
FACTS = st.tuples(st.sampled_from(TEXTS), st.sampled_from([None, "a", "b"]), st.sampled_from("pq"))


@given(st.lists(FACTS, max_size=7))
def test_accepting_everything_and_undoing_it_gives_back_the_pool(facts):
    with transaction.atomic():
        for text, key, pool in facts:
            make_fact(text, key, pool=pool)
        before, merges = pool_state(), found()
        for merge in merges:
            merge_accept(merge.id)
        assert (pool_state() != before) == bool(merges)
        for merge in reversed(merges):
            assert merge_undo(merge.id) == []
        assert pool_state() == before
        transaction.set_rollback(True)


def test_the_first_releases_proposals_stay_and_the_doubtful_ones_are_marked():
    for pair in (add("A组负责前端", "组负责前端"), add("Likes tea", "Likes tea.")):
        facts = facts_of(only(*pair))
        merges_propose([Draft.of(facts, facts[0].content, Merge.Method.SIMILAR)])
    Merge.objects.update(cautions="")

    import_module("memories.migrations.0009_caution_old_proposals").add_cautions(apps, None)

    assert list(Merge.objects.order_by("id").values_list("cautions", flat=True)) == ["words", ""]
