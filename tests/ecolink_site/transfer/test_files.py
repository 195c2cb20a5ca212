"""Archives, limits, and files that are none of the formats."""

import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecolink_site.transfer import files, readers
from ecolink_site.transfer.importing import import_files
from memories.errors import Invalid, Refusal, TooLarge
from tests.ecolink_site.transfer.helpers import (
    IMPORTS,
    SAMPLE,
    counts_of,
    members_of,
    notes_on,
    run_import,
    texts_by_name,
    write,
    zipped,
)

pytestmark = pytest.mark.django_db

WINDOWS, UNIX = 0, 3


def zipped_without_encoding(name, encoding, system):
    written = name.encode(encoding)
    member = zipfile.ZipInfo("Q" * len(written) + ".md")
    member.create_system = system
    return zipped({member: "Text"}).replace(b"Q" * len(written) + b".", written + b".")


@pytest.mark.parametrize("prefix", ["", ".dsh-memory/", "备份\\"])
def test_a_zipped_folder_reads_like_the_folder(tmp_path, prefix):
    members = members_of(SAMPLE, prefix) | {"__MACOSX/._memory.json": b"\0", ".DS_Store": b"\0"}

    report = run_import(write(tmp_path / "no suffix", zipped(members)))

    assert counts_of(report)["facts"] == 26


@pytest.mark.parametrize(
    ("name", "encoding", "system"),
    [
        ("读书笔记", "gbk", WINDOWS),
        ("模式", "gbk", WINDOWS),  # also valid as UTF-8
        ("昞", "gbk", WINDOWS),  # ends in the byte of a backslash
        ("笔记", "utf-8", UNIX),  # also valid as GBK
    ],
)
def test_chinese_names_are_read_as_each_system_zips_them(tmp_path, name, encoding, system):
    run_import(write(tmp_path / "notes.zip", zipped_without_encoding(name, encoding, system)))

    assert texts_by_name() == {name: ["Text"]}


@pytest.mark.parametrize(
    ("name", "encoding", "system"),
    [("讀書筆記", "big5", WINDOWS), ("café", "cp850", WINDOWS), ("读书", "gbk", UNIX)],
)
def test_names_in_another_encoding_get_a_note_and_lose_no_text(tmp_path, name, encoding, system):
    archive = zipped_without_encoding(name, encoding, system)

    [note] = run_import(write(tmp_path / "notes.zip", archive)).notes

    assert "notes.zip does not say how its file names are encoded" in note
    assert list(texts_by_name().values()) == [["Text"]]


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_every_file_is_imported_or_named_with_the_cause(tmp_path, form):
    members = members_of(IMPORTS / "notes-beside-export") | members_of(IMPORTS / "mixed-encodings")
    causes = {
        "archive.json": ({"archived": True}, "archive.json", "Not a format"),
        "theme.json": ({"red": {"value": "#f00"}}, "theme.json", "Not a format"),
        "memory.json": ("{", "memory.json", "cut short"),
        "user.json": ("{", "user.json", "never opened"),
        ".claude/memory/a.md": ("Note", ".claude", "Hidden"),
        "app/node_modules/a/README.md": ("Package", "app/node_modules", "Installed packages"),
        "env/share/README.md": ("Package", "env", "Installed packages"),
        "env/pyvenv.cfg": ("", "env", "Installed packages"),
    }
    for name, content in (members | {name: one[0] for name, one in causes.items()}).items():
        write(tmp_path / "notes" / name, content)
    archive = write(tmp_path / "all.zip", zipped(members_of(tmp_path / "notes", "notes/")))

    report = run_import(archive if form == "zip" else tmp_path / "notes", answers=True)

    assert sorted(texts_by_name().values()) == [
        ["# Good\n"],
        ["# Kites\n"],
        ["# Tides\n"],
        ["Hello."],
    ]
    expected = [one[1:] for one in causes.values()] + [
        ("old.md", "UTF-8"),
        ("powershell.md", "UTF-8"),
    ]
    for name, cause in expected:
        assert any(cause in note for note in notes_on(name, report)), name


@pytest.mark.parametrize("form", ["folder", "zip"])
def test_only_a_vendor_folder_is_told_by_its_list_of_modules(tmp_path, form):
    members = {"term/modules.txt": "Algebra", "vendor/modules.txt": "# a", "vendor/a/b.md": "B"}
    for name, content in members.items():
        write(tmp_path / "notes" / name, content)
    archive = write(tmp_path / "all.zip", zipped(members))

    [note] = run_import(archive if form == "zip" else tmp_path / "notes").notes

    assert texts_by_name() == {"term/modules": ["Algebra"]}
    assert "vendor. Installed packages" in note


def test_a_file_that_is_reached_twice_is_imported_once(tmp_path):
    write(tmp_path / "trip" / "a.md", "A")
    write(tmp_path / "trip.zip", zipped({"trip/a.md": "A"}))

    report = import_files(files.files_at(tmp_path) + files.files_at(tmp_path / "trip"))

    assert texts_by_name() == {"trip/a": ["A"]}
    assert notes_on("Not imported: trip.zip/a.md, a.md.", report)


def test_a_crowd_of_attachments_is_named_together(tmp_path):
    members = {f"images/{number}.png": "" for number in range(51)} | {"a.md": "A", "b.pdf": ""}

    [note] = run_import(write(tmp_path / "notes.zip", zipped(members))).notes

    assert note.startswith("Not imported: notes.zip/b.pdf, notes.zip/images/*.png (51).")


