"""Telling a secret from a fact about secrets, such as "Keeps passwords in Bitwarden"."""

import re
import unicodedata

_SHAPES = re.compile(
    r"""
    -----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY
    | (?<![\w-])(?:
        [sr]k[-_](?=[\w-]{0,200}\d)(?:[a-z0-9]{1,10}[-_]){0,3}[A-Za-z0-9]{12}  # DeepSeek, Stripe
      | sk-(?:proj|ant|svcacct)-[\w-]{20} | sk-[A-Za-z0-9]{20}
      | gh[pousr]_[A-Za-z0-9]{20} | github_pat_\w{20} | glpat-[\w-]{20}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30} | pypi-AgE[\w-]{20} | xox[a-z]-[\w-]{10}
      | (?:AKIA|ASIA)[A-Z0-9]{16} | LTAI[A-Za-z0-9]{12} | AKID[A-Za-z0-9]{13} | AIza[\w-]{30}
      | eyJ[\w-]{8,}+\.eyJ[\w-]{8}  # JSON Web Token
      | hooks\.slack\.com/services/\w+/\w+/\w{20}
      | \d{8,10}:AA[\w-]{30}  # Telegram bot
      | [Bb]earer[ ](?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16} | Authorization:[ ]?Basic[ ][\w+/]{12}
    )
    | ://[^\s:/@]*+:(?![$<{*]|pass(?:word)?@)[^\s/@]++@  # a password in a URL
    """,
    re.ASCII | re.VERBOSE,
)

# Commands and headers that take a secret, which is the last group of each.
_ARGUMENT = re.compile(
    r"""
      \b(?:mysql\w*|mariadb[\w-]*)[ ][^\n]{0,200}?(?<=[ ])-p["']?([!#-&(-~]+)
    | \b(?:sshpass|mongo(?!d\b)\w*|(?:docker|podman|az|oc|registry)[ ]login|7z|(?:un)?rar)
        [ ][^\n]{0,200}?(?<=[ ])-p[ ]?["']?([!#-&(-~]+)
    | \b(?:redis|valkey)-cli[ ][^\n]{0,200}?(?<=[ ])(?:-a|--pass)[ ]["']?([!#-&(-~]+)
    | \b(?:curl|https?)[ ][^\n]{0,200}?(?<=[ ])(?:-u|-a|--user|--auth)
        [ =]?["']?[^\s:]{0,80}:([!#-&(-~]+)
    | \b(?:sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub)[ ][^\n]{0,200}?(?<=[ ])-P[ ]?["']?([!#-&(-~]+)
    | \bldap[a-z]+[ ][^\n]{0,200}?(?<=[ ])-w[ ]?["']?([!#-&(-~]+)
    | \b(?:smbclient|lftp)[ ][^\n]{0,200}?(?<=[ ])-[Uu][ ]?["']?[^\s%,]{1,80}[%,]([!#-&(-~]+)
    | \b(?:sqlplus|expdp|impdp)[ ]\w{1,80}/([!#-&(-?A-~]+)
    | \bhtpasswd[ ]-\w{0,4}b\w{0,4}[ ]\S{1,200}[ ]\S{1,80}[ ]["']?([!#-&(-~]+)
    | \becho[ ]["']?([!#-&(-~]{1,200}+)["']?[ ]?\|[ ]?sudo[ ]-S
    | (?:--(?:[a-z]+-)?password|-(?:store|key)pass|\brequirepass)[ =]["']?(?!-)([!#-&(-~]+)
    | -pass(?:in|out)?[ ]pass:([!#-&(-~]+)
    | (?i:\bidentified[ ]by|\bwith[ ]password)[ ]'([^'\n]+)
    | (?i:cookie)s?[ ]?[:是为][ ]?(?:[\w.-]{1,40}=[^\s;]{0,11};[ ]?){0,9}[\w.-]{1,40}=([^\s;]{12,})
    | (?i:sess(?:ion)?[_-]?(?:id|data|token)|\bconnect\.sid|\bbduss|cookie:[ ]?sid)
        =(?![a-z_]+\d?[.,()\[])([^\s;]{6,})
    """,
    re.ASCII | re.VERBOSE,
)
_STAND_INS = {"password", "pass", "pwd", "passwd", "token", "xxx", "xxxx", "..."}
# A wallet's twelve or more words, after their label.
_SEED_PHRASE = re.compile(
    r"""
    (?: (?:seed|recovery|backup|secret)[ _](?:phrase|words) | mnemonic | wallet[ _]seed | seed:
      | 助[记記][词詞] | (?:恢复|种子)短语
    ) .{0,30}?
    (?: (?<![a-z])
        (?:(?!(?:the|and|for|with|are|his|her|their|was|not|has)\b)[a-z]{3,8}\b[\s,、\d.]{0,6}){12}
      | (?:[\u4e00-\u9fff][ ,、]){11}[\u4e00-\u9fff]
    )
    """,
    re.IGNORECASE | re.ASCII | re.DOTALL | re.VERBOSE,
)

