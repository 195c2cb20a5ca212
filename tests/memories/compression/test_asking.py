import json

import pytest

from memories.compression.asking import Flaw, Tally, reply_propose
from memories.compression.settling import merge_reject
from memories.errors import Invalid, TooLarge
from memories.models import Merge, Pool
from memories.search import meaning
from memories.services.pools import pool_rename
from tests.memories.compression.helpers import add, members, pool_state, proposed_by_model, task
from tests.support.factories import edit, make_artifact, make_fact, make_project, only
from tests.support.merging_model import MERGED, facts_in, reply_to


@pytest.fixture
def teas(db):
    add("Lives in Hangzhou")
    return add("Has tea daily", "Prefers green tea")


def test_the_task_holds_only_what_may_be_merged_and_sent(db):
    make_fact("喜欢\n绿茶", "tea", pool="chat-1")
    pool_rename("chat-1", "A private title")
    make_fact("universal", universal=True)
    make_fact("pinned", pinned=True)
    make_fact("The API key is sk-" + "a1B2" * 8)
    make_fact("private", private=True)
    make_fact("in a private pool", pool="diary")
    Pool.objects.filter(id="diary").update(private=True)
    make_fact("long " * 300)
    make_artifact()
    (fact,) = facts_in(task())
    assert fact == {"id": fact["id"], "pool": 1, "name": "tea", "text": "喜欢\n绿茶"}
    assert "绿茶" in task()


@pytest.mark.parametrize(
    "dress",
    [
        lambda reply: reply,
        lambda reply: f"好的，结果如下 {{见下}}：\n```json\n{reply}\n```\nAnything else? [1] {{}}",
        lambda reply: f"\ufeffjson\nCopy\n{reply}\n".replace("\n", "\r\n"),
        lambda reply: reply.replace(" ", "\xa0"),
        lambda reply: f"{task()}\n\n{reply}",
        lambda reply: f'The form is {{"merges": [...]}}, so:\n{reply}',
        lambda reply: f"<think>{reply.replace(MERGED, 'A draft')}</think>{reply}",
    ],
    ids=["bare", "chatter", "crlf", "no-break spaces", "whole chat", "draft", "thinking"],
)
def test_a_reply_is_read_as_people_paste_it(teas, dress):
    before = pool_state()
    assert reply_propose(dress(reply_to(task()))) == Tally(proposed=1)
    merge = Merge.objects.get()
    assert (merge.content, merge.method, members(merge)) == (MERGED, "model", set(teas))
    assert pool_state() == before


def test_a_reply_cut_off_anywhere_proposes_nothing(teas):
    reply = reply_to(task())
    for length in range(len(reply)):
        with pytest.raises(Invalid):
            reply_propose(reply[:length])
    assert not Merge.objects.exists()


def test_what_is_no_reply_is_refused(teas):
    for text in (task(), "Sorry, I cannot.", '{"merges": 3}', '{"merges":' + "[" * 100_000):
        with pytest.raises(Invalid):
            reply_propose(text)
    with pytest.raises(TooLarge):
        reply_propose("茶" * 400_000)


def test_flawed_merges_are_counted_and_sound_ones_kept(teas):
    ids = json.loads(reply_to(task()))["merges"][0]["ids"]
    merges = [
        {"ids": [*ids, "aaaaaaaaaa-bbbbbb"], "text": "invented"},
        {"ids": [ids[0], "\0\ud800"], "text": "invented"},
        {"ids": [ids[0], ids[0]], "text": "alone"},
        {"ids": ids, "text": " "},
        {"ids": ids, "text": "\0"},
        {"ids": "ab", "text": "no list"},
        None,
        {"ids": ids, "text": "sound"},
    ]
    tally = reply_propose(json.dumps({"merges": merges}))
    assert tally == Tally(1, {Flaw.INVENTED: 2, Flaw.MALFORMED: 5})
    assert Merge.objects.get().content == "sound"


@pytest.mark.parametrize(
    "change",
    [lambda fact: edit(fact, content="Gave up tea"), lambda fact: only(fact).update(pinned=True)],
)
def test_a_fact_that_changed_between_copy_and_paste_is_left_alone(teas, change):
    reply = reply_to(task())
    change(teas[0])
    assert reply_propose(reply) == Tally(0, {Flaw.CHANGED: 1})


def test_a_fact_that_the_search_model_has_yet_to_judge_is_not_sent(teas, monkeypatch):
    monkeypatch.setattr(meaning, "unjudged", lambda _ids: {teas[0].id})
    assert {fact["text"] for fact in facts_in(task())} == {"Lives in Hangzhou", "Prefers green tea"}


def test_a_model_cannot_join_two_projects_or_name_a_private_fact(db):
    shop, blog = (make_fact("Uses Go", pool=make_project(name)) for name in ("shop", "blog"))
    public, private = make_fact("Has tea"), make_fact("Has green tea", private=True)
    assert proposed_by_model("Go", shop, blog) == Tally(0, {Flaw.CROSSING: 1})
    assert proposed_by_model("Tea", public, private) == Tally(0, {Flaw.CHANGED: 1})
    assert len({fact["pool"] for fact in facts_in(task())}) == 3


def test_a_waiting_or_rejected_merge_is_not_proposed_again(teas):
    reply_propose(reply_to(task()))
    assert reply_propose(reply_to(task())) == Tally(0, {Flaw.KNOWN: 1})
    merge_reject(Merge.objects.get().id)
    assert reply_propose(reply_to(task(), "Other words")) == Tally(0, {Flaw.KNOWN: 1})


@pytest.mark.parametrize(
    ("text", "caution"), [("Has tea at 5", "number"), ("Never has tea at 4", "negation")]
)
def test_a_number_or_negation_that_the_model_altered_is_flagged(db, text, caution):
    add("Has tea at 4", "Takes tea at 4")
    reply_propose(reply_to(task(), text))
    assert Merge.objects.get().cautions == f"{caution} words reworded"
