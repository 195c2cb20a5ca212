import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsh_bridge.workspaces import workspace_at
from memories.models import Entry
from memories.services.pools import pool_set_private
from memories.services.trash import entries_erase, entries_restore, entries_trash
from tests.support.factories import make_artifact, make_chat, make_fact, make_project, only, text_of


@pytest.fixture
def run(api):
    def run(line, conversation="chat", **extra):
        name, _space, words = line.removeprefix("/").partition(" ")
        body = {"conversation": conversation, "name": name, "input": f" {words}", **extra}
        return api.post("/api/v1/bridge/command", body).json()

    return run


def last_line(outcome):
    return outcome["text"].splitlines()[-1]


def diff(run, conversation="chat"):
    rows = json.loads(run("/ecolink-diff {}", conversation)["text"])["items"]
    return [(row["change"], row["ref"]) for row in rows]


def test_a_list_ends_with_the_command_for_its_next_page(run):
    refs = {make_fact(f"green tea {number}").ref for number in range(12)}
    first = run("/ecolink-list green \n tea")
    second = run(last_line(first))
    assert all((ref in first["text"]) != (ref in second["text"]) for ref in refs)
    assert not last_line(second).startswith("/")

    make_fact("green tea, once more")
    assert run(last_line(first))["kind"] == "error"


def test_a_long_text_is_read_by_following_the_commands_that_its_pages_end_with(run):
    parts = ["甲" * 2000, "乙" * 2000, "丙"]
    make_artifact("图书角  方案", "".join(parts))
    line = "/ecolink-read 图书角  方案"
    for part in parts:
        outcome = run(line)
        assert part in outcome["text"].splitlines()
        line = last_line(outcome)
    assert line == "丙"


@pytest.mark.parametrize("name", ["{draft}", "git log --offset 5"])
def test_a_name_that_looks_like_json_or_options_is_still_found(run, name):
    make_fact("Found", name)
    assert last_line(run(f"/ecolink-read {name}")) == "Found"


def test_a_shared_name_gives_the_candidates_and_no_body(run):
    facts = [make_fact("x" * 80 + "tail", "city", pool=pool) for pool in ("one", "two")]
    text = run("/ecolink-read city")["text"]
    assert all(fact.ref in text for fact in facts)
    assert "tail" not in text
    assert json.loads(run('/ecolink-read {"key": "city"}')["text"])["kind"] == "ambiguous"


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        ('{"key": "nothing"}', "missing"),
        ("{broken", "error"),
        ('{"ref": "a", "limit": 0}', "error"),
    ],
)
def test_json_input_gets_json_when_it_fails_too(run, words, kind):
    outcome = run(f"/ecolink-read {words}")
    assert (outcome["kind"], json.loads(outcome["text"])["kind"]) == ("error", kind)


@pytest.mark.parametrize("name", ["read", "push", "save"])
def test_a_command_without_its_input_shows_how_to_use_it(run, name):
    outcome = run(f"/ecolink-{name}")
    assert outcome["kind"] == "error"
    assert f"/ecolink-{name} " in outcome["text"]


def test_with_no_project_push_stores_each_line_once_as_a_manual_shared_fact(run):
    run("/ecolink-push 早起\r\n\r\n  {braces} stay \n早起")
    assert {(text_of(fact), fact.pool_id, fact.policy) for fact in Entry.objects.all()} == {
        ("早起", "shared", "manual"),
        ("{braces} stay", "shared", "manual"),
    }
    assert "1 was there already" in run("/ecolink-push 早起")["text"]


def test_push_stores_all_of_its_lines_or_none(run):
    assert run("/ecolink-push Fine\n" + "x" * 1_500_001)["kind"] == "error"
    assert not Entry.objects.exists()


def test_saving_under_a_name_in_use_asks_first_and_keeps_the_old_text(run):
    entry = make_artifact("周 报", "Old")
    asked = run("/ecolink-save 周 报", answer="New")
    assert (asked["kind"], text_of(entry)) == ("error", "Old")

    assert run(last_line(asked), answer="New")["kind"] == "success"
    assert list(entry.versions.order_by("number").values_list("content", flat=True)) == [
        "Old",
        "New",
    ]
    assert run(last_line(asked), answer="Newer")["kind"] == "error"


def test_a_read_only_service_reads_and_diffs_but_refuses_to_write(run, read_only):
    run("/ecolink-diff")
    entry = make_fact()
    read_only()
    assert diff(run) == [("added", entry.ref)]
    assert run("/ecolink-push New")["kind"] == run("/ecolink-save A", answer="B")["kind"] == "error"
    assert Entry.objects.count() == 1


def test_diff_starts_when_a_conversation_is_first_seen_and_tells_changes_apart(run):
    changed, trashed, erased = (make_fact("Text", key) for key in ("changed", "trashed", "erased"))
    assert diff(run) == []
    added = make_fact("New")
    make_fact("Other text", "changed")
    entries_trash(only(trashed))
    entries_trash(only(erased))
    entries_erase(only(erased))

    text = run("/ecolink-diff")["text"]
    marks = ["summaries", "Added (1)", added.ref, "Changed (1)", changed.ref, "Deleted (2)"]
    positions = [text.index(mark) for mark in [*marks, trashed.ref, erased.ref]]
    assert positions == sorted(positions)
    assert diff(run) == diff(run, "first seen now") == []


