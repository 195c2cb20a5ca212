"""Python ships no translation of argparse's own words, so they are in Ecolink's catalog."""

import argparse

from django.utils.translation import gettext, gettext_lazy

PHRASES = (
    gettext_lazy("usage: "),
    gettext_lazy("positional arguments"),
    gettext_lazy("options"),
    gettext_lazy("show this help message and exit"),
    gettext_lazy("the following arguments are required: %s"),
    gettext_lazy("unrecognized arguments: %s"),
    gettext_lazy("expected one argument"),
    gettext_lazy("invalid %(type)s value: %(value)r"),
    gettext_lazy("invalid choice: %(value)r (choose from %(choices)s)"),
    gettext_lazy("argument %(argument_name)s: %(message)s"),
)


def translate_argparse() -> None:
    argparse._ = gettext  # type: ignore[attr-defined]
