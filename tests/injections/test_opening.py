from copy import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from injections.models import LeftOut, Snapshot
from injections.opening import plan_opening, would_open
from memories.models import Entry
from memories.services.entries import entry_update
from memories.services.trash import entries_erase, entries_trash
from tests.injections.host import Chat
from tests.support.factories import BY_USER, make_artifact, make_fact, make_project, only


def test_only_universal_entries_in_use_enter_an_opening(api):
    make_fact("A universal fact", universal=True)
    make_artifact("Guide", "A universal artifact", universal=True)
    make_fact("A manual fact", pinned=True)
    make_fact("An archived fact", universal=True, archived=True)
    entries_trash(only(make_fact("A trashed fact", universal=True)))

    bodies = [text.splitlines()[1] for text in Chat(api).step()]
    assert bodies == ["A universal artifact", "A universal fact"]


def test_reclassifying_changes_later_conversations_only(api):
    was_universal, was_manual = make_fact("First", universal=True), make_fact("Second")
    chat = Chat(api)
    chat.step()
    entry_update(was_universal.ref, was_universal.version, BY_USER, policy="manual")
    entry_update(was_manual.ref, was_manual.version, BY_USER, policy="universal")

    assert chat.step() == []
    assert chat.statuses() == ["admitted"]
    (text,) = Chat(api, "later").step()
    assert "Second" in text


def test_looking_at_a_conversation_does_not_freeze_its_opening(api):
    chat = Chat(api)
    chat.report()
    assert chat.state()["upcoming"] == []
    entry = make_fact(universal=True)
    assert [row["ref"] for row in chat.state()["upcoming"]] == [entry.ref]
    assert len(chat.step()) == 1


def test_conversations_that_get_no_opening_say_why(api):
    make_fact(universal=True)
    reasons = [
        ("none", {"begun": True}),
        ("none", {"derived": True}),
        ("off", {"openingEnabled": False}),
        ("failed", {"begun": True, "openingFailed": True}),
        ("failed", {"log": None}),
    ]
    for number, (opening, report) in enumerate(reasons):
        chat = Chat(api, f"chat {number}", **report)
        assert (chat.step(), chat.state()["opening"]) == ([], opening)


def test_a_first_attempt_that_failed_and_was_cancelled_does_not_cost_the_opening(api):
    make_fact(universal=True)
    assert len(Chat(api, openingFailed=True).step()) == 1


def test_entries_left_out_are_counted_and_named_to_the_user_and_the_model(api):
    make_fact("Short", universal=True)
    long = make_artifact("年度 计划", "长" * 3000, universal=True)
    chat = Chat(api)
    memory, note = chat.step()

    assert "Short" in memory
    assert "(1)" in note
    assert "年度 计划" in note
    assert [row["key"] for row in chat.state()["leftOut"]["items"]] == ["年度 计划"]
    assert chat.step() == []
    chat.click(long, pointer=True)
    assert chat.state()["leftOut"]["total"] == 0


def test_the_model_is_told_of_those_left_out_in_the_order_that_they_were_passed_over(api):
    for name in ("pinned", "older", "newer"):
        make_fact("x" * 3000, name, universal=True, pinned=name == "pinned")
    (note,) = Chat(api).step()
    assert note.endswith('"pinned", "newer", "older"')


def test_a_pinned_entry_is_chosen_before_a_newer_one(db):
    pinned = make_fact("a" * 2000, universal=True, pinned=True)
    newer = make_fact("b" * 2000, universal=True)
    plan = plan_opening()
    assert (plan.chosen, list(plan.left_out)) == ([pinned], [newer])


def test_a_project_s_entries_open_its_own_conversations_and_the_rest_are_counted(db):
    shop, blog = make_project("shop"), make_project("blog")
    everywhere = make_fact("Goes by Mei", universal=True)
    rule = make_fact("Amounts are integers", pool=shop, policy="project")
    make_fact("Posts are Markdown", pool=blog, policy="project")
    make_fact("Port 8080", pool=shop)
    make_artifact("Design", pool=shop)
    make_fact("A secret", pool=shop, private=True)

    plan = plan_opening(project=shop)
    assert plan.chosen == [rule, everywhere]
    assert plan.note == 'This project, "shop", has 2 other memories: list them with ecolink_memory.'
    assert plan_opening(project=blog).note == ""
    assert plan_opening().chosen == plan_opening(project="not made yet").chosen == [everywhere]


