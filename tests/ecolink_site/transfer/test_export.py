import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PureWindowsPath

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from artifacts.services import artifact_save
from ecolink_site.transfer import readers
from ecolink_site.transfer.exporting import json_file
from ecolink_site.transfer.exporting.json_file import export_json
from ecolink_site.transfer.exporting.markdown_files import export_markdown, safe_name
from ecolink_site.transfer.readers.front_matter import split_front_matter
from memories.errors import Conflict, Invalid, Refusal
from memories.harvest.rules import harvest_message
from memories.models import Entry, Pool, Preferences, Source, Suggestion, Version
from memories.services.entries import Provenance, entry_update, fact_write
from memories.services.organising import entries_move, pools_merge
from memories.services.pools import (
    pool_delete,
    pool_ensure,
    pool_make_project,
    pool_rename,
    pool_set_private,
)
from memories.services.suggestions import suggestion_reject
from memories.services.trash import entries_trash
from tests.ecolink_site.transfer.helpers import (
    IMPORTS,
    SAMPLE,
    assert_second_run_changes_nothing,
    counts_of,
    exported_models,
    members_of,
    pool_state,
    run_import,
    texts_by_name,
    write,
    zipped,
)
from tests.support.factories import (
    BY_USER,
    days_ago,
    edit,
    erase,
    make_artifact,
    make_chat,
    make_fact,
    make_project,
    only,
)
from tests.support.tags import tag

pytestmark = pytest.mark.django_db

