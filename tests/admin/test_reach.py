"""The one control that says who gets a memory, and the home page's proposals for it."""

import re

import pytest

from injections.conversations import host_seen
from injections.opening import plan_opening
from injections.reach import reach_choices
from memories.models import Entry, Preferences, Reach
from memories.services.entries import entry_update
from memories.services.pools import pool_set_private
from tests.admin.browsing import (
    ENTRIES,
    HOME,
    act,
    click_reach,
    confirm,
    notices,
    page_of,
    post,
    rows,
)
from tests.support.factories import BY_USER, days_ago, make_artifact, make_fact, make_project, only


def reach(entry):
    return only(entry).get().reach


def lines(entry):
    return {choice["value"]: choice["line"] for choice in reach_choices(only(entry).get())}


@pytest.mark.parametrize("start", Reach)
@pytest.mark.parametrize("goal", Reach)
def test_one_click_leads_from_any_position_to_any_other(owner_client, start, goal):
    shop = make_project("shop")
    fact = make_fact(pool=shop)
    entry_update(fact.ref, fact.version, BY_USER, **start.as_change())
    listing = f"{ENTRIES}?kind=fact"

    response = click_reach(owner_client, listing, goal)

    assert response.redirect_chain == [(listing, 302)]
    assert notices(response) == f"{goal.label} · {lines(fact)[goal]}"
    assert reach(fact) == goal
    assert bool(plan_opening().chosen) == (goal == "universal")
    assert bool(plan_opening(project=shop).chosen) == (goal in {"project", "universal"})


def test_one_click_on_a_stale_row_is_refused(owner_client):
    fact = make_fact()
    entry_update(fact.ref, fact.version, BY_USER, content="Something else")
    url = f"{ENTRIES}{fact.ref}/reach/{fact.version}/"
    assert "has changed" in notices(post(owner_client, url, {"reach": "universal"}, on=ENTRIES))
    assert reach(fact) == "manual"


def test_the_line_admits_why_a_memory_opens_nothing(owner_client):
    host_seen(version="0.2.1", budget=1000)
    make_fact("x" * 500, universal=True)
    diary = make_project("diary")
    pool_set_private(diary, private=True)
    long = make_artifact(content="x" * 1001, universal=True)

    assert lines(make_fact("Fits"))["universal"].startswith("Opens every new conversation")
    assert "archived" in lines(make_fact("Old", archived=True))["universal"]
    assert "fill the room" in lines(make_fact("y" * 500, at=days_ago(1)))["universal"]
    assert "pool is private" in lines(make_fact("Hidden", pool=diary))["universal"]
    assert "no project" in lines(long)["project"]
    assert '<p class="eco-muted">Too long to open' in owner_client.get(page_of(long)).text


@pytest.mark.parametrize("goal", Reach)
def test_each_position_can_be_set_in_bulk(owner_client, goal):
    shop = make_project("shop")
    facts = [make_fact(text, pool=shop, universal=goal == "manual") for text in "AB"]
    response = act(owner_client, ENTRIES, f"make_{goal}")
    assert notices(response) == f"2 memories are now “{goal.label}”."
    assert [reach(fact) for fact in facts] == [goal, goal]


@pytest.mark.parametrize(("ticked", "outcome"), [("", "private"), ("on", "universal")])
def test_private_memories_among_others_change_only_if_the_user_says_so(
    owner_client, ticked, outcome
):
    plain, secret = make_fact("Likes tea"), make_fact("Secret", private=True)
    question = act(owner_client, ENTRIES, "make_universal", everything=True)
    assert list(question.context["sample"]) == [secret]
    confirm(owner_client, question, lift_privacy=ticked)
    assert (reach(plain), reach(secret)) == ("universal", outcome)


def test_a_private_pool_outlasts_a_bulk_change(owner_client):
    diary = make_project("diary")
    fact = make_fact(pool=diary)
    pool_set_private(diary, private=True)
    assert "stay private" in notices(act(owner_client, ENTRIES, "make_universal"))
    assert rows(owner_client, f"{ENTRIES}?policy=private") == [fact]
    assert rows(owner_client, f"{ENTRIES}?policy=manual") == []
    assert [one["value"] for one in reach_choices(only(fact).get()) if one["chosen"]] == ["private"]


def test_the_profile_is_proposed_with_private_facts_unticked(owner_client):
    name = make_fact("Is called Lin", importance="always")
    illness = make_fact("Has gout", importance="always", private=True)
    make_fact("Not about the user")
    [form] = re.findall('id="about-you".*?</details>', owner_client.get(HOME).text, re.DOTALL)
    boxes = dict(re.findall(r'name="_selected_action" value="(\d+)" (checked|)>', form))
    assert boxes == {str(name.pk): "checked", str(illness.pk): ""}

    sent = dict(re.findall(r'name="(\w+)" value="(\w+)"', form)) | {"_selected_action": name.pk}
    response = post(owner_client, ENTRIES, sent, on=HOME)

    assert response.context["plan"].chosen == [name]
    assert response.context["proposed_profile"] == [illness]


def test_a_fact_that_the_user_took_out_of_the_profile_is_not_ticked_again(owner_client):
    fact = make_fact("Is called Lin", importance="always", universal=True)
    click_reach(owner_client, page_of(fact), "manual")
    assert f'name="_selected_action" value="{fact.pk}" >' in owner_client.get(HOME).text


def test_facts_that_the_upgrade_made_private_are_corrected_in_one_go(owner_client):
    facts = [make_fact(f"确诊了{illness}") for illness in ("抑郁症", "糖尿病", "高血压")]
    Preferences.store(upgraded_through=facts[-1].id)
    make_fact("后来确诊了痛风")
    assert "3 facts became private" in owner_client.get(HOME).text
    listing = f"{ENTRIES}?state=upgrade"

    act(owner_client, listing, "make_manual", *facts[:2])

    assert rows(owner_client, listing) == facts[2:]
    assert "1 fact became private" in owner_client.get(HOME).text
    assert "became private" not in post(owner_client, f"{HOME}dismiss-upgrade/", {}).text
    assert Entry.objects.public().count() == 2