def test_nothing_of_a_private_pool_is_chosen_named_or_counted(db):
    secret = make_project("heron", private=True)
    for content, policy in (("Short", "project"), ("长" * 4000, "universal"), ("Other", "manual")):
        make_fact(content, pool=secret, policy=policy)
    plan = plan_opening(project=secret)
    assert (plan.chosen, list(plan.left_out), plan.note) == ([], [], "")


def test_a_short_entry_is_found_behind_hundreds_that_do_not_fit(db):
    short = make_fact("Short", universal=True)
    for number in range(120):
        newest = make_fact(f"{number} " + "长" * 300, universal=True)
    assert plan_opening(600).chosen == [newest, short]


@pytest.mark.parametrize(
    ("traits", "change", "opens"),
    [
        ({}, {}, False),
        ({}, {"policy": "universal"}, True),
        ({}, {"policy": "project"}, True),
        ({"universal": True}, {}, True),
        ({"universal": True}, {"policy": "manual"}, False),
        ({"private": True}, {"policy": "universal", "private": False}, True),
        ({"universal": True}, {"private": True}, False),
        ({"archived": True}, {"policy": "universal"}, False),
        ({"content": "长" * 3000}, {"policy": "universal"}, False),
        # Crowded out by the pinned one.
        ({"content": "长" * 1500}, {"policy": "universal"}, False),
    ],
)
def test_whether_an_entry_would_open_a_conversation_is_told_truthfully(db, traits, change, opens):
    make_fact("宽" * 2000, universal=True, pinned=True)
    entry = copy(make_fact(pool=make_project(), **traits))
    vars(entry).update(change)
    assert would_open(entry) == opens


def test_the_opening_goes_first_and_does_not_repeat_a_click(api):
    clicked = make_fact("Clicked", universal=True)
    make_fact("Newer", universal=True)
    chat = Chat(api)
    chat.click(clicked)
    assert [text.splitlines()[1] for text in chat.step()] == ["Newer", "Clicked"]


def test_a_page_clicked_before_the_first_message_does_not_push_the_opening_out(api):
    make_fact("Goes by Mei", universal=True)
    chat = Chat(api)
    chat.click(make_artifact("Design", "长" * 9000), offset=0)
    opening, page = chat.step()
    assert ("Goes by Mei" in opening, "长" in page) == (True, True)


@given(lengths=st.lists(st.integers(1, 900), max_size=12), budget=st.integers(200, 3000))
def test_an_opening_is_within_budget_and_accounts_for_every_entry(api, lengths, budget):
    entries_trash(Entry.objects.all())
    for number, length in enumerate(lengths):
        make_fact("🙂" * length, f"fact {number}", universal=True)
    plan, chat = (
        plan_opening(budget),
        Chat(api, f"{lengths} {budget} {Entry.objects.count()}", budget=budget),
    )
    texts = chat.step()
    state = chat.state()

    assert sum(map(len, texts)) <= budget
    assert len(state["snapshots"]) + state["leftOut"]["total"] == len(lengths)
    assert sum(row["cost"] for row in state["snapshots"]) == plan.cost
    assert all(row["status"] == "admitted" for row in state["snapshots"])


def test_erasing_leaves_no_snapshot_and_no_name(api):
    fits = make_fact("Secret text", "secret name", universal=True)
    too_long = make_fact("x" * 4000, "other secret", universal=True)
    chat = Chat(api)
    chat.step()
    fork = chat.fork()
    assert (Snapshot.objects.count(), LeftOut.objects.count()) == (2, 1)
    entries_trash(only(fits, too_long))
    entries_erase(only(fits, too_long))

    assert chat.step() == fork.step() == []
    assert (Snapshot.objects.count(), LeftOut.objects.count()) == (0, 0)


@pytest.mark.parametrize("supposing", ["None", "Entry(id=1, policy='universal')"])
def test_sqlite_finds_a_projects_opening_without_reading_every_entry(ecolink, supposing):
    explain = (
        "from injections.selection import *;"
        f"print(opening_entries('shop', supposing={supposing}).explain())"
    )
    plan = ecolink.run("shell", "--no-imports", "--command", explain).stdout

    assert "USING INDEX entry_by_policy" in plan
    assert "SCAN" not in plan
