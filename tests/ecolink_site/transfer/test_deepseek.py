import json
import shutil

import pytest
from django.db import connection

from memories import changes
from memories.errors import Invalid
from memories.models import Entry, Preferences, Suggestion, Version
from memories.services.entries import entry_update
from memories.services.organising import (
    entries_add_privacy,
    entries_move,
    entries_set_reach,
    pools_merge,
)
from memories.services.pools import pool_set_private
from tests.ecolink_site.transfer.helpers import (
    IMPORTS,
    assert_second_run_changes_nothing,
    counts_of,
    members_of,
    notes_on,
    pool_state,
    run_import,
    texts_by_name,
    write,
    zipped,
)
from tests.support.factories import (
    BY_USER,
    erase,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    only,
)
from tests.support.installation import CASES
from tests.support.tags import tag

pytestmark = pytest.mark.django_db

DEEPSEEK = CASES / "deepseek"
EXPECTED = json.loads((DEEPSEEK / "expected.json").read_bytes())
LAYOUTS = {
    "conversations.json": {"conversations.json": (DEEPSEEK / "conversations.json").read_bytes()},
    "export-v3": members_of(DEEPSEEK / "export-v3"),
}


def answer(number, text, day=1, parent=None, status="FINISHED"):
    return {
        "id": number,
        "parent_id": parent,
        "role": "ASSISTANT",
        "status": status,
        "inserted_at": f"2026-03-{day:02d}T12:00:00Z" if day else None,
        "fragments": [{"type": "RESPONSE", "content": text}],
    }


def export_of(folder, **chats):
    write(folder / "chat_session_index.json", [{"id": name} for name in chats])
    for name, messages in chats.items():
        chat = {"id": name, "title": f"About {name}", "messages": messages}
        write(folder / "chat_sessions" / f"{name}.json", chat)
    return folder


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("form", ["as it is", "folder", "zip"])
def test_each_complete_answer_becomes_an_artifact(tmp_path, layout, form):
    members = LAYOUTS[layout] | {"user.json": b"\xff unreadable, if it were read"}
    for name, content in members.items():
        write(tmp_path / "folder" / name, content)
    path = {
        "as it is": DEEPSEEK / layout,
        "folder": tmp_path / "folder",
        "zip": write(tmp_path / "deepseek_data.zip", zipped(members)),
    }[form]

    report = run_import(path, answers=True)

    expected = [[one["text"]] for one in EXPECTED[layout] if one["complete"]]
    assert (report.formats, sorted(texts_by_name().values())) == ({"deepseek"}, sorted(expected))
    assert any("cut off" in note for note in report.notes) == (layout == "conversations.json")
    erase(Entry.objects.first())
    assert_second_run_changes_nothing(path, answers=True)


def test_answers_are_saved_only_on_request_and_under_distinct_names(tmp_path):
    export_of(
        tmp_path, a=[answer(1, "# Plan\nOne"), answer(2, "# Plan\nTwo")], b=[answer(1, "# Plan")]
    )

    assert "(“--answers”): 3" in run_import(tmp_path).notes[0]
    assert not Entry.objects.exists()

    run_import(tmp_path, answers=True)
    assert len(texts_by_name()) == 3


def test_tags_of_the_visible_branch_are_harvested_in_the_order_said(tmp_path):
    later = [answer(1, tag("job", "Teaches maths", "always"), day=9)]
    earlier = [
        answer(1, tag("city", "Lives in Beijing", "always"), day=2),
        answer(2, tag("abandoned", "On another branch"), parent=1),
        answer(3, tag("stopped", "In half an answer"), parent=1, status="INCOMPLETE"),
        answer(4, tag("plant", "Grows mint"), day=3, parent=3),
        answer(5, tag("city", "Lives in Xi'an", "always"), day=4, parent=4),
    ]

    report = run_import(export_of(tmp_path, a=later, b=earlier))

    assert texts_by_name() == {
        "city": ["Lives in Beijing", "Lives in Xi'an"],
        "plant": ["Grows mint"],
        "job": ["Teaches maths"],
    }
    plant = Entry.objects.get(key="plant")
    assert (plant.pool_id, plant.pool.name, plant.pool.kind, plant.timestamp.day) == (
        "b",
        "About b",
        "chat",
        3,
    )
    assert counts_of(report) == {"facts": 3, "earlierVersions": 1, "pools": 1, "chats": 2}
    assert_second_run_changes_nothing(tmp_path)