def test_an_archive_in_a_folder_is_read_and_one_in_an_archive_named(tmp_path):
    write(tmp_path / "outer.zip", zipped({"a.md": "A", "inner.zip": zipped({"b.md": "B"})}))

    [note] = run_import(tmp_path).notes

    assert (texts_by_name(), "outer.zip/inner.zip" in note) == ({"a": ["A"]}, True)


def test_a_members_name_is_only_ever_a_name(tmp_path):
    members = {"../../up.md": "Up", "/root.md": "Root", "plain.md": "Plain"}
    archive = write(tmp_path / "deep" / "er" / "notes.zip", zipped(members))

    run_import(archive)

    assert sorted(texts_by_name().values()) == [["Plain"], ["Root"], ["Up"]]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILE_BYTES", 999), ("MAX_TOTAL_BYTES", 1003)])
def test_a_file_past_a_limit_is_named_and_costs_no_other(tmp_path, monkeypatch, limit, value):
    archive = write(tmp_path / "notes.zip", zipped({"a.txt": "Tiny", "b.txt": "b" * 1000}))
    monkeypatch.setattr(readers, limit, value)

    [note] = run_import(archive).notes

    assert (list(texts_by_name()), "b.txt" in note, "limit" in note) == (["a"], True, True)
    monkeypatch.setattr(readers, limit, value + 1)
    assert counts_of(run_import(archive)) == {"artifacts": 1, "unchanged": 1}


def test_too_many_files_are_refused_at_once(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    for name in "abc":
        write(tmp_path / f"{name}.md", name)

    with pytest.raises(TooLarge):
        run_import(tmp_path)


def test_a_small_archive_that_unpacks_to_a_huge_file_is_refused(tmp_path):
    bomb = zipped({"conversations.json": b" " * (files.ANY_ARCHIVE_BYTES + 1)})

    with pytest.raises(Invalid, match="100 times its size"):
        run_import(write(tmp_path / "deepseek_data.zip", bomb))


def test_an_archive_that_understates_a_size_is_refused(tmp_path):
    honest = zipped({"note.md": "x" * 1_000_000})
    lying = honest.replace(struct.pack("<I", 1_000_000), struct.pack("<I", 10))

    with pytest.raises(Invalid, match="archive is damaged"):
        run_import(write(tmp_path / "notes.zip", lying))


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"note.md": "Text"})[:-10],
        zipped({"note.md": "Text"}, zipfile.ZIP_STORED).replace(b"Text", b"Test"),
        zipped({"note.md": "Text"}, zipfile.ZIP_BZIP2),
    ],
    ids=["cut short", "corrupt", "bzip2"],
)
def test_an_archive_that_cannot_be_read_is_named(tmp_path, archive):
    with pytest.raises(Invalid, match=r"notes\.zip.*Unpack it"):
        run_import(write(tmp_path / "notes.zip", archive))


@pytest.mark.parametrize(
    "text",
    ["[" * 200_000, "[" * 1200 + '"\\u0000"' + "]" * 1200, "[" + "9" * 5000 + "]"],
    ids=["deep", "deep with NUL", "endless number"],
)
def test_extreme_json_is_refused_cleanly(tmp_path, text):
    with pytest.raises(Invalid, match="nested too deeply"):
        run_import(write(tmp_path / "data.json", text))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", {"name": "x"}),
        ("log.jsonl", "{}\n{}"),
        ("photo.png", b"\x89PNG"),
        ("a.zip", zipped({})),
    ],
)
def test_an_unknown_format_gets_the_list_of_known_ones(tmp_path, name, content):
    with pytest.raises(Invalid, match="Not a format that Ecolink reads"):
        run_import(write(tmp_path / name, content))


def test_a_file_that_grows_during_the_import_is_not_cut(tmp_path):
    listed = files.files_at(write(tmp_path / "note.md", "Short"))
    write(tmp_path / "note.md", "Now much longer")

    with pytest.raises(Invalid, match="changed while"):
        import_files(listed)


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"absent\. There is no file or folder"):
        run_import(tmp_path / "absent")


FIELDS = ["id", "key", "content", "value", "timestamp", "kind", "versions", "requestId"]
FIELDS += ["session_id", "importance", "identity", "memories", "last_accessed", "injectionPolicy"]
FIELDS += ["type", "name", "createdAt", "updatedAt", "tags", "scope", "observations"]
scalars = st.none() | st.booleans() | st.integers() | st.floats()
scalars |= st.text(st.characters(), max_size=5) | st.sampled_from(["artifact", "shared", "\ud800"])
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=6,
)
items = st.lists(
    st.fixed_dictionaries({}, optional=dict.fromkeys(FIELDS, values)).map(
        lambda item: {"content": "Text"} | item
    ),
    max_size=3,
)


@given(st.sampled_from(["shared_pool", "staged", "archived", "suggestions", None]), items)
def test_any_value_in_any_field_is_imported_or_refused(tmp_path, field, items):
    try:
        report = run_import(
            write(tmp_path / "a.json", {field: items} if field else items), dry_run=True
        )
    except Refusal:
        return
    # Each item is accounted for: as an entry or a suggestion, as a version, or in a note.
    assert sum(report.counts.values()) + len(report.notes) >= len(items)
