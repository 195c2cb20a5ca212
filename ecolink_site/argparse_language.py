"""Python ships no translation of argparse's own words, so they are in Ecolink's catalog."""

import argparse

from django.utils.translation import gettext, gettext_noop

PHRASES = (
    gettext_noop("usage: "),
    gettext_noop("positional arguments"),
    gettext_noop("options"),
    gettext_noop("show this help message and exit"),
    gettext_noop("the following arguments are required: %s"),
    gettext_noop("unrecognized arguments: %s"),
    gettext_noop("expected one argument"),
    gettext_noop("invalid %(type)s value: %(value)r"),
    gettext_noop("invalid choice: %(value)r (choose from %(choices)s)"),
    gettext_noop("argument %(argument_name)s: %(message)s"),
)


def translate_argparse() -> None:
    argparse._ = gettext  # type: ignore[attr-defined]
