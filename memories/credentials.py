"""Telling a secret from a fact about secrets, such as "Keeps passwords in Bitwarden"."""

import re
import unicodedata

_SHAPES = re.compile(
    r"""
    -----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY
    | (?<![\w-])(?:
        [sr]k[-_](?=[\w-]{0,200}\d)(?:[a-z0-9]{1,10}[-_]){0,3}[A-Za-z0-9]{16}  # DeepSeek, Stripe
      | sk-(?:proj|ant|svcacct)-[\w-]{20} | sk-[A-Za-z0-9]{20}
      | gh[pousr]_[A-Za-z0-9]{20} | github_pat_\w{20} | glpat-[\w-]{20}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30} | pypi-AgE[\w-]{20} | xox[a-z]-[\w-]{10}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12} | AKID[A-Za-z0-9]{13} | AIza[\w-]{30}
      | eyJ[\w-]{8,}+\.eyJ[\w-]{8}  # JSON Web Token
      | \d{8,10}:AA[\w-]{30}  # Telegram bot
      | [Bb]earer[ ](?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16}
    )
    | ://[^\s:/@]*+:(?![$<{*]|pass(?:word)?@)[^\s/@]++@  # a password in a URL
    """,
    re.ASCII | re.VERBOSE,
)

_LABEL = re.compile(
    r"""
      (?P<password>(?<![a-z])(?:pass(?:word|wd|phrase|code)|pwd|(?<=_)pass)(?![a-z])
        | 密码(?![学本箱锁]|管理) | 密碼 | 口令)
    | (?P<pin>(?<![a-z])(?:pin(?:[ _]?code|[ ]?码)?|cvv)(?![a-z]) | 验证码)
    | (?<![a-z])(?:(?:api|access|secret|private|license|app)[ _-]?(?:key|secret)
        |secret(?![ _](?!access|token)[a-z])|token)(?![a-z])
    | [密秘私]钥 | 令牌
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What leads from a label to its value: "for the NAS is", "已改为", "=".
_LINK = re.compile(
    r"""
        (?:[ ](?:for|of|to|on|at)[ ][^,;:=\n]{1,40}?)?
        [ ](?:is|was|(?:is[ ]|was[ ]|has[ ]been[ ])?(?:set|changed|reset)[ ]to)(?:[ ]now)?\b[ ]?:?
      | ["'*`]{0,2}[ ]?(?:[:：=]|[\u4e00-\u9fff]{0,4}?[是为成][:：]?)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Printable ASCII, less the quotes, commas and semicolons that end a value.
_WORD = re.compile(r"[!#-&(-+\--:<-_a-~]{1,200}")
_VALUE = re.compile(
    rf"""[\s*]{{0,4}}(?:["'`“‘「](?P<quoted>[^"'`”’」\n]{{1,200}})|(?P<bare>{_WORD.pattern}))"""
)
_CLAUSE_END = re.compile(r"[\n,;.。]| (?:and|but) ")
_VALUE_FIRST = re.compile(r"(?<!\S)(\S{4,200}+) (?:as|is) (?:\w{1,20} ){1,2}password\b(?! ?\w)")
# Where a secret is kept, or what kind it is, rather than the secret.
_REFERENCE = re.compile(
    r"\$\{?[A-Z_]+\}?|[<{%~(\[].*|\.{0,2}/\w+/.*|\.env.*|\*+|[A-Z]+(?:_[A-Z]+)+"
    r"|(?:os\.|process\.)?env\w*[.\[(].*|\d+-[a-z]+"
    r"|(?i:1password|bitwarden|keepass\w*|lastpass|argon2\w*|[bs]crypt|pbkdf2\S*"
    r"|(?:sha|aes|rsa|hs|rs|base|md|sm)-?\d{1,4}|ed25519|oauth2?)"
)
_DATE = re.compile(r"\d+[-./]\d+[-./]\d+")
_AMOUNT = re.compile(r"[\d._-]{1,12}[kKmM]?(?:/\w+)?")
# Words that describe a password, or start a sentence about one.
_PROSE = re.compile(
    r"[a-z-]{2,}(?:ed|ing|ory|al|ble|ly)|a|an|the|in|on|at|to|of|by|for|with|and|or|not|no|too|very"
    r"|is|it|them|their|never|always|every|same|kept|set|none|null|true|false|long|short|weak"
    r"|strong|secret|unknown|wrong|lost|empty|blank|safe|secure|random|unique|private|forgotten",
    re.IGNORECASE,
)
# A key such as `password_manager` or `token_limit` names something else.
_ABOUT = re.compile(
    r"manag|polic|rule|habit|hash|length|limit|max|budget|count|usage|stor|rotat|expir|reset"
    r"|type|format|librar|tool|pref|provider|model|gpio|hint",
    re.IGNORECASE,
)


def looks_like_credential(key: str | None, content: str) -> bool:
    key, content = key or "", unicodedata.normalize("NFKC", content)
    if _SHAPES.search(key) or _SHAPES.search(content):
        return True
    if (label := _LABEL.search(key)) and not _ABOUT.search(key) and _holds_value(label, content):
        return True
    if any(_is_password_like(word) for word in _VALUE_FIRST.findall(content)):
        return True
    return any(_value_follows(label, content) for label in _LABEL.finditer(content))


def _holds_value(label: re.Match[str], content: str) -> bool:
    """Under a key that names a secret, the text need not repeat the label."""
    return _is_stated(label, content, 0) or any(
        _is_unmistakable(label, word.rstrip(".)")) for word in _WORD.findall(content)
    )


def _value_follows(label: re.Match[str], text: str) -> bool:
    if link := _LINK.match(text, label.end()):
        return _is_stated(label, text, link.end())
    found = _VALUE.match(text, label.end())
    return found is not None and _is_unmistakable(label, _value_of(found))


def _value_of(found: re.Match[str]) -> str:
    return found["quoted"] or found["bare"].rstrip(".)")


def _is_stated(label: re.Match[str], text: str, position: int) -> bool:
    """Whether what follows "the password is" is the password."""
    found = _VALUE.match(text, position)
    if found is None or _REFERENCE.fullmatch(value := _value_of(found)):
        return False
    if label["pin"]:
        return value.isdigit() and len(value) >= 3
    if not label["password"] or len(value) < 4:
        return _is_unmistakable(label, value)
    if found["quoted"] or re.search(r"[\d!@#$%^&*+=?]", value):
        return True
    clause = _CLAUSE_END.split(text[found.start("bare") : found.end() + 80])[0]
    return clause.isascii() and not any(map(_PROSE.fullmatch, clause.split()))


def _is_unmistakable(label: re.Match[str], value: str) -> bool:
    """Whether a word near a label is a secret, with nothing that says so."""
    if _REFERENCE.fullmatch(value) or not value.isascii() or " " in value:
        return False
    if label["pin"]:
        # Not the "pin" of "pin 2024 releases".
        return label[0] != "pin" and value.isdigit() and len(value) >= 4
    if label["password"]:
        return _is_password_like(value)
    # "token" also counts a model's words, so a plain number or word is no key.
    return (_is_password_like(value) or len(value) >= 24) and not _AMOUNT.fullmatch(value)


def _is_password_like(word: str) -> bool:
    has_digit = any(character.isdigit() for character in word)
    return (
        has_digit and len(word) >= 6 and not (_DATE.fullmatch(word) or _REFERENCE.fullmatch(word))
    )
