"""The base of Ecolink's commands."""

import json
import re
from typing import Any

from django.core.management.base import (
    BaseCommand,
    CommandError,
    CommandParser,
    DjangoHelpFormatter,
)
from django.utils.translation import gettext as _

from memories.errors import Refusal

# Everything that a terminal would obey, except line ends and tabs.
_TERMINAL_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def harmless(text: str) -> str:
    """Make text safe to show in a terminal."""
    return _TERMINAL_CONTROLS.sub("\ufffd", text)


class TranslatedHelp(DjangoHelpFormatter):
    """Python ships no translation of argparse's own words."""

    def add_usage(self, usage: Any, actions: Any, groups: Any, prefix: Any = None) -> None:
        super().add_usage(usage, actions, groups, _("usage: ") if prefix is None else prefix)

    def start_section(self, heading: str | None) -> None:
        known = {"positional arguments": _("positional arguments"), "options": _("options")}
        super().start_section(known.get(heading or "", heading))


class Verb(BaseCommand):
    help: Any  # a lazy translation
    # The checks load every URL and admin page, which costs more than most verbs' own work.
    requires_system_checks = ()
    suppressed_base_arguments = {  # noqa: RUF012
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def opens_pool(self, options: dict[str, Any]) -> bool:
        """Whether the data folder must be created and migrated before this verb runs."""
        return True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        kwargs |= {"add_help": False, "formatter_class": TranslatedHelp}
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("-h", "--help", action="help", help=_("show this help"))
        parser.description = str(self.help)
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Refusal as refusal:
            if options.get("json"):
                self.say_json({"error": refusal.as_json()})
            raise CommandError(str(refusal)) from refusal

    def say(self, line: str) -> None:
        self.stdout.write(harmless(line))

    def say_json(self, value: object) -> None:
        """ASCII only, so that a script reads it alike in any console encoding."""
        self.stdout.write(json.dumps(value, indent=2, default=str))
