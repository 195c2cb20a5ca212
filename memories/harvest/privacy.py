"""Telling whether a text should reach a model only by the user's click.

A wrong "private" costs the user one click, and a wrong "public" cannot be taken back.
A migration uses this module, so it imports no model.
"""

import re
import unicodedata

from memories.harvest import topics
from memories.harvest.credentials import looks_like_credential

# An answer's topic shows at its start, and a long one mentions everything somewhere.
_ANSWER_BEGINNING = 300

_IDENTITY = re.compile(
    r"""
      (?<!\w)(?:
        [1-8]\d{5}[ -]?(?:19|20)\d\d[ -]?(?:0[1-9]|1[0-2])[0-3]\d[ -]?\d{3}[\dx]  # China
      | \d{3}-\d\d-\d{4}  # United States
      | [a-z]{1,2}\d{6}\([\da]\)  # Hong Kong
      | [a-z][12]\d{8}  # Taiwan
      | [3-6]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{1,3})?  # a card, in its groups
      | (?:at|be|ch|de|dk|es|fr|gb|ie|it|nl|no|pl|pt|se)\d\d  # an IBAN
        [ ]?[a-z\d]{4}(?:[ ]?\d{4}){2,6}(?:[ ]?\d{1,3})?
      )(?![\w-])
    | (?: 身份证 | 身份證 | 证件号 | 护照 | 護照 | 通行证 | 驾照 | 驾驶证 | 社保 | 医保卡 | 税号
        | 卡号 | 银行卡 | 信用卡 | 借记卡 | 储蓄卡 | 银行账[号户] | 收款账[号户]
        | \b(?: passport | ssn | social[ ]security | national[ ](?:id|insurance) | tax[ ]id | iban
          | id(?:entity)?[ ](?:card|number|no) | driv(?:er'?s?|ing)[ ]licen[cs]e | visa | mastercard
          | (?:credit|debit|bank)[ ](?:card|account) | (?:card|account|routing)[ ](?:number|no))\b
      ) [^\n]{0,40}?
      (?: (?!\d{4}-\d\d-\d\d\b)(?<![\d-])\d(?:[ -]?\d){5} | (?:尾号|ending[ ]in)[ ]?\d{4})
    """,
    re.ASCII | re.VERBOSE,
)
_CARD = re.compile(r"(?<![\w.])[3-6]\d(?:[ -]?\d){12,17}(?!\w)", re.ASCII)


def holds_secret(key: str | None, content: str) -> bool:
    """A credential, or the number of an identity document, card or account."""
    text = _plain(key, content)
    return (
        looks_like_credential(key, content)
        or _IDENTITY.search(text) is not None
        or any(map(_has_check_digit, _CARD.findall(text)))
    )


def is_private(key: str | None, content: str, *, workspace_note: bool = False) -> bool:
    """A workspace's notes speak of patients and payments as work, unless they are personal."""
    text = _plain(key, content)
    if topics.is_sensitive(text) and (not workspace_note or topics.is_personal(text)):
        return True
    return holds_secret(key, content)


def answer_is_private(name: str, content: str) -> bool:
    """For an answer from an account export, which the user did not pick to keep."""
    return is_private(name, content[:_ANSWER_BEGINNING])


def _plain(key: str | None, content: str) -> str:
    text = unicodedata.normalize("NFKC", f"{(key or '').replace('_', ' ')}: {content}")
    return text.lower().replace("’", "'")


def _has_check_digit(number: str) -> bool:
    """Luhn's test, which every payment card passes."""
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return sum(digits[::2] + [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]) % 10 == 0