texts = st.sampled_from(["Tea", " 猫\r\n", "有抑郁症", "---\necolink: 1\n---\n"]) | st.text(
    min_size=1, max_size=20
)
names = st.sampled_from(["a", "A", "城市 b"]) | st.text(max_size=5)
pools = st.sampled_from(["shared", "chat", "项目"])
times = st.datetimes(datetime(1960, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


def on_entry(change):
    def step(draw):
        if entries := list(Entry.objects.live().order_by("id")):
            change(entries[draw(st.integers(0, len(entries) - 1))], draw)

    return step


def save_artifact(draw):
    name = draw(names)
    holder = Entry.objects.live().filter(kind="artifact", key__in=[name.replace("\0", "")]).first()
    artifact_save(
        name,
        draw(texts),
        BY_USER,
        request_id=draw(st.sampled_from(["", "one", "two", "three"])),
        expected_version=holder.version if holder else "",
        sources=draw(
            st.sampled_from([[], [{"index": 1, "title": "潮: \x85", "url": "https://a.example/"}]])
        ),
    )


def harvest(draw):
    by = Provenance(Source.WEB, "chat", draw(times))
    text = tag(draw(st.sampled_from("ab")), draw(st.sampled_from(["Likes tea", "Likes coffee"])))
    text = text.replace(">", ' when="drinks">', 1)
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
    on_entry(lambda entry, draw: edit(entry, content=draw(texts), key=draw(names))),
    on_entry(
        lambda entry, draw: edit(
            entry, policy=draw(st.sampled_from(["manual", "project", "universal"]))
        )
    ),
    on_entry(lambda entry, draw: only(entry).update(pinned=True, last_used_at=draw(times))),
    on_entry(lambda entry, _draw: only(entry).update(archived=True)),
    on_entry(lambda entry, _draw: entries_trash(only(entry))),
    on_entry(lambda entry, _draw: erase(entry)),
    on_entry(lambda entry, draw: edit(entry, private=draw(st.booleans()))),
    lambda draw: pool_set_private(pool_ensure(draw(pools)), private=True),
    lambda draw: pool_make_project(pool_ensure(draw(pools))),
    lambda draw: pool_rename(draw(pools), draw(names)),
    on_entry(lambda entry, draw: entries_move(only(entry), pool_ensure(draw(pools)))),
    lambda draw: pools_merge([pool_ensure("chat")], into=pool_ensure(draw(pools))),
    lambda draw: Preferences.store(
        review_everything=draw(st.booleans()), blocked_words="密码\r\nsalary", dropped=3
    ),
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


@settings(max_examples=25)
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
    monkeypatch.setattr(json_file, "_ENTRIES_PER_BATCH", 3)
    state = exported_and_rolled_back(tmp_path / "pool.json", lambda: run_import(SAMPLE))

    run_import(tmp_path / "pool.json")

    assert pool_state() == state


def test_an_export_is_restored_whatever_its_size(tmp_path, monkeypatch):
    exported_and_rolled_back(tmp_path / "pool.json", make_fact)
    monkeypatch.setattr(readers, "MAX_FILE_BYTES", 10)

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
        (lambda file: file.update(version=3), "newer Ecolink"),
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

    with pytest.raises(Invalid, match=message):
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
    # The most private that this system makes them. Windows leaves that to their folder.
    (tmp_path / "file").touch(mode=0o600)
    (tmp_path / "folder").mkdir(mode=0o700)
    private_modes = {(tmp_path / name).stat().st_mode for name in ("file", "folder")}
    assert (tmp_path / "out").stat().st_mode in private_modes


def test_a_failed_export_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(json_file, "_tombstones", lambda: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        export_json(tmp_path / "pool.json")

    assert not list(tmp_path.iterdir())


def test_markdown_files_hold_the_exact_texts_under_distinct_safe_names(tmp_path):
    for name in ("Plan", "plan", "Plan (2)", "CON", "nul.txt", "../a:b?", "[x] #3", "长" * 200):
        make_artifact(name, f" {name}\r\n")
    make_fact("Likes tea\nand jam", pool="C:\\work")
    make_fact("Archived", "old", archived=True)
    entries_trash(only(make_fact("Trashed")))

    assert export_markdown(tmp_path / "out") == 10

    files = members_of(tmp_path / "out")
    assert {name: split_front_matter(text.decode())[1] for name, text in files.items()} == {
        "Plan.md": " Plan\r\n",
        "plan (2).md": " plan\r\n",
        "Plan (2) (2).md": " Plan (2)\r\n",
        "_x_ _3.md": " [x] #3\r\n",
        "_CON.md": " CON\r\n",
        "_nul.txt.md": " nul.txt\r\n",
        "_a_b_.md": " ../a:b?\r\n",
        "长" * 60 + ".md": f" {'长' * 200}\r\n",
        "facts/C__work/Likes tea and jam.md": "Likes tea\nand jam",
        "facts/shared/old.md": "Archived",
    }


def live_state():
    columns = "uuid kind key content policy private timestamp hints pinned archived importance"
    columns += " pool pool__name pool__kind pool__private"
    live = Entry.objects.live().with_content().order_by("uuid")
    rows = zip(live.values(*columns.split()), live, strict=True)
    return {
        (entry.uuid, column): value
        for row, entry in rows
        for column, value in (row | {"sources": entry.current_version().sources}).items()
    }


@settings(max_examples=25)
@given(st.lists(st.sampled_from(STEPS), min_size=8, max_size=20), st.data())
def test_a_markdown_export_imports_as_what_it_was(tmp_path_factory, steps, data):
    vault = tmp_path_factory.mktemp("markdown") / "vault"
    with transaction.atomic():
        make_fact()
        for step in steps:
            with suppress(Refusal):
                step(data.draw)
        make_fact("Still here", "last")
        Pool.objects.filter(id="shared").update(name="")
        state = live_state()
        export_markdown(vault)
        assert_second_run_changes_nothing(vault)
        transaction.set_rollback(True)

    with transaction.atomic():
        run_import(vault)
        assert live_state() == state
        transaction.set_rollback(True)


def test_front_matter_is_yaml_and_its_classes_are_counted(tmp_path):
    with transaction.atomic():
        fact = make_fact("Uses Go", "no: 1.10", pool=make_project("商店"), policy="project")
        export_markdown(tmp_path / "out")
        transaction.set_rollback(True)
    [text] = members_of(tmp_path / "out").values()

    fields = YAML(typ="safe").load(text.decode().split("---")[1])
    report = run_import(tmp_path / "out")

    expected = {"id": str(fact.uuid), "name": "no: 1.10", "kind": "fact", "pool": "商店"}
    expected |= {"class": "project", "private": False, "date": fact.timestamp}
    assert fields.items() >= expected.items()
    assert counts_of(report) == {"facts": 1, "classified": 1, "pools": 1}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("lead", ["", "\ufeff", "\n"])
def test_front_matter_is_read_as_editors_save_it(tmp_path, line_end, lead):
    text = f"{lead}--- \nkind: fact\nprivate: true\nid: {'0' * 32}\necolink: '1'\n---\n\nText"

    run_import(write(tmp_path / "a.md", text.replace("\n", line_end)))

    assert (texts_by_name(), Entry.objects.get().private) == ({None: [f"{line_end}Text"]}, True)


def test_a_project_typed_into_front_matter_keeps_the_fact_out_of_shared(tmp_path):
    text = f"---\necolink: 1\nid: {'0' * 32}\nkind: fact\npool: shop\n---\nUses Go"

    run_import(write(tmp_path / "a.md", text))

    assert list(Entry.objects.values_list("pool__name", "pool__kind")) == [("shop", "project")]


def test_edits_in_the_vault_become_versions_and_are_judged(tmp_path):
    make_fact("Likes tea", "drink")
    export_markdown(tmp_path / "out")
    [file] = (tmp_path / "out").rglob("*.md")
    original = file.read_bytes().replace(b"---\n", b"---\ntags:\n  - mine\n", 1)

    for text in ("Likes coffee", "有抑郁症"):
        run_import(
            write(file, original.replace(b"\n", b"\r\n").replace(b"Likes tea", text.encode()))
        )
        assert_second_run_changes_nothing(tmp_path / "out")

    assert texts_by_name() == {"drink": ["Likes tea", "Likes coffee", "有抑郁症"]}
    assert Entry.objects.get().private


@pytest.mark.parametrize(
    ("pack", "texts"),
    [(False, ["Redis", "Valkey", "Redis", "Valkey"]), (True, ["Redis", "Valkey", "Dragonfly"])],
)
def test_each_further_edit_in_the_vault_is_followed(tmp_path, pack, texts):
    make_fact("Redis", "cache")
    export_markdown(tmp_path / "out")
    [file] = (tmp_path / "out").rglob("*.md")
    original = file.read_bytes()

    for text in texts[1:]:
        edited = original.replace(b"Redis", text.encode())
        given = write(tmp_path / "a.zip", zipped({"a.md": edited})) if pack else write(file, edited)
        assert counts_of(run_import(given)) == {"updated": 1}
        assert_second_run_changes_nothing(given)

    assert texts_by_name() == {"cache": texts}


@pytest.mark.parametrize("private", [False, True])
@pytest.mark.parametrize("typed", ["博客", "旅行", "shared"])
@pytest.mark.parametrize("key", ["a", "z"])
def test_a_pool_retyped_in_one_file_moves_only_that_fact(tmp_path, key, typed, private):
    shop = make_project("商城", private=private)
    homes = {"a": "商城", "z": "商城", "post": "博客"}
    for name in homes:
        make_fact(name, name, pool=make_project("博客") if name == "post" else shop)
    export_markdown(tmp_path / "out")
    [file] = (tmp_path / "out").rglob(f"{key}.md")
    write(file, file.read_text("utf-8").replace("商城", typed))
    Entry.objects.all().delete()
    Pool.objects.all().delete()

    run_import(tmp_path / "out")

    assert {fact.key: str(fact.pool) for fact in Entry.objects.all()} == homes | {key: typed}
    assert Entry.objects.public().count() == (1 if private else 3)


def test_two_exports_of_a_chat_that_was_renamed_make_no_project(tmp_path):
    make_fact("Speaks Czech", "language", pool=make_chat("chat", "Notes on Marta"))
    export_markdown(tmp_path / "first")
    pool_rename("chat", "Neighbours")
    make_fact("Has a dog", "pet", pool="chat")
    export_markdown(tmp_path / "second")
    Entry.objects.all().delete()
    Pool.objects.all().delete()

    run_import(tmp_path)

    assert set(Entry.objects.values_list("pool", "pool__kind")) == {("chat", "chat")}


def test_a_file_that_has_lost_its_marker_replaces_no_fact(tmp_path):
    text = f"---\necolink: 1\nid: {'0' * 32}\nkind: fact\nname: db\n---\nMySQL"
    for saved in (text, text.replace("ecolink: 1\n", "")):
        run_import(write(tmp_path / "a.md", saved))

    assert texts_by_name()["db"] == ["MySQL"]


def test_a_later_export_keeps_its_earlier_private_texts_private(tmp_path):
    fact = make_fact("It takes a key", "gate")
    export_json(tmp_path / "first.json")
    for text, private in (("The fob is behind the mailbox", True), ("It takes a fob", False)):
        fact = entry_update(fact.ref, fact.version, BY_USER, content=text, private=private)
    export_json(tmp_path / "second.json")
    Entry.objects.all().delete()

    for name in ("first.json", "second.json"):
        run_import(tmp_path / name)

    assert Version.objects.get(number=2).was_private


def test_a_correction_arrives_though_the_text_before_it_is_dated_in_the_future(tmp_path):
    fact = make_fact("上海", "city")
    Version.objects.update(timestamp=days_ago(-365))
    Entry.objects.update(timestamp=days_ago(-365))
    export_json(tmp_path / "first.json")
    entry_update(fact.ref, fact.version, BY_USER, content="深圳")
    export_json(tmp_path / "second.json")
    Entry.objects.all().delete()

    for name in ("first.json", "second.json"):
        run_import(tmp_path / name)

    assert texts_by_name() == {"city": ["上海", "深圳"]}


def test_a_project_that_has_to_take_another_name_is_reported(tmp_path):
    make_project("shop")
    text = f"---\necolink: 1\nid: {'0' * 32}\nkind: fact\npool: shop\n---\nUses Go"

    assert "“shop (2)”" in run_import(write(tmp_path / "a.md", text)).notes[0]


def test_a_password_typed_into_a_universal_fact_s_file_arrives_private(tmp_path):
    head = f"ecolink: 1\nid: {'0' * 32}\nkind: fact\nclass: universal\nprivate: false"

    run_import(write(tmp_path / "a.md", f"---\n{head}\n---\npassword: Zx81kd0q"))

    assert list(Entry.objects.values_list("policy", "private")) == [("universal", True)]


def test_a_file_duplicated_in_the_vault_is_a_memory_of_its_own(tmp_path):
    make_artifact("Plan", "For May", universal=True)
    export_markdown(tmp_path / "out")
    original = (tmp_path / "out" / "Plan.md").read_bytes()
    write(tmp_path / "out" / "Plan 1.md", original.replace(b"For May", b"For June"))

    report = run_import(tmp_path / "out")

    assert texts_by_name() == {"Plan": ["For May"], "Plan 1": ["For June"]}
    assert counts_of(report) == {"artifacts": 1, "unchanged": 1}
    assert_second_run_changes_nothing(tmp_path / "out")


@pytest.mark.parametrize(("chosen", "outcome"), [(None, "now private"), (False, "stays public")])
def test_privacy_set_in_the_vault_holds_unless_the_user_chose_here(tmp_path, chosen, outcome):
    make_fact("Likes tea", "drink", private=chosen)
    export_markdown(tmp_path / "out")
    [file] = (tmp_path / "out").rglob("*.md")
    write(file, file.read_bytes().replace(b"private: false", b"private: true"))

    [note] = run_import(file).notes

    assert outcome in note
    assert Entry.objects.get().private == (chosen is None)


@pytest.mark.parametrize(
    ("line", "message"), [("class: all", "“class”"), ("class: [", "not valid YAML")]
)
def test_damaged_front_matter_is_refused_by_field(tmp_path, line, message):
    file = write(tmp_path / "a.md", f"---\necolink: 1\nid: {'0' * 32}\n{line}\n---\nText")

    with pytest.raises(Invalid, match=message):
        run_import(file)


def test_nothing_erased_returns_from_either_export(tmp_path):
    entries = make_fact("Likes tea", "drink"), make_fact("Nameless"), make_artifact()
    export_markdown(tmp_path / "vault")
    export_json(tmp_path / "earlier.json")
    with transaction.atomic():
        for entry in entries:
            erase(entry)
        assert_second_run_changes_nothing(tmp_path)
        export_json(tmp_path / "later.json")
        transaction.set_rollback(True)
    Entry.objects.all().delete()

    run_import(tmp_path)

    assert not Entry.objects.exists()


def test_a_deleted_project_does_not_return(tmp_path):
    project = make_project("Old employer")
    erased, moved = make_fact("One", pool=project), make_fact("Two", pool=project)
    export_json(tmp_path / "pool.json")
    erase(erased)
    entries_move(only(moved), "shared")
    pool_delete(project)

    assert_second_run_changes_nothing(tmp_path / "pool.json")


def test_an_export_of_the_first_release_gets_pool_kinds_and_privacy():
    run_import(IMPORTS / "export-0.1.0.json")

    kinds = {str(pool): pool.kind for pool in Pool.objects.all()}
    assert kinds == {"shared": "shared", "工作": "project", "shop": "project", "Balcony": "chat"}
    assert not Pool.objects.filter(id="工作").exists()
    assert [entry.key for entry in Entry.objects.filter(private=True)] == ["health"]
    assert (Entry.objects.count(), Entry.objects.get(policy="universal").key) == (6, "style")
    assert_second_run_changes_nothing(IMPORTS / "export-0.1.0.json")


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
