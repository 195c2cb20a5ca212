"""Archives, limits, and files that are none of the formats."""

import struct
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecolink_site.transfer import files
from ecolink_site.transfer.files import Unreadable
from ecolink_site.transfer.importing import import_files
from memories.errors import Invalid, Refusal, TooLarge
from memories.models import Entry
from tests.ecolink_site.transfer.helpers import (
    SAMPLE,
    counts_of,
    members_of,
    run_import,
    texts_by_name,
    write,
    zipped,
)

pytestmark = pytest.mark.django_db

WINDOWS, UNIX = 0, 3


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
        ("读书笔记", "gbk", UNIX),
        ("笔记", "utf-8", UNIX),  # also valid as GBK
        ("书", "utf-8", WINDOWS),
    ],
)
def test_chinese_names_are_read_as_each_system_zips_them(tmp_path, name, encoding, system):
    written = name.encode(encoding)
    member = zipfile.ZipInfo("Q" * len(written) + ".md")
    member.create_system = system
    archive = zipped({member: "Text"}).replace(b"Q" * len(written) + b".", written + b".")

    run_import(write(tmp_path / "notes.zip", archive))

    assert texts_by_name() == {name: ["Text"]}


def test_a_members_name_is_only_ever_a_name(tmp_path):
    members = {"../../up.md": "Up", "/root.md": "Root", "plain.md": "Plain"}
    archive = write(tmp_path / "deep" / "er" / "notes.zip", zipped(members))

    run_import(archive)

    assert sorted(texts_by_name().values()) == [["Plain"], ["Root"], ["Up"]]
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILE_BYTES", 999), ("MAX_TOTAL_BYTES", 2999), ("MAX_FILES", 2)]
)
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    archive = write(tmp_path / "notes.zip", zipped({f"{n}.md": str(n) * 1000 for n in range(3)}))
    monkeypatch.setattr(files, limit, value)

    with pytest.raises(TooLarge):
        run_import(archive)

    assert not Entry.objects.exists()
    monkeypatch.setattr(files, limit, value + 1)
    assert counts_of(run_import(archive)) == {"artifacts": 3}


def test_a_small_archive_that_unpacks_to_a_huge_file_is_refused(tmp_path):
    bomb = zipped({"conversations.json": b" " * (files.ANY_ARCHIVE_BYTES + 1)})

    with pytest.raises(TooLarge, match="100 times its size"):
        run_import(write(tmp_path / "deepseek_data.zip", bomb))


def test_an_archive_that_understates_a_size_is_refused(tmp_path):
    honest = zipped({"note.md": "x" * 1_000_000})
    lying = honest.replace(struct.pack("<I", 1_000_000), struct.pack("<I", 10))

    with pytest.raises(Unreadable, match="archive is damaged"):
        run_import(write(tmp_path / "notes.zip", lying))


@pytest.mark.parametrize(
    "archive",
    [
        zipped({"note.md": "Text"})[:-10],
        zipped({"note.md": "Text"}, zipfile.ZIP_STORED).replace(b"Text", b"Test"),
        zipped({"note.md": "Text"}, zipfile.ZIP_BZIP2),
        zipped({"note.md": "Text"}).replace(b"note", b"\xff" * 4),
    ],
    ids=["cut short", "corrupt", "bzip2", "names in no known encoding"],
)
def test_an_archive_that_cannot_be_read_is_named(tmp_path, archive):
    with pytest.raises(Unreadable, match=r"notes\.zip.*Unpack it"):
        run_import(write(tmp_path / "notes.zip", archive))


@pytest.mark.parametrize(
    "text",
    ["[" * 200_000, "[" * 900 + '"\\u0000"' + "]" * 900, "[" + "9" * 5000 + "]"],
    ids=["deep", "deep with NUL", "endless number"],
)
def test_extreme_json_is_refused_cleanly(tmp_path, text):
    with pytest.raises(Unreadable):
        run_import(write(tmp_path / "data.json", text))


@pytest.mark.parametrize(
    ("name", "content"),
    [("package.json", {"name": "x"}), ("photo.png", b"\x89PNG"), ("a.zip", zipped({}))],
)
def test_an_unknown_format_gets_the_list_of_known_ones(tmp_path, name, content):
    with pytest.raises(Invalid, match="Ecolink reads a dsh-ecolink folder"):
        run_import(write(tmp_path / name, content))


def test_a_file_that_grows_during_the_import_is_not_cut(tmp_path):
    listed = files.files_at(write(tmp_path / "note.md", "Short"))
    write(tmp_path / "note.md", "Now much longer")

    with pytest.raises(Unreadable, match="changed while"):
        import_files(listed)


def test_a_wrong_path_is_named(tmp_path):
    with pytest.raises(Invalid, match=r"no file or folder at .*absent"):
        run_import(tmp_path / "absent")


FIELDS = ["id", "key", "content", "value", "timestamp", "kind", "versions", "requestId"]
FIELDS += ["session_id", "importance", "identity", "memories", "last_accessed", "injectionPolicy"]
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