def test_each_conversation_has_its_own_progress(run):
    diff(run, "one"), diff(run, "two")
    entry = make_fact()
    assert diff(run, "one") == diff(run, "two") == [("added", entry.ref)]


def test_an_edit_past_the_summary_is_shown_where_it_is(run):
    make_fact("x" * 500 + " before", "long")
    diff(run)
    make_fact("x" * 500 + " after", "long")
    assert "x after" in run("/ecolink-diff")["text"]


def test_a_restored_entry_is_added_again(run):
    entry = make_fact()
    entries_trash(only(entry))
    diff(run)
    entries_restore(only(entry))
    assert diff(run) == [("added", entry.ref)]


@given(st.lists(st.integers(0, 49), max_size=70))
def test_diff_shows_every_written_entry_once_however_its_pages_fall(run, keys):
    conversation = f"{keys} {Entry.objects.count()}"
    entries_trash(Entry.objects.all())
    diff(run, conversation)
    refs = [make_fact(f"Text {number}", f"key {key}").ref for number, key in enumerate(keys)]

    shown = []
    while page := diff(run, conversation):
        assert len(page) <= 20
        shown += page
    assert shown == [("added", ref) for ref in dict.fromkeys(refs)]


def test_text_for_people_follows_the_language_that_the_plugin_sends(api):
    body = {"conversation": "chat", "name": "ecolink-diff"}
    reply = api.post("/api/v1/bridge/command", body, HTTP_ACCEPT_LANGUAGE="zh-Hans")
    assert "记忆" in reply.json()["text"]


def test_push_and_save_write_to_the_project_that_the_conversation_remembers(run):
    assert "“商店”" in run("/ecolink-push Uses Redis", workspace="/work/商店")["text"]
    run("/ecolink-save Plan", answer="Step one")
    assert [entry.pool.name for entry in Entry.objects.all()] == ["商店", "商店"]


def test_a_pushed_password_is_kept_private_and_the_user_is_told(run):
    assert "1 is private" in run("/ecolink-push mysql -uroot -pHunter2x9")["text"]
    assert "Hunter2x9" not in run("/ecolink-list mysql")["text"]


def test_saving_in_a_private_project_prints_none_of_the_text(run):
    run("/ecolink-diff", workspace="/work/SECRET")
    pool_set_private(workspace_at("/work/SECRET").pool_id, private=True)
    saved = run("/ecolink-save Plan", answer="SECRET text")
    assert (saved["kind"], "SECRET" in saved["text"]) == ("success", False)


def test_output_covers_every_project_but_nothing_private_and_no_chats_title(run):
    run("/ecolink-diff", workspace="/work/shop")
    make_fact("Green tea", "drink", pool=make_chat("web", "SECRET title"))
    make_fact("Black tea", "drink", pool=make_project("blog"))
    make_fact("SECRET tea", "drink", private=True)
    make_fact("SECRET tea", "drink", pool=make_project("SECRET pool", private=True))
    entries_trash(only(make_fact("SECRET and trashed", private=True)))
    for line in ("list", "list tea", "list {}", "read drink", 'read {"key": "drink"}', "diff"):
        text = run(f"/ecolink-{line}")["text"]
        assert ("SECRET" in text, "Green tea" in text, "Black tea" in text) == (False, True, True)
    assert diff(run) == []


def test_a_filtered_list_keeps_its_filters_on_the_next_page(run):
    project = make_project("my shop")
    make_fact("Elsewhere")
    for number in range(11):
        make_fact(f"Fact {number}", pool=project)
    second = run(last_line(run('/ecolink-list --pool "my shop" --since 2020-01-01')))
    assert second["text"].startswith("11-11 of 11")
    assert "my shop" in run("/ecolink-list --pool my shpo")["text"]


def test_read_takes_a_quoted_name_and_a_query_of_several_words(run):
    make_artifact("旅行 计划", "别的事。\n\n" * 1000 + "## 住宿\n\nThe hotel is by the lake.")
    assert (
        last_line(run("/ecolink-read “旅行 计划” --query hotel lake"))
        == "The hotel is by the lake."
    )


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ('"My plan"', "My plan"),
        ("「方案 一」", "方案 一"),
        ('"A" or "B"', '"A" or "B"'),
        ('"', '"'),
    ],
)
def test_quotes_around_a_name_are_not_part_of_it(run, typed, name):
    run(f"/ecolink-save {typed}", answer="Text")
    assert Entry.objects.get().key == name


def test_after_an_unfinished_answer_the_one_before_is_saved_only_on_request(run):
    stopped = {"answer": "The earlier answer", "answerIsLast": False}
    entry = make_artifact("Plan", "Old")
    refused = run("/ecolink-save Plan", **stopped)
    assert (refused["kind"], text_of(entry)) == ("error", "Old")
    assert "The earlier answer" in refused["text"]
    run(last_line(run(last_line(refused), **stopped)), **stopped)
    assert text_of(entry) == "The earlier answer"
