"""Telling a secret from a fact about secrets, such as "Keeps passwords in Bitwarden"."""

import re

_SHAPES = re.compile(
    r"""
    -----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY
    | (?<![\w-])(?:
        [sr]k[-_](?=[\w-]{0,200}\d)(?:[a-z0-9]{1,10}[-_]){0,3}[A-Za-z0-9]{16}  # DeepSeek, Stripe
      | sk-(?:proj|ant|svcacct)-[\w-]{20}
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

_LOGIN_WORDS = (
    r"(?<![a-z])(?:pass(?:word|wd|phrase|code)|pwd|pin(?:[ _]?code|[ ]?码)?|cvv)(?![a-z])"
    r"|密码(?![学本箱锁]|管理)|密碼|口令|验证码"
)
_KEY_WORDS = (
    r"(?<![a-z])(?:(?:api|access|secret|private|license|app)[ _-]?(?:key|secret)|secret|token)"
    r"(?![a-z])|[密秘私]钥|令牌"
)
_LABEL = re.compile(rf"(?P<password>{_LOGIN_WORDS})|{_KEY_WORDS}", re.IGNORECASE)
# What leads from a label to its value: "for the NAS is", "已改为", "=".
_LINK = re.compile(
    r"""(?:
        (?:[ ](?:for|of|to|on|at)[ ][^,;:=\n]{1,40}?)?
        [ ](?:is|was|(?:is[ ]|was[ ]|has[ ]been[ ])?(?:set|changed|reset)[ ]to)(?:[ ]now)?\b[ ]?:?
      | ["'*`]{0,2}[ ]?(?:[:：=]|[\u4e00-\u9fff]{0,4}?[是为成][:：]?)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_VALUE = re.compile(r"""[\s*]{0,4}(?P<quote>["'`“‘「]?)(?P<value>[!#-&(-+\--:<-_a-~]{1,200})""")
_SENTENCE_END = re.compile(r"\.?[ ]*+(?:$|[\n,;，。；])")
# Where a secret is kept, or what kind it is, rather than the secret.
_REFERENCE = re.compile(
    r"[$<{%~(\[].*|\.{0,2}/\w+/.*|\.env.*|\*+|[A-Z]+(?:_[A-Z]+)+|(?:os\.|process\.)?env\w*[.\[(].*"
    r"|\d+-[a-z]+s?|(?i:1password|bitwarden|keepass\w*|lastpass|argon2\w*|[bs]crypt|pbkdf2\S*"
    r"|(?:sha|aes|rsa|hs|rs|base|md|sm)-?\d{1,4}|ed25519|oauth2?)"
)
_STATE = re.compile(
    r"[a-z-]+(?:ed|ing|ory|al|ble)|none|null|true|false|long|short|weak|strong|secret|unknown"
    r"|wrong|lost|empty|blank|safe|secure|random|unique|private|forgotten|unset",
    re.IGNORECASE,
)
_SECRET_NAME = re.compile(
    rf"(?:(?P<password>{_LOGIN_WORDS}|(?<=_)(?:pass|pw))|{_KEY_WORDS})\Z", re.IGNORECASE
)


def looks_like_credential(key: str | None, content: str) -> bool:
    key = key or ""
    if _SHAPES.search(key) or _SHAPES.search(content):
        return True
    if (named := _SECRET_NAME.search(key)) and _value_follows(named, content, 0, linked=True):
        return True
    for label in _LABEL.finditer(content):
        link = _LINK.match(content, label.end())
        if _value_follows(label, content, (link or label).end(), linked=bool(link)):
            return True
    return False


def _value_follows(label: re.Match[str], text: str, position: int, *, linked: bool) -> bool:
    found = _VALUE.match(text, position)
    if found is None:
        return False
    value = found["value"].rstrip(".)")
    if _REFERENCE.fullmatch(value):
        return False
    has_digit = any(character.isdigit() for character in value)
    if not label["password"]:
        # "token" also counts a model's words, so a plain number or word is no key.
        return len(value) >= 8 and (has_digit or len(value) >= 24) and not _is_amount(value)
    if len(value) < (3 if value.isdigit() and linked else 4):
        return False
    if not linked:
        return has_digit and (value.isdigit() or len(value) >= 6) and "." not in value
    if has_digit or found["quote"] or re.search(r"[!@#$%^&*+=?]", value):
        return True
    return bool(_SENTENCE_END.match(text, found.end())) and not _STATE.fullmatch(value)


def _is_amount(value: str) -> bool:
    return bool(re.fullmatch(r"[\d._-]{1,12}[kKmM]?(?:/\w+)?", value))