def test_the_report_counts_memories_rather_than_tags_or_messages(tmp_path):
    def said(*texts):
        return [answer(n, text, n, n - 1 or None) for n, text in enumerate(texts, start=1)]

    both = tag("plant", "Grows mint") + tag("pet", "Has a cat") + tag("tea", "Likes tea")
    first = run_import(export_of(tmp_path, a=said(both, both)))
    again = run_import(tmp_path)
    later = run_import(
        export_of(tmp_path, a=said(both, both, tag("pet", "Has two"), tag("pet", "Has three")))
    )

    assert counts_of(first) == {"facts": 3, "pools": 1, "chats": 1}
    assert counts_of(again) == {"unchanged": 3, "chats": 1}
    assert counts_of(later) == {"updated": 1, "unchanged": 2, "chats": 1}


def test_a_key_that_every_chat_uses_costs_no_more_queries_each(
    tmp_path, django_assert_max_num_queries
):
    def export(name, count):
        chats = {f"{name}{n}": [answer(1, tag("next", f"Step {name} {n}"))] for n in range(count)}
        return export_of(tmp_path / name, **chats)

    with django_assert_max_num_queries(10_000) as few:
        run_import(export("few", 5))
    with django_assert_max_num_queries(10 * len(few)):
        run_import(export("many", 50))


