"""The home page, conversations, and what holds for every page."""

import re

import pytest
from django.contrib.admin.utils import quote
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ecolink_site.access import tokens
from ecolink_site.models import Device
from injections.conversations import conversation_seen, host_seen
from injections.models import Conversation, Recall
from injections.opening import plan_opening
from memories.search import meaning
from memories.services.entries import entry_update
from memories.services.pools import pool_rename
from memories.services.preferences import preferences_update
from memories.services.trash import entries_trash
from memories.wording import command
from tests.admin.browsing import (
    CONVERSATIONS,
    ENTRIES,
    HOME,
    INBOX,
    POOLS,
    SETTINGS,
    TRASH,
    act,
    model_says,
    notices,
    open_conversation,
    page_of,
)
from tests.support.factories import BY_USER, make_artifact, make_fact, make_suggestion, only

LISTS = [HOME, ENTRIES, POOLS, INBOX, TRASH, CONVERSATIONS]
MARKUP = '"><blink>{{ 6|add:36 }}'


def recall(fact, chat):
    conversation = conversation_seen(chat, "web")
    record = Recall.objects.create(conversation=conversation, response_message="2")
    record.texts.add(fact.current_version())
    return conversation


def populate(name):
    """One of everything that a page can show, with `name` in every text."""
    fact = make_fact(f"First {name}", name, pool=name, universal=True)
    fact = entry_update(fact.ref, fact.version, BY_USER._replace(origin=name), content=name)
    pool_rename(name, f"Pool {name}")
    preferences_update(review_everything=True, blocked_words="")
    make_suggestion(fact, f"Other {name}", name)
    model_says(f"new {name}", f"New {name}", pool=name)
    entries_trash(only(make_fact(f"Gone {name}", pool=name)))
    open_conversation(conversation_seen(f"dsh {name}", "dsh", workspace=name))
    recall(fact, name)
    return fact


def every_page(fact):
    history, version = f"{ENTRIES}{fact.pk}/history/", f"{ENTRIES}{fact.pk}/versions/1/"
    chats = [f"{CONVERSATIONS}{one.pk}/change/" for one in Conversation.objects.all()]
    pool = f"{POOLS}{quote(fact.pool_id)}/change/"
    return [*LISTS, SETTINGS, pool, f"{ENTRIES}add/", page_of(fact), history, version, *chats]


def test_an_empty_pool_is_walked_through_the_set_up(owner_client):
    text = owner_client.get(HOME).text
    assert "dsh install" in text
    assert text.count("Not connected") == 2
    make_fact()
    assert 'id="set-up"' not in owner_client.get(HOME).text


def test_the_home_page_shows_the_next_opening_and_what_is_left_out(owner_client):
    host_seen(version="0.2.1", budget=1000)
    fits = make_fact("Likes tea", universal=True)
    too_long = make_artifact(content="x" * 1001, universal=True)
    make_fact("Manual")

    response = owner_client.get(HOME)

    assert (response.context["plan"].chosen, [*response.context["left_out"]]) == (
        [fits],
        [too_long],
    )
    assert f"{plan_opening().cost} of 1,000 characters" in response.text
    assert "1 memory does not fit" in response.text


def test_all_that_is_left_out_can_be_seen(owner_client):
    host_seen(version="0.2.1", budget=100)
    for number in range(35):
        make_fact("x" * 100, f"name_{number}", universal=True)
    first = owner_client.get(HOME).text
    assert 'href="?left_out=2#left_out"' in first
    pages = first + owner_client.get(f"{HOME}?left_out=2").text
    assert len(set(re.findall(r"name_\d+", pages))) == 35


@pytest.mark.parametrize(
    ("state", "shown"), [("loading", 'value="1500" max="6000"'), ("failed", "see Settings")]
)
def test_the_search_model_reports_to_the_home_page(owner_client, monkeypatch, state, shown):
    status = meaning.Status(state, 1500, 6000, "What it is doing")
    monkeypatch.setattr(meaning, "status", lambda: status)
    for url in (HOME, SETTINGS, f"{HOME}search-model/"):
        text = owner_client.get(url).text
        assert shown in text
        assert "What it is doing" in text


def test_the_home_page_tells_what_waits_and_who_is_connected(owner_client):
    make_suggestion(make_fact("Tea", "drink", pinned=True), "Coffee")
    host_seen(version="0.2.1", budget=3000)
    tokens.device_add("Chrome", Device.Kind.EXTENSION, tokens.new_secret())

    text = owner_client.get(HOME).text
    assert "<span>Suggestions to review</span><b>1</b>" in text
    assert "DSH 0.2.1" in text
    assert "Not connected" not in text

    tokens.devices_revoke(Device.objects.all())
    assert "Not connected" in owner_client.get(HOME).text


