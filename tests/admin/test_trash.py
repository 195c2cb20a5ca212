import pytest
from django.contrib.admin.models import CHANGE, LogEntry
from django.db import OperationalError, connection

from ecolink_site.access.sign_in import owner
from ecolink_site.storage import backups
from injections.conversations import conversation_seen
from memories import changes, search
from memories.errors import NameInUse
from memories.models import Entry, Pool
from memories.services.entries import entry_update
from memories.services.organising import pools_merge
from memories.services.pools import pool_rename
from memories.services.preferences import preferences_update
from memories.services.trash import NotScrubbed, entries_erase, entries_restore, entries_trash
from tests.admin.browsing import (
    TRASH,
    act,
    confirm,
    model_says,
    notices,
    open_conversation,
    page_of,
    post,
    rows,
    waiting,
)
from tests.support.factories import BY_USER, make_fact, make_suggestion, only


def trashed(*arguments, **options):
    fact = make_fact(*arguments, **options)
    entries_trash(only(fact))
    return fact


def every_row():
    with connection.cursor() as cursor:
        found = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            found += cursor.fetchall()
    return str(found).lower()


def test_the_trash_lists_only_what_is_in_it_and_that_can_be_read(owner_client):
    make_fact("Stays")
    gone = trashed("Goes")
    assert rows(owner_client, TRASH) == rows(owner_client, f"{TRASH}?q=goes") == [gone]
    page = owner_client.get(page_of(gone)).text
    assert "is in the trash" in page
    assert "<textarea" not in page


def test_restoring_numbers_a_name_that_has_been_taken(owner_client):
    trashed("First", "note")
    trashed("Second", "note")
    make_fact("Third", "note")

    response = act(owner_client, TRASH, "restore")

    assert "2 names were already in use" in notices(response)
    assert dict(Entry.objects.live().values_list("preview", "key")) == {
        "Third": "note",
        "Second": "note (2)",
        "First": "note (3)",
    }


def test_a_row_has_its_own_button_to_restore_it(owner_client):
    back, stays = trashed("Comes back"), trashed("Stays")
    url = f"{TRASH}{back.ref}/restore/"
    assert url in owner_client.get(TRASH).text
    assert list(
        post(owner_client, url, {"seen": changes.latest()}, on=TRASH).context["cl"].result_list
    ) == [stays]


def test_a_strict_restore_is_all_or_nothing(db):
    twins = trashed("First", "note"), trashed("Second", "note")
    with pytest.raises(NameInUse):
        entries_restore(only(*twins))
    assert not Entry.objects.live().exists()


def test_erasing_asks_first_and_says_what_remains(owner_client, monkeypatch, tmp_path):
    gone, kept = trashed("Goes"), trashed("Stays")
    holding = {gone.uuid: tmp_path / "monday.sqlite3", kept.uuid: tmp_path / "other.sqlite3"}
    monkeypatch.setattr(backups, "backups_holding", lambda uuids: [*map(holding.get, uuids)])

    question = act(owner_client, TRASH, "erase", gone)

    assert "text that was already sent" in question.text
    assert "monday.sqlite3" in question.text
    assert "other.sqlite3" not in question.text
    assert Entry.objects.count() == 2
    assert notices(confirm(owner_client, question)) == "Erased 1 memory for good."
    assert list(Entry.objects.all()) == [kept]


def test_erasing_twice_does_not_report_that_none_was_erased(owner_client):
    question = act(owner_client, TRASH, "erase", trashed())
    confirm(owner_client, question)
    assert notices(confirm(owner_client, question)) == "There was nothing to change."


def test_erasing_offers_to_rename_the_pools_that_may_repeat_a_memory(owner_client):
    fact = model_says("illness", "Has gout", pool="chat").entry
    for pool_id, name in [("chat", "Living with gout"), ("health", "Health"), ("other", "Trip")]:
        pool_rename(pool_id, name)
    pools_merge(["chat"], "health")
    entries_trash(only(fact))

    question = act(owner_client, TRASH, "erase", fact)
    links = {pool.name: url for pool, url in question.context["pools"]}
    assert list(links) == ["Health", "Living with gout"]
    assert links["Living with gout"] in question.text
    post(owner_client, links["Living with gout"], {"name": ""})
    confirm(owner_client, question)

    assert "gout" not in every_row()
    assert Pool.objects.get(id="health").name == "Health"


def test_emptying_the_trash_spares_what_arrived_after_the_question(owner_client):
    trashed("Seen")
    question = act(owner_client, TRASH, "erase", everything=True)
    trashed("Not seen")
    assert "nothing was done" in notices(confirm(owner_client, question))
    assert Entry.objects.count() == 2


def test_only_the_trash_can_be_erased(db):
    assert entries_erase(only(make_fact())) == 0
    assert Entry.objects.exists()


def test_erasing_leaves_the_name_and_texts_in_no_table(db):
    fact = make_fact("Firstsecret", "Secretname", universal=True)
    open_conversation(conversation_seen("session", "dsh"))
    make_suggestion(fact, "Suggestedsecret")
    entry_update(fact.ref, fact.version, BY_USER, content="Secondsecret")
    search.catch_up()
    LogEntry.objects.log_actions(owner().id, only(fact), CHANGE)
    entries_trash(only(fact))
    preferences_update(review_everything=True, blocked_words="")
    model_says("secretname", "Latersecret", pool="chat")
    model_says("other_name", "Firstsecret")
    model_says("unrelated", "Likes tea")
    words = ["secretname", "firstsecret", "secondsecret", "suggestedsecret", "latersecret"]
    assert [word for word in words if word in every_row()] == words

    entries_erase(only(fact))

    assert [word for word in words if word in every_row()] == []
    assert waiting() == {"Likes tea"}


def test_erasing_keeps_a_suggestion_for_another_fact_of_that_name(db):
    gone = trashed("Friday", "deadline", pool="trip")
    make_fact("March", "deadline", pool="thesis", pinned=True)
    model_says("deadline", "April", pool="thesis")
    entries_erase(only(gone))
    assert waiting() == {"April"}


def test_an_erased_statement_is_not_harvested_again(db):
    entries_erase(only(trashed("Lives in Hangzhou", "city")))
    model_says("city", "Lives in Hangzhou", pool="another chat")
    assert not Entry.objects.exists()


def test_erasing_takes_far_fewer_queries_than_entries(db, django_assert_max_num_queries):
    for number in range(200):
        make_fact(f"Fact {number}", f"key_{number}")
    entries_trash(Entry.objects.all())
    with django_assert_max_num_queries(70):
        assert entries_erase(Entry.objects.all()) == 200


def test_a_file_that_cannot_be_rewritten_is_reported(db, django_capture_on_commit_callbacks):
    def full_disk(*_statement):
        raise OperationalError("database or disk is full")

    with django_capture_on_commit_callbacks() as after_commit:
        entries_erase(only(trashed()))
    with connection.execute_wrapper(full_disk), pytest.raises(NotScrubbed):
        after_commit[-1]()
