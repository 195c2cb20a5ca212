import re

import pytest

from memories.models import Entry, Preferences
from memories.services.entries import entry_update
from memories.services.preferences import preferences_update
from tests.admin.browsing import (
    INBOX,
    SETTINGS,
    act,
    model_says,
    notices,
    page_of,
    post,
    selection,
    waiting,
)
from tests.support.factories import BY_USER, make_chat, make_fact, make_suggestion, text_of


@pytest.fixture
def fact(db):
    return make_fact("Lives in Hangzhou", "city", universal=True)


def settle(client, suggestion, **button):
    return post(client, f"{INBOX}{suggestion.uuid}/settle/", button, on=INBOX)


def test_a_suggestion_is_shown_as_before_and_after(owner_client, fact):
    make_suggestion(fact, "Lives in Suzhou")
    text = owner_client.get(INBOX).text
    assert "Lives in <del>Hangzhou</del>" in text
    assert "Lives in <ins>Suzhou</ins>" in text
    assert "Changed since" not in text
    assert "has suggested a change" in owner_client.get(page_of(fact)).text


def test_one_is_accepted_and_another_rejected(owner_client, fact):
    wanted, unwanted = (make_suggestion(fact, text) for text in ("Suzhou", "Paris"))
    settle(owner_client, wanted, accept=fact.version)
    settle(owner_client, unwanted, reject="")
    assert (text_of(fact), waiting()) == ("Suzhou", set())
    assert "no longer waiting" in notices(settle(owner_client, wanted, accept=fact.version))


def test_an_overtaken_suggestion_is_accepted_only_once_the_newer_text_was_shown(owner_client, fact):
    suggestion = make_suggestion(fact, "Suzhou")
    newer = entry_update(fact.ref, fact.version, BY_USER, content="Ningbo")

    refused = settle(owner_client, suggestion, accept=fact.version)

    assert text_of(fact) == "Ningbo"
    for shown in ("Ningbo", "Changed since", f'name="accept" value="{newer.version}"'):
        assert shown in refused.text
    settle(owner_client, suggestion, accept=newer.version)
    assert text_of(fact) == "Suzhou"


def test_a_new_fact_does_not_overwrite_one_that_took_its_name(owner_client):
    preferences_update(review_everything=True, blocked_words="")
    suggestion = model_says("city", "Suzhou").suggestion
    mine = make_fact("Ningbo", "city")
    assert "Ningbo" in settle(owner_client, suggestion, accept="").text
    assert text_of(mine) == "Ningbo"


def test_accepting_in_bulk_takes_the_newest_and_leaves_the_overtaken(owner_client, fact):
    edited = make_fact("Tea", "drink", pinned=True)
    for target, text in [(fact, "Suzhou"), (fact, "Wuxi"), (edited, "Coffee")]:
        make_suggestion(target, text)
    entry_update(edited.ref, edited.version, BY_USER, content="Water")

    response = act(owner_client, INBOX, "accept")

    assert "Accepted 1 suggestion. 2 suggestions still wait" in notices(response)
    assert (text_of(fact), text_of(edited), waiting()) == ("Wuxi", "Water", {"Suzhou", "Coffee"})


@pytest.mark.parametrize(("action", "facts"), [("accept", 30), ("reject", 0)])
def test_select_all_settles_every_page_but_not_what_came_since(owner_client, action, facts):
    preferences_update(review_everything=True, blocked_words="")
    for number in range(30):
        model_says(f"key_{number}", f"Fact {number}")
    ticked = selection(owner_client, INBOX, action, everything=True)
    model_says("late", "Came since")

    post(owner_client, INBOX, ticked)

    assert (Entry.objects.count(), waiting()) == (facts, {"Came since"})


def test_accepting_in_bulk_applies_what_the_model_said_last(owner_client, fact):
    for text in ("上海", "深圳", "上海"):
        make_suggestion(fact, text)
    act(owner_client, INBOX, "accept")
    assert text_of(fact) == "上海"


def test_both_can_be_kept_and_the_chat_is_named(owner_client, fact):
    make_chat("chat", "搬家计划")
    suggestion = make_suggestion(fact, "Also lives in Suzhou")
    assert re.search("Said in .*>搬家计划<", owner_client.get(INBOX).text)

    settle(owner_client, suggestion, keep_both="")

    assert sorted(map(text_of, Entry.objects.live())) == [
        "Also lives in Suzhou",
        "Lives in Hangzhou",
    ]
    assert waiting() == set()


def test_differences_deep_in_a_long_suggestion_are_shown(owner_client):
    def text(first, second):
        return f"{'很长。' * 600}去 {first}{'很长。' * 600}在 {second}"

    trip = make_fact(text("Paris", "May"), "trip", universal=True)
    suggestion = make_suggestion(trip, text("Rome", "June"))
    url = f"{INBOX}{suggestion.id}/change/"
    assert "<ins>Rome</ins>" in owner_client.get(INBOX).text
    assert url in owner_client.get(INBOX).text
    assert "<ins>June</ins>" in owner_client.get(url).text


def test_the_settings_steer_harvesting(owner_client):
    post(
        owner_client,
        SETTINGS,
        {"review_everything": "on", "blocked_words": " 工资 \r\n\r\nIllness"},
    )
    for text in ("工资是两万", "Has an illness", "Likes tea"):
        model_says(None, text)
    assert (Entry.objects.count(), waiting()) == (0, {"Likes tea"})

    assert "for either reason: 2." in post(owner_client, SETTINGS, {"blocked_words": ""}).text
    assert not Preferences.load().review_everything


def test_a_mirror_for_the_search_model_is_checked_and_kept(owner_client):
    refused = post(owner_client, SETTINGS, {"search_model_source": "no such place"})
    assert refused.context["form"].errors
    post(owner_client, SETTINGS, {"search_model_source": "https://mirror.example"})
    assert Preferences.load().search_model_source == "https://mirror.example"
