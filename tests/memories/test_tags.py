import pytest
from hypothesis import given
from hypothesis import strategies as st

from memories.credentials import looks_like_credential
from memories.tags import INSTRUCTION, Tag, find_markup, parse_tags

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


def test_the_instruction_s_example_is_never_a_fact_even_when_half_filled_in():
    assert [markup.tag for markup in find_markup(INSTRUCTION)] == [None]
    half_filled = INSTRUCTION.replace("snake_case_key", "job").replace("always|called", "always")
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


# Assembled, so that secret scanners pass over this file.
RANDOM = "q7Zr" * 9


@pytest.mark.parametrize(
    ("key", "content"),
    [
        (None, "用户的密钥sk-" + "0a1b" * 8),
        (None, "Uses sk-" + "proj-" + RANDOM),
        (None, "sk_" + "live_" + RANDOM),
        ("github", "ghp" + "_" + RANDOM),
        (None, "AKIA" + "Q7ZR" * 4),
        (None, "AIza" + RANDOM),
        (None, f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        (None, "-----BEGIN OPENSSH " + "PRIVATE KEY-----"),
        (None, f"Authorization: Bearer {RANDOM}"),
        (None, "Connects to postgres://app:s3cret@db/main"),
        (None, f"The API key is {RANDOM}"),
        (None, f"DEEPSEEK_API_KEY={RANDOM}"),
        (None, f"访问令牌：{RANDOM}"),
        (None, "My password is hunter2"),
        (None, "The user's password is swordfish."),
        (None, "Password: correct-horse-battery"),
        (None, "The password for the NAS is Tr0ub4dor&3 since May"),
        (None, "The password is correct horse battery staple"),
        (None, '{"password": "open sesame"}'),
        (None, "DB_PASSWORD=hunter2"),
        (None, "sk-" + "qZr" * 9),
        (None, "密码：Ｐａｓｓ１２３４"),
        (None, "Their password is Sunshine and their login is mei"),
        (None, "Uses hunter2 as their router password."),
        (None, "token=abc123"),
        (None, "Their PIN is 4821"),
        (None, "用户的邮箱密码是 abc123456"),
        (None, "数据库密码：P@ssw0rd!"),
        (None, "WiFi密码88888888"),
        (None, "银行卡密码已改为135790。"),
        (None, "路由器的密码是“芝麻开门”"),
        ("wifi_password", "hunter2"),
        ("wifi_password", "家里的 WiFi 是 hunter2024"),
        ("db_password_prod", "swordfish"),
        ("openai_api_key", RANDOM),
        ("account_password", "hunter2"),
        ("model_api_key", RANDOM),
        ("deepseek_key", RANDOM),
        (None, "dbPassword: hunter2"),
        (None, f"accessToken: {RANDOM}"),
        (None, f"用户的 key 是 {RANDOM}"),
        (None, f"The AWS secret is {RANDOM}"),
        (None, f"The token that CI uses is {RANDOM}"),
        (None, f"Authorization: Basic {RANDOM}"),
        (None, "API key: abcdefghijklmnop"),
        (None, "Password for GitHub: hunter2"),
        (None, "Had the password reset to hunter2"),
        (None, "The password I use everywhere is hunter2"),
        (None, "密码（生产）：hunter2"),
        (None, "邮箱授权码是 abcdefghijklmnop"),
        (None, "CVV 123"),
    ],
)
def test_a_credential_is_noticed(key, content):
    assert looks_like_credential(key, content)


@pytest.mark.parametrize(
    ("key", "content"),
    [
        ("password_manager", "Bitwarden"),
        ("password_hint", "First pet"),
        ("secret_hobby", "Plays Warhammer40k"),
        (None, "Uses KeePass2 as their password manager"),
        ("password_policy", "Rotates them every 90 days"),
        ("password", "Keeps them in 1Password"),
        (None, "Their password manager is 1Password"),
        (None, "The password is stored in the vault"),
        (None, "A password is required."),
        (None, "Passwords are hashed with argon2id"),
        (None, "The password is at least 12 characters long"),
        (None, "The API key is in the DEEPSEEK_API_KEY variable"),
        (None, "API key: $DEEPSEEK_API_KEY"),
        (None, "The private key is ~/.ssh/id_ed25519"),
        (None, "The token limit is 128000"),
        ("max_token", "10000000"),
        (None, "The access token is short-lived"),
        (None, "Connects to postgres://app:${PASSWORD}@db/main"),
        (None, "Serves on http://localhost:8000/@me"),
        (None, "Uses scikit-learn (sk-learn) and task-management-system-2024-edition"),
        (None, "Deployed commit 9fceb02d0ae598e95dc970b74767f19372d61af8"),
        (None, "The project's id is 3f2504e0-4f89-41d3-9a0c-0305e82c3301"),
        (None, "Likes to pin 2024 releases, and would pin Django to 5.2"),
        (None, "The LED pin is GPIO17"),
        (None, "Their secret is patience."),
        (None, "用户在学密码学，教材是 CLRS2009"),
        (None, "用户的密码管理器是 KeePassXC"),
        (None, "用户的密码每 90 天换一次"),
        (None, "密码哈希算法是 bcrypt"),
        (None, "密码长度为12位"),
        (None, "用户经常忘记密码"),
        (None, "登录用 JWT 令牌，有效期为 3600 秒"),
        (None, "Token: cl100k_base"),
        (None, "The token is ERC-20"),
        (None, "每月 token 消耗最多的模型是 deepseek-v3"),
        (None, "Uses the design token color-primary-500"),
        (None, "用户的 SSH 私钥是 id_ed25519"),
        (None, "The data pin is 100"),
        (None, "The password is case-sensitive"),
        (None, "密码长度为 8-20 位"),
        (None, "验证码有效期为 1800 秒"),
        ("api_key_location", "config/prod2.yaml"),
        ("cache_key", "user:12345:profile"),
        ("shortcut_key", "Ctrl+Shift+F12"),
    ],
)
def test_an_ordinary_fact_is_no_credential(key, content):
    assert not looks_like_credential(key, content)
