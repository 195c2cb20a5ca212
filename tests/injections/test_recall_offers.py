from unittest import mock

import pytest

from injections.models import DEFAULT_BUDGET
from memories.models.meaning import Replacement
from memories.search import meaning
from memories.services.entries import entry_update
from memories.services.trash import entries_trash
from tests.injections.sending import keys, offered
from tests.support.factories import (
    BY_USER,
    days_ago,
    make_artifact,
    make_chat,
    make_fact,
    only,
)

QUESTION = "nightly backup schedule"
FILLER = "Some words about nothing in particular, which only take up room here.\n\n" * 30


def replace(old, new):
    Replacement.objects.create(
        old=old, new=new, old_digest=old.digest, new_digest=new.digest, likelihood=1, stated=True
    )


@pytest.fixture
def old(db):
    return make_fact(f"The {QUESTION} is 2 am", "old", at=days_ago(30))


def test_a_private_fact_is_offered_and_goes_only_when_picked(chat):
    fact = make_fact(f"The secret {QUESTION}", "secret", private=True)
    reply = chat.asks(QUESTION)
    assert ("The secret" in reply["prompt"], offered(reply)) == (False, {"secret": "private"})

    picked = chat.sends(QUESTION, include=[fact.ref])
    assert (keys(picked), picked["offers"]) == (["secret"], [])
    assert picked["items"][0]["reason"] == "picked"
    assert "The secret" in picked["prompt"]
    assert chat.asks(QUESTION)["offers"] == []


def test_a_shared_word_does_not_send_a_family_s_health(chat):
    make_fact("妻子去年流产过一次", "wife_health")
    assert "流产" not in chat.asks("write a health check endpoint")["prompt"]


def test_a_pick_from_a_private_pool_does_not_bring_the_pool_s_name(chat):
    fact = make_fact(QUESTION, "plan", pool=make_chat("old", "Divorce", private=True))
    reply = chat.asks("Hello", include=[fact.ref])
    assert keys(reply) == ["plan"]
    assert "Divorce" not in reply["prompt"]


def test_a_removed_fact_is_neither_sent_nor_offered(chat, old):
    name = make_fact("Goes by Mei", "name", universal=True)
    reply = chat.asks(QUESTION, exclude=[old.ref, {"ref": name.ref}], include=[old.ref])
    assert (reply["items"], reply["offers"], reply["leftOut"]) == ([], [], 0)
    assert "2 am" not in reply["prompt"]


def test_a_removed_text_does_not_go_from_another_pool_instead(chat):
    for pool in ("one", "other"):
        make_fact(f"The {QUESTION} is 2 am", "backup", pool=pool)
    (shown,) = chat.asks(QUESTION, preview=True)["items"]
    reply = chat.asks(QUESTION, exclude=[shown["ref"]])
    assert (reply["items"], reply["offers"]) == ([], [])


def test_a_long_universal_fact_that_went_as_a_pick_is_not_counted_as_left_out(chat):
    fact = make_fact("长" * 1500, "long", universal=True)
    reply = chat.asks("Hello", include=[fact.ref])
    assert (keys(reply), reply["leftOut"]) == (["long"], 0)


def test_a_message_goes_as_its_preview_showed(chat, old):
    make_fact("Goes by Mei", "name", universal=True)
    secret = make_fact(f"The secret {QUESTION}", "secret", private=True)
    removed = make_fact(f"Another {QUESTION}", "another")
    choices = {"include": [secret.ref], "exclude": [removed.ref]}
    shown = chat.asks(QUESTION, preview=True, **choices)
    assert keys(shown) == ["name", "secret", "old"]
    assert chat.asks(QUESTION, **choices) | {"id": ""} == shown | {"id": ""}


def test_a_fact_that_is_made_private_after_the_preview_is_then_only_offered(chat, old):
    assert keys(chat.asks(QUESTION, preview=True)) == ["old"]
    entry_update(old.ref, old.version, BY_USER, private=True)
    reply = chat.asks(QUESTION)
    assert (keys(reply), offered(reply)) == ([], {"old": "private"})


def test_a_fact_that_is_changed_after_the_preview_is_news_for_the_next_message(chat, old):
    shown = chat.asks(QUESTION, preview=True)
    make_fact(f"The {QUESTION} is 3 am", "old")
    chat.confirms(shown)
    assert "3 am" in chat.asks(QUESTION)["block"]


