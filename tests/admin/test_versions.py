import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.admin import comparison
from memories.admin.comparison import align, compare
from memories.services.entries import entry_update
from tests.admin.browsing import ENTRIES, notices, page_of, post
from tests.support.factories import BY_USER, make_artifact, only, text_of

ITEMS = st.lists(st.sampled_from("abcdefghijkl"), max_size=30)


def with_versions(first, *later):
    entry = make_artifact(content=first)
    for text in later:
        entry = entry_update(entry.ref, entry.version, BY_USER, content=text)
    return entry


def plain(html):
    return unescape(re.sub("</?(del|ins)>", "", html))


def changed_rows(old, new):
    compared = compare(old, new)
    assert compared.pages == 1
    return [row for row in compared.rows if not row.same]


def test_any_version_can_be_read_and_downloaded_exactly(owner_client):
    entry = with_versions("\n# First\r\n", "Second")
    url = f"{ENTRIES}{entry.pk}/versions/1/"
    assert "<h1>First</h1>" in owner_client.get(url).text
    assert owner_client.get(f"{url}?download").getvalue() == b"\n# First\r\n"


def test_the_latest_change_is_compared_unless_others_are_chosen(owner_client):
    entry = with_versions("Meets on Monday", "Meets on Tuesday", "Meets on Friday")
    url = f"{ENTRIES}{entry.pk}/history/"
    marks = re.compile("<(?:del|ins)>(.*?)<")
    assert marks.findall(owner_client.get(url).text) == ["Tuesday", "Friday"]
    assert marks.findall(owner_client.get(f"{url}?old=2&new=1").text) == ["Tuesday", "Monday"]


def test_restoring_adds_a_version(owner_client):
    entry = with_versions("First\r\n", "Second")
    post(owner_client, f"{ENTRIES}{entry.pk}/versions/1/", {"version": entry.version})
    assert (text_of(entry), only(entry).get().number) == ("First\r\n", 3)


def test_restoring_from_a_stale_page_is_refused(owner_client):
    entry = with_versions("First", "Second")
    entry_update(entry.ref, entry.version, BY_USER, content="Third")
    response = post(owner_client, f"{ENTRIES}{entry.pk}/versions/1/", {"version": entry.version})
    assert "has changed" in notices(response)
    assert text_of(entry) == "Third"


def test_the_page_tells_where_an_entry_came_from_and_how_it_was_classified(owner_client):
    text = owner_client.get(page_of(make_artifact(universal=True))).text
    assert "<dd>Web chat</dd>" in text
    assert "Universal · Admin" in text


@pytest.mark.parametrize("work", [0, 10_000], ids=["too unlike", "exactly"])
@given(old=ITEMS, new=ITEMS)
def test_an_alignment_covers_both_sides_and_its_same_blocks_are(monkeypatch, work, old, new):
    monkeypatch.setattr(comparison, "_MAX_WORK", work)
    blocks = align(old, new)
    assert [index for block in blocks for index in block.old] == list(range(len(old)))
    assert [index for block in blocks for index in block.new] == list(range(len(new)))
    for block in blocks:
        if block.same:
            assert [old[index] for index in block.old] == [new[index] for index in block.new]


@given(st.text("a。\r\n", max_size=12), st.text("a。\r\n", max_size=12))
def test_only_equal_texts_have_no_differences(old, new):
    assert (compare(old, new).changes == 0) == (old == new)


def test_a_changed_line_end_is_visible():
    [row] = changed_rows("same words here\r\nend", "same words here\nend")
    assert (row.old, row.new) == ("same words here<del>␍↵</del>", "same words here<ins>↵</ins>")


def test_edits_far_apart_in_a_long_text_are_found_with_their_line_numbers():
    old = [f"Line {number}\n" for number in range(1, 20_001)]
    new = [*old[:10], *old[11:15_000], "Line inserted\n", *old[15_000:]]
    found = [(row.old_line, row.new_line) for row in changed_rows("".join(old), "".join(new))]
    assert found == [("11", None), (None, "15000")]


def test_many_edits_in_a_long_text_do_not_lose_the_lines_between():
    old = [f"Line {number}\n" for number in range(20_000)]
    new = [line for number, line in enumerate(old) if number % 20 != 7]
    assert compare("".join(old), "".join(new)).changes == 1000


def test_an_insertion_into_one_long_line_shifts_nothing():
    old = "".join(f"这是第{number}句话。" for number in range(10_000))
    [row] = changed_rows(old, old.replace("第20句", "第20个短句"))
    assert row.new == "这是第20<ins>个短</ins>句话。"


def test_the_pages_of_a_comparison_hold_every_changed_row():
    old, new = "a\n" * 450, "字" * 100_000
    pages = [compare(old, new, page) for page in range(1, compare(old, new).pages + 1)]
    assert len(pages) == 3
    assert "".join(plain(row.old) for page in pages for row in page.rows) == old
    assert "".join(plain(row.new) for page in pages for row in page.rows) == new
