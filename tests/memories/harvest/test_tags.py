import pytest
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from memories.harvest.tags import Tag, find_markup, instruction, parse_tags

OPEN, CLOSE = "<DSM:memory_write>", "</DSM:memory_write>"
TEA = f'<DSM:memory_write key="drink">Likes tea{CLOSE}'
PIECES = [OPEN, CLOSE, TEA, "<DSM:memory_write ", "&lt;", "key=", '"', "/>", "&#99999999;"]
PIECES += ["`", "```", "~~~", "\n", "\r\n", "\\", "> ", "- ", " ", "a", "字", ":", ", importance: "]


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        (f'<DSM:memory_write importance="key">Nurse{CLOSE}', Tag(None, "Nurse", "always")),
        (
            f"<dsm:memory_write key=Job importance=ALWAYS>Nurse{CLOSE}",
            Tag("job", "Nurse", "always"),
        ),
        ('<BDS:memory_write key="rule" value="a > b" />', Tag("rule", "a > b")),
        ('<BDS:memory_write name="job" content="Nurse" />', Tag("job", "Nurse")),
        (f'<DSM:memory_write name="job" content="Nurse">{CLOSE}', Tag("job", "Nurse")),
        ('<DSM:MEMORY_WRITE KEY="Job">Nurse</DSM:MEMORY_WRITE>', Tag("job", "Nurse")),
        (
            f'<DSM:memory_write key="k" when="R&amp;D,\n研发" private="TRUE">Nurse{CLOSE}',
            Tag("k", "Nurse", hints="R&D, 研发", private=True),
        ),
        (f'<DSM:memory_write private key="k">Nurse{CLOSE}', Tag("k", "Nurse", private=True)),
        (f'<DSM:memory_write key="k" private="false">Nurse{CLOSE}', Tag("k", "Nurse")),
        (f'<DSM:memory_write key=" ">Nurse{CLOSE}', Tag(None, "Nurse")),
        (f"{OPEN}city: 杭州{CLOSE}", Tag("city", "杭州")),
        (f"{OPEN}key: city, value: Oslo, Norway{CLOSE}", Tag("city", "Oslo, Norway")),
        (f"{OPEN}https://example.org is theirs{CLOSE}", Tag(None, "https://example.org is theirs")),
        (f'<DSM:memory_write key="k">note: keep{CLOSE}', Tag("k", "note: keep")),
        (f"{OPEN}R&amp;D{CLOSE}", Tag(None, "R&amp;D")),
        (
            "&lt;DSM:memory_write key=&quot;k&quot;&gt;R&amp;D ?a&copy=1&lt;/DSM:memory_write&gt;",
            Tag("k", "R&D ?a&copy=1"),
        ),
        (f"{OPEN}Runs `make` daily{CLOSE}", Tag(None, "Runs `make` daily")),
        (f"{OPEN}Prefers worked examples{CLOSE}", Tag(None, "Prefers worked examples")),
        (f"{OPEN}[draft] then [final]{CLOSE}", Tag(None, "[draft] then [final]")),
        (f"{OPEN}[80, 443]{CLOSE}", Tag(None, "[80, 443]")),
    ],
)
def test_a_tag_is_read_in_any_form(text, tag):
    assert parse_tags(text) == [tag]


@pytest.mark.parametrize(
    "before",
    [
        f"{OPEN}never closed ",
        "a lone ` tick\n\n",
        "- a lone ` tick\n- ",
        "an escaped \\` tick ",
        "``` not a fence ```\n",
        "````\n```\n````\n",
        "```markdown\n# Title\n```python\nx = 1\n```\n```\n",
        "~~~\r\n```\r\n~~~\r\n",
        "1. Step\n   ```sh\n   ls\n   ```\n",
        f"{OPEN}[x]{CLOSE} ",
        f"Open with {OPEN} and close with `{CLOSE}`. ",
    ],
)
def test_nothing_before_a_tag_swallows_it(before):
    assert parse_tags(f"{before}{TEA} and `code`") == [Tag("drink", "Likes tea")]


def test_a_tick_in_one_tag_does_not_hide_the_next():
    assert len(parse_tags(f"{OPEN}Types ` often{CLOSE}{OPEN}Types ` rarely{CLOSE}")) == 2


@pytest.mark.parametrize(
    "text",
    [
        f"~~~\n{TEA}\n~~~",
        f"```\nunclosed\n\n{TEA}",
        f"````md\n```\n{TEA}\n```\n````",
        f"```\n``` not a closer\n{TEA}\n```",
        f"```\n    ```\n{TEA}\n```",
        f"> ```\n> {TEA}\n> ```",
        f"- ```xml\n\n  {TEA}\n  ```",
        f"`` a ` b\n{TEA} ``",
        f"`a\\` `{TEA}`",
    ],
)
def test_a_tag_in_code_is_not_read(text):
    assert parse_tags(text) == []


@pytest.mark.parametrize("body", ["{name}", "{{ value }}", "<your city>", "【用户名】", "...", ""])
def test_a_placeholder_is_no_fact(body):
    assert parse_tags(f'<DSM:memory_write key="k">{body}{CLOSE}') == []


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_instruction_s_example_is_never_a_fact_even_when_half_filled_in(language):
    with translation.override(language):
        asked = instruction()
    assert [markup.tag for markup in find_markup(asked)] == [None]
    half_filled = asked.replace("snake_case_key", "job").replace("always|called", "always")
    assert parse_tags(half_filled) == []


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_tags_in_order_that_never_overlap(text):
    end = 0
    for markup in find_markup(text):
        written = text[markup.start : markup.end]
        assert markup.start >= end
        assert written.startswith(markup.opener)
        assert written.endswith(markup.closer)
        end = markup.end
    assert all(tag.content == tag.content.strip() != "" for tag in parse_tags(text))


def test_no_part_of_a_tag_is_a_tag():
    assert not any(parse_tags(TEA[:cut]) for cut in range(len(TEA)))


@pytest.mark.parametrize(
    "attributes",
    [
        'key="shop/db", importance="always"',
        "key=”shop/db” importance=”always”",
        "key=shop/db importance=always",
    ],
)
def test_loosely_written_attributes_are_read(attributes):
    (read,) = parse_tags(f"<DSM:memory_write {attributes}>MySQL</DSM:memory_write>")
    assert read[:3] == ("shop/db", "MySQL", "always")