def test_a_pick_claims_room_first_and_one_that_cannot_go_is_counted(chat):
    make_fact("长" * 1500, "universal", universal=True)
    fits, long = make_fact("宽" * 1500, "fits"), make_fact("大" * DEFAULT_BUDGET, "long")
    gone = make_fact("Gone", "gone")
    entries_trash(only(gone))
    picks = [long.ref, fits.ref, fits.ref, gone.ref, "unknown"]
    reply = chat.asks("Hello", include=picks)
    assert (keys(reply), reply["leftOut"]) == (["fits"], 4)
    assert chat.asks("Hello", include=[{"ref": fits.ref, "offset": 1500}])["leftOut"] == 1


def test_an_artifact_s_passage_is_offered_and_exactly_it_is_sent_when_picked(chat):
    text = f"# Start\n\n{FILLER}# Backups\n\nThe {QUESTION} is 4 am.\n\n# End\n\n{FILLER}"
    make_artifact("Runbook", text)
    reply = chat.asks(f"What is the {QUESTION}?")
    (offer,) = reply["offers"]
    assert (reply["items"], offer["reason"]) == ([], "passage")
    passage = text[offer["offset"] :][: offer["limit"]]
    assert "4 am" in passage
    assert passage.startswith(offer["preview"])

    pick = {field: offer[field] for field in ("ref", "offset", "limit")}
    picked = chat.asks(f"What is the {QUESTION}?", include=[pick])
    assert passage.strip().replace("\n", "\n  ") in picked["block"]
    assert f"[{offer['offset']}-{offer['offset'] + offer['limit']}/{len(text)}]" in picked["block"]
    assert ("# Start" in picked["block"], picked["offers"]) == (False, [])


def test_words_scattered_over_a_long_answer_offer_no_passage(chat):
    make_artifact("Notes", FILLER.join(["# A\n\nnightly\n\n", "backup\n\n", "schedule\n\n"]))
    assert chat.asks(f"What is the {QUESTION}?")["offers"] == []


def test_a_fact_that_the_running_model_has_not_judged_is_only_offered(chat, old):
    with mock.patch.object(meaning, "unjudged", set):
        reply = chat.asks(QUESTION)
    assert (keys(reply), offered(reply)) == ([], {"old": "doubtful"})


def test_a_fact_that_is_judged_private_while_recall_runs_is_not_sent(chat, old):
    def judge_now(_entry_ids):
        only(old).update(private=True)
        return set()

    with mock.patch.object(meaning, "unjudged", judge_now):
        assert keys(chat.asks(QUESTION)) == []


def test_an_outdated_fact_goes_with_all_that_replace_it(chat, old):
    newer, newest = make_fact("Now at 3", "newer", at=days_ago(9)), make_fact("Now at 4", "newest")
    replace(old, newer)
    replace(newer, newest)
    assert keys(chat.asks(QUESTION)) == ["old", "newer", "newest"]


def test_both_are_only_offered_if_the_newer_is_private(chat, old):
    replace(old, make_fact("Now at 3", "new", private=True))
    reply = chat.asks(QUESTION)
    assert (keys(reply), offered(reply)) == ([], {"new": "private", "old": "outdated"})


def test_an_outdated_fact_stays_behind_if_the_newer_is_removed_or_too_long(chat, old):
    replace(old, new := make_fact("Now at 3", "new"))
    assert keys(chat.asks(QUESTION, exclude=[new.ref])) == []
    replace(old, make_fact("长" * DEFAULT_BUDGET, "new"))
    assert keys(chat.asks(QUESTION)) == []


def test_a_replacement_outside_the_named_pool_is_not_drawn_on(chat, old):
    replace(old, make_fact("Now at 3", "new", pool=make_chat("another")))
    reply = chat.asks(f"#shared {QUESTION}")
    assert (keys(reply), offered(reply)) == ([], {"old": "outdated"})


@pytest.mark.parametrize(("private", "sent"), [(False, ["city", "moved"]), (True, ["city"])])
def test_a_universal_fact_brings_the_one_that_seems_to_replace_it(chat, private, sent):
    city = make_fact("Lives in Hangzhou", "city", universal=True, at=days_ago(30))
    replace(city, make_fact("Has moved to Shanghai", "moved", private=private))
    assert keys(chat.asks("hello")) == sent
