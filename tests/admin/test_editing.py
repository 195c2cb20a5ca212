from html import unescape

import pytest

from memories.models import Entry, Pool
from memories.services.entries import entry_update
from memories.services.pools import pool_ensure
from memories.services.trash import entries_erase, entries_trash
from memories.text import MAX_CONTENT_BYTES
from tests.admin.browsing import ENTRIES, as_a_textarea_sends, form_in, notices, page_of, post
from tests.support.factories import BY_USER, make_artifact, make_fact, only, text_of

ADD = f"{ENTRIES}add/"
NEW = {"kind": "fact", "key": "", "reach": "manual", "pool": "shared"}


def open_form(client, entry):
    return form_in(client.get(page_of(entry)))


@pytest.mark.parametrize(
    "text", ["a\r\nb\r\n", "a\rb", "\n\nleading", "trailing  \n\t", "a\r\nb\nc\rd", "\ufeffmark"]
)
def test_saving_an_untouched_form_changes_nothing(owner_client, text):
    artifact = make_artifact(content=text)
    response = post(owner_client, page_of(artifact), open_form(owner_client, artifact))
    assert notices(response) == "There was nothing to change."
    assert (text_of(artifact), only(artifact).get().version) == (text, artifact.version)


def test_renaming_leaves_the_text_as_it_was(owner_client):
    artifact = make_artifact(content="\na\r\nb\n ")
    post(owner_client, page_of(artifact), open_form(owner_client, artifact) | {"key": "新 名字"})
    assert (only(artifact).get().key, artifact.versions.count()) == ("新 名字", 1)


@pytest.mark.parametrize(
    ("stored", "typed", "expected"),
    [
        ("a\nb\n", "a\nnew\nb\n", "a\nnew\nb\n"),
        ("a\r\nb", "a\nnew\nb ", "a\r\nnew\r\nb "),
        ("a\rb", "a\nnew\nb", "a\rnew\rb"),
        ("one line", "one\ntwo", "one\ntwo"),
        ("a\r\nb\nc\r\nd", "new\na\nb\nc\nd", "new\r\na\r\nb\nc\r\nd"),
        ("a\r\nb\nc\r\nd", "a\nB\nc\nd", "a\r\nB\nc\r\nd"),
    ],
)
def test_an_edit_keeps_the_line_ends(owner_client, stored, typed, expected):
    artifact = make_artifact(content=stored)
    form = open_form(owner_client, artifact) | {"content": as_a_textarea_sends(typed)}
    post(owner_client, page_of(artifact), form)
    assert text_of(artifact) == expected


