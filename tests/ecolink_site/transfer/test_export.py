import json
import stat
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PureWindowsPath

import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from artifacts.services import artifact_save
from ecolink_site.transfer import files
from ecolink_site.transfer.exporting import snapshot
from ecolink_site.transfer.exporting.markdown_files import safe_name
from ecolink_site.transfer.exporting.saving import export_json, export_markdown
from ecolink_site.transfer.files import Unreadable
from memories.errors import Conflict, Invalid, Refusal
from memories.models import Entry, Preferences, Source, Suggestion
from memories.services.entries import Provenance, entry_update, fact_write
from memories.services.harvest import harvest_message
from memories.services.organising import entries_move, pools_merge
from memories.services.pools import pool_ensure, pool_rename
from memories.services.suggestions import suggestion_reject
from memories.services.trash import entries_trash
from tests.ecolink_site.transfer.helpers import (
    SAMPLE,
    assert_second_run_changes_nothing,
    exported_models,
    members_of,
    pool_state,
    run_import,
    texts_by_name,
    write,
)
from tests.support.factories import BY_USER, erase, make_artifact, make_fact, only
from tests.support.tags import tag

pytestmark = pytest.mark.django_db

texts = st.sampled_from(["Tea", " 猫\r\n"]) | st.text(min_size=1, max_size=20)
names = st.sampled_from(["a", "A", "城市 b"]) | st.text(max_size=5)
pools = st.sampled_from(["shared", "chat", "项目"])
times = st.datetimes(datetime(1960, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


def on_entry(change):
    def step(draw):
        if entries := list(Entry.objects.live().order_by("id")):
            change(entries[draw(st.integers(0, len(entries) - 1))], draw)

    return step


def update(entry, **changes):
    entry_update(entry.ref, entry.version, BY_USER, **changes)


def save_artifact(draw):
    name = draw(names)
    holder = Entry.objects.live().filter(kind="artifact", key__in=[name.replace("\0", "")]).first()
    artifact_save(
        name,
        draw(texts),
        BY_USER,
        request_id=draw(st.sampled_from(["", "one", "two", "three"])),
        expected_version=holder.version if holder else "",
    )


def harvest(draw):
    by = Provenance(Source.WEB, "chat", draw(times))
    text = tag(draw(st.sampled_from("ab")), draw(st.sampled_from(["Likes tea", "Likes coffee"])))
    harvest_message(text, message_id=str(draw(st.integers())), pool_id=draw(pools), by=by)


def reject(_draw):
    if waiting := Suggestion.objects.filter(status="waiting").order_by("id").first():
        suggestion_reject(waiting.uuid)


STEPS = [
    lambda draw: fact_write(
        draw(texts),
        Provenance(Source.DSH, "会话", draw(times)),
        key=draw(names),
        pool_id=draw(pools),
    ),
    save_artifact,
    harvest,
    reject,
    on_entry(lambda entry, draw: update(entry, content=draw(texts), key=draw(names))),
    on_entry(
        lambda entry, draw: update(entry, policy=draw(st.sampled_from(["manual", "universal"])))
    ),
    on_entry(lambda entry, draw: only(entry).update(pinned=True, last_used_at=draw(times))),
    on_entry(lambda entry, _draw: only(entry).update(archived=True)),
    on_entry(lambda entry, _draw: entries_trash(only(entry))),
    on_entry(lambda entry, _draw: erase(entry)),
    lambda draw: pool_rename(draw(pools), draw(names)),
    on_entry(lambda entry, draw: entries_move(only(entry), pool_ensure(draw(pools)))),
    lambda draw: pools_merge([pool_ensure("chat")], into=pool_ensure(draw(pools))),
    lambda draw: Preferences(1, draw(st.booleans()), "密码\r\nsalary", 3).save(),
]


def exported_and_rolled_back(path, build):
    """Return the state of the pool that `build` makes, leaving its export and an empty pool."""
    path.unlink(missing_ok=True)
    with transaction.atomic():
        build()
        state = pool_state()
        export_json(path)
        transaction.set_rollback(True)
    return state


@given(st.lists(st.sampled_from(STEPS), min_size=8, max_size=30), st.data())
def test_an_export_restores_an_equal_pool(tmp_path, steps, data):
    def build():
        for step in steps:
            with suppress(Refusal):
                step(data.draw)

    state = exported_and_rolled_back(tmp_path / "pool.json", build)

    with transaction.atomic():
        report = run_import(tmp_path / "pool.json")
        assert (pool_state(), report.notes) == (state, [])
        assert_second_run_changes_nothing(tmp_path / "pool.json")
        transaction.set_rollback(True)


def test_a_restored_pool_still_keeps_erased_things_out(tmp_path):
    by = Provenance(Source.WEB, "chat", datetime(2026, 1, 1, tzinfo=UTC))

    def build():
        run_import(SAMPLE)
        harvest_message(tag("drink", "Likes tea"), message_id="chat:2", pool_id="chat", by=by)
        erase(Entry.objects.get(key="editor"))
        Preferences(1, blocked_words="salary").save()
        assert all(model.objects.exists() for model in exported_models())

    state = exported_and_rolled_back(tmp_path / "pool.json", build)
    run_import(tmp_path / "pool.json")

    assert pool_state() == state
    assert_second_run_changes_nothing(SAMPLE)
    assert not harvest_message(tag("new", "Likes jam"), message_id="chat:2", pool_id="chat", by=by)


def test_entries_keep_their_own_texts_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "_ENTRIES_PER_BATCH", 3)
    state = exported_and_rolled_back(tmp_path / "pool.json", lambda: run_import(SAMPLE))

    run_import(tmp_path / "pool.json")

    assert pool_state() == state


def test_an_export_is_restored_whatever_its_size(tmp_path, monkeypatch):
    exported_and_rolled_back(tmp_path / "pool.json", make_fact)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)

    run_import(tmp_path / "pool.json")

    assert Entry.objects.exists()