def test_an_entry_and_the_conversations_that_it_entered_link_to_each_other(owner_client):
    fact = make_fact("Likes tea", pool="chat", universal=True)
    pool_rename("chat", "Tea talk")
    in_dsh = conversation_seen("session", "dsh", workspace="shop")
    open_conversation(in_dsh)
    on_the_web = recall(fact, "chat")

    text = owner_client.get(page_of(fact)).text

    for conversation, name in ((in_dsh, "shop"), (on_the_web, "Tea talk")):
        url = f"{CONVERSATIONS}{conversation.pk}/change/"
        assert f'href="{url}" class="eco-link">{name}<' in text
        assert f"{ENTRIES}{fact.pk}/versions/1/" in owner_client.get(url).text


def test_conversations_cannot_be_changed(owner_client):
    conversation = conversation_seen("session", "dsh")
    owner_client.post(f"{CONVERSATIONS}{conversation.pk}/change/", {"handle": "other"})
    response = owner_client.post(f"{CONVERSATIONS}{conversation.pk}/delete/", {"post": "yes"})
    assert (response.status_code, Conversation.objects.get().handle) == (403, "session")


def test_every_page_keeps_text_as_text_and_loads_nothing_remote(owner_client):
    pages = [owner_client.get(url) for url in every_page(populate(MARKUP))]
    for url, action in ((ENTRIES, "move"), (POOLS, "merge"), (TRASH, "erase")):
        pages.append(act(owner_client, url, action))
    for page in pages:
        assert page.status_code == 200
        assert "<blink>" not in page.text
        assert not re.search(r'(src|href)="(https?:)?//', page.text)
        assert page["Content-Security-Policy"].startswith("default-src 'self';")
    assert (
        sum("&lt;blink&gt;{{ 6|add:36 }}" in page.text for page in pages) == len(pages) - 2
    )  # Settings, Add


def test_no_page_opens_without_signing_in(db, client):
    fact = populate("one")
    for url in [*every_page(fact), f"{ENTRIES}{fact.ref}/reach/{fact.version}/"]:
        assert client.get(url).url.startswith("/admin/login/")


@pytest.mark.parametrize("url", LISTS)
def test_a_list_takes_no_more_queries_for_more_rows(owner_client, url):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            assert owner_client.get(url).status_code == 200
        return len(captured)

    populate("first")
    few = queries()
    for number in range(9):
        populate(f"name {number}")
    assert queries() <= few < 40


@pytest.mark.parametrize("url", LISTS)
def test_an_empty_list_opens(owner_client, url):
    assert owner_client.get(url).status_code == 200


@pytest.mark.parametrize(
    "url",
    [
        f"{ENTRIES}999/change/",
        f"{ENTRIES}abc/history/",
        f"{ENTRIES}{10**30}/change/",
        f"{ENTRIES}?q=%00",
        f"{POOLS}nowhere/change/",
        f"{CONVERSATIONS}999/change/",
    ],
)
def test_a_wrong_address_gets_a_message(owner_client, url):
    assert notices(owner_client.get(url, follow=True))


@pytest.mark.parametrize("url", ["auth/user/", "auth/group/", "password_change/"])
def test_there_are_no_accounts_to_manage(owner_client, url):
    assert owner_client.get(HOME + url).status_code == 404


def test_the_language_switch_also_reaches_unfolds_own_words(owner_client):
    make_fact()
    page = owner_client.post(
        "/i18n/setlang/", {"language": "zh-hans", "next": ENTRIES}, follow=True
    )
    assert "添加记忆" in page.text
    assert "选择操作" in page.text
    assert not re.search("Select (action|record|all)", page.text)


@pytest.mark.parametrize("url", ["/admin/nothing/", "/nothing"])
def test_a_missing_page_says_so_in_the_users_language(owner_client, url):
    response = owner_client.get(url, headers={"Accept-Language": "zh-CN"})
    assert response.status_code == 404
    assert "没有这个页面" in response.text


def test_signing_out_says_how_to_return_in_the_users_language(owner_client):
    text = owner_client.post(f"{HOME}logout/", headers={"Accept-Language": "zh-CN"}).text
    assert "已退出" in text
    assert command("open") in text
