import pytest
from hypothesis import given
from hypothesis import strategies as st

from artifacts.deepseek import Answer, answers_showing
from tests.artifacts.samples import EXPECTED
from tests.support.tags import tag

PLAIN = EXPECTED["plain.sse"]["text"]
PLAIN_SHOWN = (
    "阳台番茄养护\n浇水：土面干了再浇。\n光照：每天至少 6 小时。\n阶段\t追肥\n开花\t每周一次\n"
)
CODE = "if dry:\n    water(ml=300)"
TAG = tag("drink", "Likes **green** tea")


def shows(page_text, source):
    return bool(answers_showing(page_text, [Answer(2, received=source)]))


@pytest.mark.parametrize(
    ("page_text", "source"),
    [
        (PLAIN, PLAIN),
        (PLAIN_SHOWN + CODE, PLAIN),
        (f"{PLAIN_SHOWN}python\n复制\n下载\n{CODE}", PLAIN),
        ("textCopyDownloada_b * [c]", "```\r\na_b * [c]\r\n```\r\n"),
        ("# note\n- x\n1. y", "~~~sh\n# note\n- x\n1. y\n~~~"),
        ("1. a\n• b\nc", "1. a\n   - b\n> - [x] c\n\n---\n"),
        (
            "see docs or https://a.example",
            "see [docs](https://a.example/(1)) or <https://a.example>",
        ),
        ("a & b * c d", "a &amp; b \\* c<br>![chart](https://a.example/c.png)d"),
        ("全长 8.4 公里，两小时。", "全长 8.4 公里[citation:1]，两小时[citation:2]。"),
        ("开门-1-212 点闭馆", "开门[reference:0][reference:1]12 点闭馆"),
        ("So \\frac{a}{b} holds", "So $\\frac{a}{b}$ holds"),
        ("So α2\\alpha^2α2 holds", "So \\(\\alpha^2\\) holds"),
        ("So ab\\frac{a}{b}ba\u200b holds", "So\n\\[\n\\frac{a}{b}\n\\]\nholds"),
        ("Let xxx be x2+1", "Let $x$ be $$x^2+1$$"),
        ("So E=mc2E=mc^2E=mc2.", "So $E=mc^2$."),
        ("So x2x^2x2.", "So $x^2$."),
        ("So x1x_1x1.", "So $x_1$."),
        ("So $x^2$ and\n$$y$$", "So \\(x^2\\) and\n\\[y\\]"),
        ("Run `a*b`:\n````\nls\n````", "Run ``a*b``:\n~~~sh\nls\n~~~"),
        ("see docs, a[i][j]", "see [docs][1], a[i][j]\n\n[1]: https://a.example"),
        ("Costs $5 or $6", "Costs **$5** or $6"),
        ("Costs $5 or US$", "Costs **$5** or **US$**"),
        ("a\tb\n5$\t10$\n-\t-", "> |a|b|\n> |-|-|\n> |5$|10$|\n\n| - | - |"),
        ("标题\nmei@a.example", "## 标题 ##\r\n<mei@a.example>"),
        ("[ ] a\n• [x] b", "- [ ] a\n- [x] b"),
        ("Noted.", f"Noted.\n<dsmemory>{TAG}</dsmemory>"),
        ("Noted. Likes green tea", f"Noted.\n{TAG}"),
        ("Noted." + TAG.replace("**", ""), f"Noted.\n{TAG}"),
        ("Noted." + tag("k", "v"), "Noted." + tag("k", "v").replace("<", "&lt;")),
    ],
)
def test_a_rendering_matches_its_source(page_text, source):
    assert shows(page_text, source)


@pytest.mark.parametrize(
    ("page_text", "source"),
    [
        (PLAIN_SHOWN, PLAIN),
        (PLAIN_SHOWN + CODE + "Done.", PLAIN),
        (PLAIN_SHOWN + CODE.replace("300", "30"), PLAIN),
        ("Run it.", "Run it.\n\n[Warning]: back up first"),
        ("x < 1", "x > 1"),
        ("5 degrees", "-5 degrees"),
        ("Use C", "Use C#"),
        ("Use C#", "Use C"),
        ("So x=2", "So $x=1$"),
        ("So x=11", "So $x=1$"),
        ("So 1", "So $\\sqrt{1}$"),
        ("", tag("k", "v")),
    ],
)
def test_a_part_or_a_near_miss_does_not_match(page_text, source):
    assert not shows(page_text, source)


@given(st.lists(st.text("ab字 .", min_size=1).map(lambda word: f"x{word}x"), min_size=1), st.data())
def test_only_the_whole_text_matches(words, data):
    forms = st.sampled_from(["{}", "**{}**", "`{}`", "\n\n## {}\n", "[{}](/a)", "\n```\n{}\n```\n"])
    source, whole = " ".join(data.draw(forms).format(word) for word in words), " ".join(words)
    assert shows(whole, source)
    assert not shows(whole[: data.draw(st.integers(0, len(whole) - 1))], source)
    assert not shows(whole + "x", source)
