"""The manual's table of commands is made from their parsers. Run this module to rewrite it."""

import argparse
import os
import re

import django

from tests.support.installation import ROOT

PAGE = ROOT / "docs" / "commands.md"
TABLE = re.compile(r"(?<=<!-- commands -->\n).*?(?=<!-- /commands -->)", re.DOTALL)


def spelling(action):
    value = "\\|".join(action.choices) if action.choices else action.metavar or action.dest.upper()
    if action.option_strings:
        return "\\|".join(action.option_strings) + ("" if action.nargs == 0 else f" {value}")
    if not action.choices:
        value = value.upper() + "…" * (action.nargs in {"+", "*"})
    return f"[{value}]" if action.nargs in {"?", "*"} else value


def row(name, verb):
    actions = verb.create_parser("ecolink", name)._actions
    shown = [
        action
        for action in actions
        if action.help != argparse.SUPPRESS
        and action.dest != "help"
        and not verb.suppressed_base_arguments.intersection(action.option_strings)
    ]
    usage = " ".join([name, *(spelling(one) for one in shown if not one.option_strings)])
    options = "<br>".join(
        f"`{spelling(one)}` {one.help or ''}".strip() for one in shown if one.option_strings
    )
    return f"| `{usage}` | {verb.help} | {options} |\n"


def table():
    from ecolink_site.cli import verbs

    return "| Command | Does | Options |\n|---|---|---|\n" + "".join(row(*one) for one in verbs())


def test_the_manual_lists_every_command_as_its_parser_has_it():
    assert TABLE.search(PAGE.read_text("utf-8"))[0] == table()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    PAGE.write_text(TABLE.sub(lambda _: table(), PAGE.read_text("utf-8")), "utf-8", newline="\n")