def test_a_pool_keeps_its_own_settings(tmp_path):
    exported_and_rolled_back(tmp_path / "pool.json", Preferences(1, blocked_words="theirs").save)
    Preferences(1, blocked_words="mine").save()

    [note] = run_import(tmp_path / "pool.json").notes

    assert "settings of its own" in note
    assert Preferences.load().blocked_words == "mine"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.update(version=2), "newer Ecolink"),
        (lambda file: file.pop("entries"), "“entries”"),
        (lambda file: file["entries"][0].update(policy="all"), "entries/0/policy"),
        (lambda file: file["entries"][0].update(pined=True), "entries/0/pined"),
        (lambda file: file["entries"][0].update(versions=[]), "entries/0/versions"),
        (lambda file: file["entries"].append(file["entries"][0]), "entries/1/id"),
    ],
)
def test_a_damaged_export_is_refused_by_field(tmp_path, damage, message):
    exported_and_rolled_back(tmp_path / "pool.json", make_fact)
    document = json.loads((tmp_path / "pool.json").read_bytes())
    damage(document)

    with pytest.raises(Unreadable, match=message):
        run_import(write(tmp_path / "pool.json", document))


@pytest.mark.parametrize("export", [export_json, export_markdown])
def test_an_export_is_private_and_overwrites_nothing(tmp_path, export):
    make_fact()
    export(tmp_path / "out")
    written = members_of(tmp_path)
    make_fact("Later")

    with pytest.raises(Conflict, match="already exists"):
        export(tmp_path / "out")
    with pytest.raises(Invalid, match="no folder"):
        export(tmp_path / "absent" / "out")

    assert members_of(tmp_path) == written
    assert not (tmp_path / "out").stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_failed_export_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "tombstones", lambda: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        export_json(tmp_path / "pool.json")

    assert not list(tmp_path.iterdir())


def test_markdown_files_hold_the_exact_texts_under_distinct_safe_names(tmp_path):
    for name in ("Plan", "plan", "Plan (2)", "CON", "nul.txt", "../a:b?", "长" * 200):
        make_artifact(name, f" {name}\r\n")
    make_fact("Likes tea\nand jam", pool="C:\\work")
    make_fact("Archived", "old", archived=True)
    entries_trash(only(make_fact("Trashed")))

    assert export_markdown(tmp_path / "out") == 9

    assert {name: text.decode() for name, text in members_of(tmp_path / "out").items()} == {
        "Plan.md": " Plan\r\n",
        "plan (2).md": " plan\r\n",
        "Plan (2) (2).md": " Plan (2)\r\n",
        "_CON.md": " CON\r\n",
        "_nul.txt.md": " nul.txt\r\n",
        "_a_b_.md": " ../a:b?\r\n",
        "长" * 60 + ".md": f" {'长' * 200}\r\n",
        "facts/C__work/Likes tea and jam.md": "Likes tea\nand jam",
        "facts/shared/old.md": "Archived",
    }


def test_artifacts_come_back_from_markdown_under_their_names(tmp_path):
    with transaction.atomic():
        make_artifact("图书角 方案 v1.2", "# 方案\r\n")
        export_markdown(tmp_path / "out")
        transaction.set_rollback(True)

    run_import(tmp_path / "out")

    assert texts_by_name() == {"图书角 方案 v1.2": ["# 方案\r\n"]}


@given(
    st.lists(st.text() | st.sampled_from(["con", "LPT1", "com²", ".", " ", "🐈" * 80])).map("".join)
)
def test_any_name_becomes_one_that_windows_accepts(wanted):
    name = safe_name(wanted, 70)

    assert PureWindowsPath(name).parts == (name,)
    assert name.partition(".")[0].strip().upper() not in {"", "CON", "LPT1", "COM²"}
    assert not set(name) & set('<>:"|?*\0\n\t')
    assert name == name.strip(". ")
    assert len(f"{name} (99999).md".encode()) <= 255