# Most labels may end a longer word, as in `dbPassword` and `accessToken`.
_LABEL = re.compile(
    r"""
      (?P<password>(?:pass(?:words?|wd|phrase|code)|pwd|(?<=_)pass)(?![a-z])
        | (?<!摩斯|遗传)密码(?![学本箱锁]) | 密碼 | 口令 | 授权码)
    | (?P<pin>(?<![a-z])(?:pin(?:[ _]?code|[ ]?码)?|cvv)(?![a-z]) | 验证码)
    | (?:(?:api|access|secret|private|license|app)[ _-]?(?:key|secret)
        |secret(?![ _](?!access|token|is\b|for\b)[a-z])|(?<!design[ _])token)(?![a-z])
    | [密秘私]钥 | 令牌
    | (?P<vague>(?:key|credentials?)(?![a-z]) | 凭[证据])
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
# The same from further off: "(staging):", "that I use everywhere is".
_LOOSE_LINK = re.compile(r"[^\n,;.。]{0,40}?(?:[:=是为]| (?:is|are|-) )")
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
    r"|\d+:\d+|/[a-z_-]+|[A-Z]:[\\/].*"
    r"|[A-Za-z_]+(?:\.\w+)*[(\[](?!\d).*|(?:self|this|settings|config|req(?:uest)?|args)\..*"
    r"|(?:[A-Za-z_]+\.)+(?i:[a-z_]*(?:password|token|secret|key)[a-z_]*)"
    r"|(?:hashed|raw|plain|new|old|user|db)_?[Pp]assword"
    r"|(?i:1password|bitwarden|keepass\w*|lastpass|argon2\w*|[bs]crypt|pbkdf2\S*"
    r"|(?:sha|aes|rsa|hs|rs|base|md|sm|erc|trc|bep)-?\d{1,4}|ed25519|oauth[\d.]*|[a-z]+\d+k_base"
    r"|id_(?:rsa|ed25519|ecdsa)\w*|[\w./-]+\.(?:pem|key|ppk|json|ya?ml|toml|txt))"
)
_RANDOM = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d++[A-Za-z]++\d)[A-Za-z0-9]{20}")
_DATE = re.compile(r"\d+[-./]\d+[-./]\d+")
_AMOUNT = re.compile(r"[\d._-]{1,12}[kKmM]?(?:/\w+)?")
# Words that describe a password, or start a sentence about one.
_PROSE = re.compile(
    r"[a-z-]{2,}(?:ed|ing|ory|al|ble|ly)|a|an|the|in|on|at|to|of|by|for|with|and|or|not|no|too|very"
    r"|is|it|them|their|never|always|every|same|kept|set|none|null|true|false|long|short|weak"
    r"|strong|secret|unknown|wrong|lost|empty|blank|safe|secure|random|unique|private|forgotten"
    r"|important|characters|case-(?:in)?sensitive|minimum",
    re.IGNORECASE,
)
# After a label, these make it name something else: `password_manager`, "token limit", "密码长度".
_ABOUT = re.compile(
    r"[ _的-]?(?:manag|polic|rule|habit|hash|length|limit|max|budget|count|usage|stor|rotat|expir"
    r"|reset(?! to)|type|format|librar|tool|pref|provider|model|gpio|hint|standard|encod"
    r"|strateg|secur|requir|location|env|project|price|cost"
    r"|管理|策略|规则|要求|长度|位数|有效期|类型|格式|算法|哈希|加密|上限|预算|用量|单价)",
    re.IGNORECASE,
)


def looks_like_credential(key: str | None, content: str) -> bool:
    key, content = key or "", unicodedata.normalize("NFKC", content)
    if _SHAPES.search(key) or _SHAPES.search(content):
        return True
    if _SEED_PHRASE.search(f"{key} {content}") or _is_in_a_command(content):
        return True
    if any(_holds_value(label, content) for label in _LABEL.finditer(key)):
        return True
    if any(_is_password_like(word) for word in _VALUE_FIRST.findall(content)):
        return True
    return any(_value_follows(label, content) for label in _LABEL.finditer(content))


def _is_in_a_command(content: str) -> bool:
    values = (found[found.lastindex or 0].rstrip("`") for found in _ARGUMENT.finditer(content))
    return any(
        value and value.lower() not in _STAND_INS and not _REFERENCE.fullmatch(value)
        for value in values
    )


def _holds_value(label: re.Match[str], content: str) -> bool:
    """Under a key that names a secret, the text need not repeat the label."""
    return _is_stated(label, content, 0) or any(
        _is_unmistakable(label, word.rstrip(".)")) for word in _WORD.findall(content)
    )


def _value_follows(label: re.Match[str], text: str) -> bool:
    if link := _LINK.match(text, label.end()):
        return _is_stated(label, text, link.end())
    if (found := _VALUE.match(text, label.end())) and _is_unmistakable(label, _value_of(found)):
        return True
    link = _LOOSE_LINK.match(text, label.end())
    if link is None or (found := _VALUE.match(text, link.end())) is None:
        return False
    value = _value_of(found)
    return _is_unmistakable(label, value) if label["password"] else _is_random(value)


def _value_of(found: re.Match[str]) -> str:
    return found["quoted"] or found["bare"].rstrip(".)")


def _is_stated(label: re.Match[str], text: str, position: int) -> bool:
    """Whether what follows "the password is" is the password."""
    found = _VALUE.match(text, position)
    if found is None or _REFERENCE.fullmatch(value := _value_of(found)):
        return False
    if _is_vague(label):
        return _is_random(value)
    if label["pin"]:
        return _is_pin(label, value)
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
    if _is_vague(label):
        return _is_random(value)
    if label["pin"]:
        # Not the "pin" of "pin 2024 releases".
        return label[0] != "pin" and _is_pin(label, value)
    if label["password"]:
        return _is_password_like(value)
    # "token" also counts a model's words, so a plain number or word is no key.
    is_long = len(value) >= (16 if value.isalnum() else 24)
    return (is_long or _is_password_like(value)) and not _AMOUNT.fullmatch(value)


def _is_vague(label: re.Match[str]) -> bool:
    """Tables and keyboards have keys too, and a password manager is no password."""
    return bool(label["vague"] or _ABOUT.match(label.string, label.end()))


def _is_random(value: str) -> bool:
    return _RANDOM.search(value) is not None


def _is_pin(label: re.Match[str], value: str) -> bool:
    return value.isdigit() and len(value) >= (3 if label[0].lower() == "cvv" else 4)


def _is_password_like(word: str) -> bool:
    has_digit = any(character.isdigit() for character in word)
    return (
        has_digit and len(word) >= 6 and not (_DATE.fullmatch(word) or _REFERENCE.fullmatch(word))
    )