def test_the_largest_chinese_text_can_be_edited(owner_client):
    text = ("记" * 33 + "\n") * (MAX_CONTENT_BYTES // 100)
    artifact = make_artifact(content=text)
    form = open_form(owner_client, artifact)
    post(owner_client, page_of(artifact), form | {"content": "忆" + form["content"][1:]})
    assert text_of(artifact) == "忆" + text[1:]


def test_a_stale_form_is_refused_and_keeps_the_text_for_a_second_save(owner_client):
    fact = make_fact("First", "note")
    form = open_form(owner_client, fact) | {"content": "Mine"}
    entry_update(fact.ref, fact.version, BY_USER, content="Theirs", key="renamed")

    refused = post(owner_client, page_of(fact), form)

    assert "Not saved" in refused.text
    assert "Mine</textarea>" in refused.text
    assert [(row.old, row.new) for row in refused.context["conflict"].rows] == [("Theirs", "Mine")]
    assert text_of(fact) == "Theirs"

    post(owner_client, page_of(fact), form_in(refused))
    assert (text_of(fact), only(fact).get().key) == ("Mine", "renamed")


def test_a_stale_rename_does_not_bring_back_the_old_text(owner_client):
    fact = make_fact("First", "note")
    form = open_form(owner_client, fact) | {"key": "mine"}
    entry_update(fact.ref, fact.version, BY_USER, content="Theirs", policy="universal")

    post(owner_client, page_of(fact), form_in(post(owner_client, page_of(fact), form)))

    now = only(fact).get()
    assert (now.key, now.policy, text_of(fact)) == ("mine", "universal", "Theirs")


@pytest.mark.parametrize("erased", [False, True])
def test_text_typed_into_a_deleted_memory_is_offered_as_a_new_one(owner_client, erased):
    plan = make_artifact(pool=pool_ensure("trip"))
    form = open_form(owner_client, plan) | {"content": "An hour of work"}
    entries_trash(only(plan))
    if erased:
        entries_erase(only(plan))

    offer = post(owner_client, page_of(plan), form)
    post(owner_client, ADD, form_in(offer))

    assert "was deleted" in offer.text
    added = Entry.objects.live().get()
    assert (added.preview, added.kind, added.pool_id) == ("An hour of work", "artifact", "trip")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ({"key": "Taken"}, "already in use"),
        ({"key": ""}, "A name is required"),
        ({"key": "n" * 201}, "at most 200"),
        ({"content": " \r\n"}, "The text is empty"),
        ({"content": "ab\0"}, "U+0000 at position 2"),
        ({"content": "x" * (MAX_CONTENT_BYTES + 1)}, "more than the limit"),
    ],
    ids=["taken", "nameless", "long name", "blank", "NUL", "too large"],
)
def test_a_refused_edit_says_why_and_keeps_what_was_typed(owner_client, typed, complaint):
    make_artifact("Taken")
    artifact = make_artifact()
    form = open_form(owner_client, artifact) | {"content": "Edited"} | typed

    response = post(owner_client, page_of(artifact), form)

    assert complaint in unescape(response.text)
    assert form_in(response)["content"] == form["content"]
    assert only(artifact).get().version == artifact.version


def test_a_fact_is_added_by_hand(owner_client):
    post(owner_client, ADD, NEW | {"content": " Likes\r\ntea ", "reach": "universal"})
    fact = Entry.objects.get()
    assert (fact.kind, fact.key, text_of(fact)) == ("fact", None, " Likes\ntea ")
    assert fact.classifications.get().policy == "universal"


def test_an_artifact_is_added_to_a_new_pool(owner_client):
    post(
        owner_client,
        ADD,
        NEW | {"kind": "artifact", "key": "方案", "content": "#", "new_pool": "P"},
    )
    assert list(Entry.objects.values_list("kind", "key", "pool__name")) == [
        ("artifact", "方案", "P")
    ]


def test_adding_never_replaces_a_text(owner_client):
    fact = make_fact("Tea", "drink")
    response = post(owner_client, ADD, NEW | {"key": "drink", "content": "Coffee"})
    assert "already in use" in response.text
    assert (text_of(fact), form_in(response)["content"]) == ("Tea", "Coffee")


def test_a_refused_addition_leaves_no_new_pool(owner_client):
    response = post(owner_client, ADD, NEW | {"kind": "artifact", "content": "#", "new_pool": "P"})
    assert "A name is required" in response.text
    assert not Pool.objects.exists()


def test_a_form_that_is_sent_twice_succeeds_twice_and_acts_once(owner_client):
    added = [post(owner_client, ADD, NEW | {"content": "Likes tea"}) for _ in range(2)]
    fact = Entry.objects.get()
    form = open_form(owner_client, fact) | {"content": "Likes coffee"}
    saved = [post(owner_client, page_of(fact), form) for _ in range(2)]
    assert list(map(notices, added + saved)) == ["The memory was added."] * 2 + ["Saved."] * 2
    assert fact.versions.count() == 2


@pytest.mark.parametrize(
    ("text", "chosen", "outcome"),
    [
        ("确诊了抑郁症", "manual", "private"),
        ("确诊了抑郁症", "universal", "universal"),
        ("Likes tea", "private", "private"),
    ],
)
def test_a_typed_fact_is_judged_unless_the_user_decides(owner_client, text, chosen, outcome):
    post(owner_client, ADD, NEW | {"content": text, "reach": chosen})
    assert Entry.objects.get().reach == outcome