@pytest.mark.django_db(transaction=True)
def test_harvesting_lets_go_of_the_lock_and_a_broken_run_is_finished_by_the_next(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("memories.services.importing.messages._TURN_SECONDS", 0)
    export_of(tmp_path, a=[answer(1, tag("a", "First"))], b=[answer(1, tag("b", "Second"), 2)])

    def interrupt(stage, *_numbers):
        if stage == "Harvesting":
            assert not connection.in_atomic_block
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run_import(tmp_path, progress=interrupt)
    assert texts_by_name() == {"a": ["First"]}

    run_import(tmp_path, dry_run=True)
    assert counts_of(run_import(tmp_path)) == {"facts": 1, "unchanged": 1, "pools": 1, "chats": 2}


def test_a_searched_answer_keeps_its_text_and_its_sources():
    run_import(IMPORTS / "searched-answer", answers=True)

    text = Entry.objects.get().current_version()
    assert text.content == "High water is at six[citation:1]."
    assert text.sources == [{"index": 1, "title": "Tides", "url": "https://example.org/tides"}]


def test_facts_and_answers_are_judged_and_a_private_chats_stay_private(tmp_path):
    make_fact(pool="diary")
    pool_set_private("diary", private=True)
    chats = {
        "a": [answer(1, "# 抑郁症复诊准备\n" + tag("health", "下周去精神科复诊"))],
        "b": [answer(1, "# Sourdough\n" + "Knead. " * 99 + "Good against depression.")],
        "diary": [answer(1, "# Sunday")],
    }

    report = run_import(export_of(tmp_path, **chats), answers=True)

    private = {
        entry.key.split()[0] for entry in Entry.objects.filter(private=True).exclude(key=None)
    }
    assert (private, counts_of(report)["private"]) == ({"health", "抑郁症复诊准备", "Sunday"}, 3)


def test_an_answer_that_was_imported_without_its_sources_gains_them():
    run_import(IMPORTS / "searched-answer", answers=True)
    Version.objects.update(sources=[])

    run_import(IMPORTS / "searched-answer", answers=True)

    assert Version.objects.get().sources[0]["url"] == "https://example.org/tides"


@pytest.mark.parametrize(
    "said",
    [tag("health", "下周去精神科复诊"), tag("plan", "Moving").replace(">", ' private="true">', 1)],
)
def test_an_answer_that_ends_with_a_private_fact_is_private(tmp_path, said):
    run_import(export_of(tmp_path, a=[answer(1, "Knead. " * 99 + said)]), answers=True)

    assert (Entry.objects.count(), Entry.objects.public().count()) == (2, 0)


@pytest.mark.parametrize("answers_first", [True, False])
def test_so_is_one_whose_fact_only_the_search_model_finds_private(tmp_path, answers_first):
    said = [answer(1, "# Bread"), answer(2, "# Walk\n" + tag("note", "The bank keeps calling"))]
    export = export_of(tmp_path, a=said)

    run_import(export, answers=answers_first)
    entries_add_privacy(Entry.objects.facts())
    run_import(export, answers=True)

    assert [entry.preview for entry in Entry.objects.public()] == ["# Bread"]


@pytest.mark.parametrize(
    "hide",
    [
        lambda fact: entry_update(fact.ref, fact.version, BY_USER, private=True),
        lambda fact: entries_set_reach(only(fact), "private", BY_USER, seen=changes.latest()),
        lambda fact: pool_set_private(fact.pool_id, private=True),
        lambda fact: entries_move(only(fact), make_project(private=True)),
    ],
)
def test_so_is_one_whose_fact_or_chat_the_user_hides(tmp_path, hide):
    chats = {"a": [answer(1, "# Shed\n" + tag("spot", "On the tree"))], "b": [answer(1, "# Bread")]}
    run_import(export_of(tmp_path, **chats), answers=True)

    hide(Entry.objects.get(key="spot"))

    assert [entry.preview for entry in Entry.objects.public()] == ["# Bread"]


def test_a_chats_title_is_no_part_of_an_answers_name(tmp_path):
    run_import(export_of(tmp_path, a=[answer(1, "Knead it well")]), answers=True)

    saved = Entry.objects.get()
    assert (saved.key.partition(" 2026")[0], saved.hints) == ("Knead it well", "About a")


@pytest.mark.parametrize("private", [False, True])
def test_a_filed_chats_answers_go_to_its_project(tmp_path, private):
    project = make_project(private=private)
    pools_merge([make_chat("a")], project)

    run_import(export_of(tmp_path, a=[answer(1, "# Plan")]), answers=True)

    assert list(Entry.objects.values_list("pool", "private")) == [(project, private)]


def test_a_private_artifact_does_not_return_as_a_public_answer(tmp_path):
    make_artifact("My own name", "# Plan", private=True)

    run_import(export_of(tmp_path, a=[answer(1, "# Plan")]), answers=True)

    assert not Entry.objects.public().exists()


def test_an_erased_fact_does_not_return_inside_an_answer(tmp_path):
    export = export_of(tmp_path, a=[answer(1, "# Noted\n" + tag("pet", "Keeps bees"))])
    run_import(export)
    erase(Entry.objects.get())

    report = run_import(export, answers=True)

    assert not Entry.objects.exists()
    assert "erased here" in notes_on("Noted", report)[0]


def test_an_erased_artifact_does_not_return_as_an_answer(tmp_path):
    erase(make_artifact("My own name", "# Plan"))

    run_import(export_of(tmp_path, a=[answer(1, "# Plan")]), answers=True)

    assert not Entry.objects.exists()


def test_chatgpts_export_is_not_taken_for_deepseeks():
    with pytest.raises(Invalid, match=r"conversations\.json\. Not a format that Ecolink reads"):
        run_import(IMPORTS / "chatgpt")


def test_a_message_that_live_capture_has_seen_counts_once(tmp_path, api):
    seen = answer(2, tag("plant", "Grows mint")) | {"message_id": 2}
    history = {"chat_session": {"id": "a", "current_message_id": 2}, "chat_messages": [seen]}
    raw = json.dumps({"code": 0, "data": {"biz_code": 0, "biz_data": history}})
    api.post("/api/v1/captures", {"kind": "history", "conversation": "a", "raw": raw})
    before = pool_state()

    run_import(export_of(tmp_path, a=[seen]))
    assert pool_state() == before

    run_import(export_of(tmp_path, a=[seen, answer(3, tag("plant", "Grows basil"), 5, parent=2)]))
    assert texts_by_name() == {"plant": ["Grows mint", "Grows basil"]}


def test_an_export_is_held_to_the_rules_for_a_models_writes(tmp_path):
    make_fact("Lives in Hangzhou", "city")
    Preferences.objects.create(id=1, review_everything=True)
    messages = [
        answer(1, tag("city", "Lives in Beijing", "always")),
        answer(2, tag("api_key", "sk-" + "a1B2" * 8), parent=1),
    ]

    report = run_import(export_of(tmp_path, a=messages))

    assert texts_by_name() == {"city": ["Lives in Hangzhou"]}
    assert Suggestion.objects.get().content == "Lives in Beijing"
    assert counts_of(report)["leftOut"] == 1
    assert "sk-" not in str(report.as_json())


def test_a_missing_or_unknown_chat_is_named(tmp_path):
    export_of(tmp_path, a=[answer(1, tag("plant", "Grows mint"))], gone=[], odd="no list")
    (tmp_path / "chat_sessions" / "gone.json").unlink()

    report = run_import(tmp_path)

    assert counts_of(report) == {"facts": 1, "pools": 1, "chats": 1, "leftOut": 2}
    assert notes_on("“gone”", report)
    assert notes_on("odd.json", report)


def test_a_chat_that_is_cut_short_costs_no_other(tmp_path):
    folder = shutil.copytree(DEEPSEEK / "export-v3", tmp_path / "export")
    write(folder / "chat_sessions" / "z.json", '{"id": "z", "messages": [')

    report = run_import(folder, answers=True)

    assert "cut short" in notes_on("chat_sessions/z.json", report)[0]
    assert Entry.objects.count() == sum(one["complete"] for one in EXPECTED["export-v3"])
