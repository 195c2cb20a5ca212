"""Reading a long answer: how it is drawn, and where it opens."""

import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from injections.conversations import conversation_seen
from injections.models import Snapshot
from memories.admin import reading
from memories.admin.reading import text_part
from memories.admin.rendering import render
from memories.models import Version
from tests.admin.browsing import ENTRIES, notices, page_of, post
from tests.support.factories import make_artifact

FILLER = "这一段只是铺垫，没有别的内容。" * 20 + "\n\n"
LONG = "".join(f"## 第{number}节\n\n{FILLER * 5}" for number in range(1, 21))


def part(text, page=1):
    return text_part(Version(content=text), page)


def visible(html):
    return unescape(re.sub("<[^>]*>", "", html))


@given(st.text("a`|-\r\n", min_size=1, max_size=80))
def test_the_parts_of_a_text_add_up_to_it(monkeypatch, text):
    monkeypatch.setattr(reading, "PART_CHARS", 10)
    assert "".join(part(text, page + 1).source for page in range(part(text).pages)) == text


def test_a_code_block_continues_in_the_next_part():
    html = part("```python\n" + "# a comment\n" * 1500 + "```\n\n# Heading", 2).html
    assert html.startswith("<pre><code># a comment")
    assert html.endswith("<h1>Heading</h1>\n")


def test_a_table_moves_whole_to_the_next_part_or_repeats_its_head():
    def table(rows):
        return "| 城市 | 价格 |\n|---|---|\n" + "| 杭州 | 15000 |\n" * rows

    assert "<table>" not in part(FILLER * 38 + table(100)).html
    assert part(FILLER * 38 + table(100), 2).html.count("15000") == 100
    assert visible(part(table(1500), 2).html).split()[:4] == ["城市", "价格", "杭州", "15000"]


@pytest.mark.parametrize(
    ("markdown", "forbidden"),
    [
        ("<script>alert(1)</script>", "<script"),
        ('<img src="https://example.com/a.png">', "<img"),
        ("![a](https://example.com/a.png)", "<img"),
        ("![a][b]\n\n[b]: https://example.com/a.png", "<img"),
        ("[a](javascript:alert(1))", "href"),
        (r"\(\text{<img src=x>} \text{&lt;img src=x&gt;}\)", "<img"),
        (r"\(\href{javascript:alert(1)}{x}\)", "href="),
        (r"\(\style{position:fixed}{x} \class{eco-toast}{y}\)", "fixed"),
        (r"\(\def\a{xx}\def\b{\a\a}\b\)", "<math"),
    ],
)
def test_markdown_runs_nothing_and_loads_nothing(markdown, forbidden):
    assert forbidden not in render(markdown)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("**注意：**这里很重要", "<strong>注意：</strong>这里很重要"),
        ("叫**“甲”**或**（乙）**都行", "叫<strong>“甲”</strong>或<strong>（乙）</strong>都行"),
        ("长 * 宽 * 高，变量_名_称", "长 * 宽 * 高，变量_名_称"),
        ("匹配*.py和*.md", "匹配*.py和*.md"),
        ("**Note:**plain", "**Note:**plain"),
        ("![图](a.png) ![](b.png)", '<a href="a.png">图</a> <a href="b.png">b.png</a>'),
        ("![<b>](a.png)", '<a href="a.png">&lt;b&gt;</a>'),
    ],
)
def test_bold_needs_no_spaces_in_chinese_and_images_become_links(markdown, html):
    assert render(markdown) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    ("markdown", "display"),
    [
        (r"即\( E = mc^2 \)。", "inline"),
        ("即$E = mc^2$。", "inline"),
        (r"\[ E = mc^2 \]", "block"),
        ("So:\n$$\nE\n=\nmc^2\n$$\nDone", "block"),
        ("- So:\n  \\[\n  \\begin{aligned}E &= mc^2\\end{aligned}\n  \\]", "block"),
    ],
)
def test_formulas_are_typeset(markdown, display):
    html = render(markdown)
    assert f'<math display="{display}">' in html
    assert "<msup><mi>c</mi><mn>2</mn></msup>" in html
    assert "E=mc2" in visible(html)


@pytest.mark.parametrize(
    "text",
    [
        *("$5 or $10", "5$和10$", "$$5 and $$10", "用$符号和$符号", r"\(\frac{\)"),
        *("$HOME/$USER", "${A}:${B}", "$a.$_GET", "$.ajax/$.get"),
        *("[^1]: 脚注", "[张三]: 你好", "[INFO]: started", "[1]: https://example.org/?a=<b>&c"),
    ],
)
def test_what_cannot_be_typeset_stays_as_it_is_written(text):
    assert visible(render(text)).strip() == text


