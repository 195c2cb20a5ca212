from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories import markdown
from memories.markdown import Prose, Section

PARAGRAPH = "这一段只为占位，没有别的意思。" * 20 + "\n\n"
CODE = "```python\n" + "# not a heading\n\nprint(1)\n" * 10 + "```\n"
TABLE_HEAD = "| Item | Price |\n|---|--:|\n"
TABLE = TABLE_HEAD + "| Shelf | 15000 |\n" * 20 + "\n"
NESTED = "```markdown\n# Read me\n```sh\nmake\n```\nInside\n```\n"
PIECES = [PARAGRAPH, CODE, TABLE, NESTED, "# Title\n", "## Part\r\n", "```", "\n", "x" * 700, "- a"]
documents = st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join)


@pytest.mark.parametrize(
    "before",
    [
        NESTED,
        NESTED * 2,
        NESTED.replace("\n", "\r\n"),
        "```md\n1. Build:\n   ```sh\n   make\n   ```\n```\n",
        "```md\n```\nbare\n```\n```\n",
        "```\n```python\n```\n",
    ],
)
@pytest.mark.parametrize("after", ["", "\n" + CODE])
def test_prose_goes_on_after_a_fence_in_a_fence(before, after):
    assert Prose(f"{before}HERE{after}").holds(len(before))


def test_what_follows_the_inner_fence_is_still_code():
    assert not Prose(NESTED).holds(NESTED.index("Inside"))


def test_an_outline_has_each_heading_outside_code_with_all_that_is_under_it():
    front, one, sub, two = "---\na: 1\n# no\n---\n", "# **One**\n", f"## C# ##\n{CODE}", "# Two\nx"

    assert markdown.outline(front + one + sub + two) == [
        Section("One", 1, len(front), len(one + sub)),
        Section("C#", 2, len(front + one), len(sub)),
        Section("Two", 1, len(front + one + sub), len(two)),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "headings"),
    [
        ("Plan\n====\nText\n\n回滚\n---\nText", [("Plan", 1), ("回滚", 2)]),
        ("\ufeff# Plan\n## [Docs](https://example.com) too", [("Plan", 1), ("Docs too", 2)]),
        ("Text\n\n---\n\n1. Step\n---\n\n- Item\n---\n\na | b\n--- | ---", []),
        ("---\n# By hand\ntitle: Plan\n---\n```\n\nCode\n---\n```", []),
    ],
)
def test_headings_are_those_that_a_reader_sees(text, line_end, headings):
    assert [one[:2] for one in markdown.outline(text.replace("\n", line_end))] == headings


def test_passages_follow_headings_and_keep_blocks_whole():
    parts = [f"# Plan\n## Costs\n{TABLE}", PARAGRAPH, f"## Steps\n{CODE}", "# Notes\nNone."]
    text = "".join(parts)

    assert [(one.of(text), one.headings) for one in markdown.passages(text)] == [
        (parts[0], ("Plan", "Costs")),
        (parts[1], ("Plan", "Costs")),
        (parts[2], ("Plan", "Steps")),
        (parts[3], ("Notes",)),
    ]
    assert markdown.passage_at(text, text.index("print")).of(text) == parts[2]


def test_a_short_text_is_one_passage():
    assert len(markdown.passages("# One\na\n# Two\nb")) == 1


@given(text=documents)
def test_passages_cover_any_text_once(text):
    passages = markdown.passages(text)

    assert "".join(passage.of(text) for passage in passages) == text
    assert all(0 < passage.chars <= 1000 for passage in passages)


@given(blocks=st.lists(st.sampled_from([PARAGRAPH, CODE, TABLE]), min_size=1, max_size=20))
def test_a_page_never_splits_a_block_that_a_page_can_hold(blocks):
    edges = {len("".join(blocks[:count])) for count in range(len(blocks))}

    assert set(markdown.page_starts("".join(blocks), 500)) <= edges


@given(text=documents, limit=st.integers(20, 2000))
def test_no_page_is_empty_or_over_its_limit(text, limit):
    cuts = [*markdown.page_starts(text, limit), len(text)]

    assert all(0 < end - start <= limit for start, end in pairwise(cuts))


@pytest.mark.parametrize(("block", "head"), [(CODE, "```python\n"), (TABLE, TABLE_HEAD)])
def test_a_block_longer_than_a_page_is_cut_between_lines_and_reopened(block, head):
    text = f"Intro\n\n{block}After"

    cut = markdown.page_end(text, 0, 100)

    assert (cut > 50, text[cut - 1]) == (True, "\n")
    assert markdown.reopening(text, cut) == head
    assert markdown.reopening(text, text.index("After")) == ""


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        (" Likes tea\r\n", " Likes tea\r\n"),
        ("---\r\ntags: [a]\r\n---\r\n\r\n# Plan", "# Plan"),
        ("---\nA rule, and no front matter\n---\n", "---\nA rule, and no front matter\n---\n"),
        ('<dsmemory><DSM:memory_write key="a">b</DSM:memory_write></dsmemory>\nDone', "Done"),
        ("---\nonly: this\n---\n", "---\nonly: this\n---\n"),
        ("---\ndate created: 2026-01-31\n---\nPlan", "Plan"),
        ('<DSM:memory_write key="a" when="x > 1">Needs x < 3</DSM:memory_write>Done', "Done"),
        ("🐈" * 81, "🐈" * 80),
    ],
)
def test_a_summary_skips_front_matter_and_tags(text, summary):
    assert markdown.summary(text) == summary