@pytest.mark.parametrize(
    "markdown",
    [
        "".join(f"{'  ' * depth}- w{depth}w\n" for depth in range(60)) + "\nw60w",
        "".join(f"{'>' * depth} w{depth}w\n" for depth in range(61)),
        "| w0w | w1w |\n|-|-|\n" + "".join(f"| w{cell}w " for cell in range(2, 61)),
    ],
    ids=["deep list", "deep quote", "row longer than the head"],
)
def test_no_text_is_lost(markdown):
    assert re.findall(r"w(\d+)w", render(markdown)) == [str(number) for number in range(61)]


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        (r"\(涨 50% 以上\)", "涨50%以上"),
        (r"\(5\% + \text{7%}\)", "5%+7%"),
        ("\\[\nf(x)\n\\] 其中", "f(x) 其中"),
        ("$速度=路程/时间$", "速度=路程/时间"),
    ],
)
def test_a_formula_shows_all_that_it_holds(markdown, shown):
    assert "<math" in render(markdown)
    assert visible(render(markdown)).strip() == shown


def test_a_formula_keeps_its_lines():
    assert render(r"\[a=1 \\ b=2\]").count("<mtr>") == 2


def test_a_defined_link_leads_somewhere():
    html = render("[a] [b]\n\n[a]: https://example.org/a\n[b]: https://example.org/b")
    assert re.findall('href="https://example.org/(.)"', html) == ["a", "b"]


def test_a_fence_within_a_fence_does_not_turn_the_rest_into_code():
    html = render("```markdown\n```py\nx\n```\n```\n\n# After")
    assert html == "<pre><code>```py\nx\n```\n</code></pre>\n<h1>After</h1>\n"


def test_a_citation_leads_to_its_source(owner_client):
    answer = make_artifact(content="涨了[citation:1][citation:2][citation:3] `[citation:1]`")
    answer.versions.update(
        sources=[
            {"index": 1, "title": "<报道>", "url": "https://example.org/a"},
            {"index": 2, "title": "Odd", "url": "javascript:alert(1)"},
        ]
    )
    html = owner_client.get(page_of(answer)).text
    assert '涨了<sup><a href="#source-1" title="&lt;报道&gt;">[1]</a></sup>' in html
    assert "[citation:3] <code>[citation:1]</code>" in html
    assert '<li id="source-1">[1] <a href="https://example.org/a"' in html
    assert 'href="javascript' not in html


def test_a_search_result_opens_at_the_match_beside_the_outline(owner_client):
    make_artifact(content=LONG.replace("## 第18节\n", "## 第18节\n\n退款改用 Saga 编排。\n"))
    listing = owner_client.get(f"{ENTRIES}?q=saga").text
    assert "<mark>Saga</mark>" in listing
    [link] = re.findall(r'href="([^"]+)" class="eco-summary"', listing)

    page = owner_client.get(unescape(link))

    assert page.context["part"].page == 3
    assert '<p id="here">退款改用 <mark>Saga</mark> 编排。</p>' in page.text
    assert 'aria-current="location">第18节<' in page.text


def test_a_section_is_opened_from_the_outline_and_injected(owner_client):
    answer = make_artifact(content=LONG)
    conversation = conversation_seen("session", "dsh", workspace="shop")
    first = owner_client.get(page_of(answer)).text
    [link] = re.findall('href="([^"]+)"[^>]*>第12节</a>', first)

    page = owner_client.get(page_of(answer) + link).text
    form = dict(re.findall(r'name="(offset|limit)" value="(\d+)"', page))
    [url] = re.findall('action="([^"]+/inject/[^"]+)"', page)
    done = post(owner_client, url, form | {"conversation": conversation.pk}, on=page_of(answer))

    assert '<h2 id="here">第12节</h2>' in page
    assert "with your next message" in notices(done)
    assert re.findall(r"第\d+节", Snapshot.objects.get().message) == ["第12节"]


def offers_for_a_long_section(client, answer):
    """What each button on the refusal's page posts, and where."""
    url = f"{ENTRIES}{answer.ref}/inject/{answer.version}/"
    asked = {"conversation": conversation_seen("session", "dsh").pk, "offset": 0, "limit": 5000}
    page = post(client, url, asked, on=page_of(answer)).text
    assert "has room for 3,000" in page
    assert not Snapshot.objects.exists()
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]+)"', page))
    buttons = re.findall(r'<button name="(\w+)" value="(\w+)" class="eco-button', page)
    return url, {name: hidden | {name: value} for name, value in buttons}


@pytest.mark.parametrize(
    ("button", "form", "sent"),
    [("limit", "page", LONG[:1000]), ("pointer", "pointer", "Read all"), ("whole", "whole", LONG)],
    ids=["page", "pointer", "whole"],
)
def test_over_the_budget_the_user_chooses_what_goes(owner_client, button, form, sent):
    url, offers = offers_for_a_long_section(owner_client, make_artifact(content=LONG))
    post(owner_client, url, offers[button])
    snapshot = Snapshot.objects.get()
    assert sent in snapshot.message
    assert (snapshot.form, len(snapshot.message) > 3000) == (form, form == "whole")


def test_no_pointer_is_offered_to_a_private_text(owner_client):
    _url, offers = offers_for_a_long_section(
        owner_client, make_artifact(content=LONG, private=True)
    )
    assert set(offers) == {"limit", "whole"}


def test_the_way_to_the_versions_comes_before_the_text(owner_client):
    answer = make_artifact(content=LONG)
    form = {"version": answer.version, "number": 1, "key": "Plan", "content": f"{LONG}完"}
    html = post(owner_client, page_of(answer), form).text
    assert html.index("Compare and restore") < html.index("第1节")
