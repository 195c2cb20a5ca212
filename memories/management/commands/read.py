import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.errors import Ambiguous
from memories.management.verb import Verb
from memories.queries.descriptions import describe_row
from memories.queries.lookup import entry_find, version_find
from memories.queries.pages import page_of


class Command(Verb):
    help = gettext_lazy("Print the whole text of a memory.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="+", help=_("its ref, id or whole name"))
        parser.add_argument("--pool", default="", help=_("a pool's id or name"))
        parser.add_argument("--number", type=int, help=_("an earlier version, counted from 1"))
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, name: list[str], pool: str, number: int | None, **options: Any) -> None:
        try:
            entry = entry_find(" ".join(name), pool=pool)
        except Ambiguous as ambiguous:
            if options["json"]:
                self.say_json({"error": ambiguous.as_json()})
            else:
                self.say("\n".join(map(describe_row, ambiguous.details["items"])))
            raise
        text = version_find(entry, entry.number if number is None else number)
        if options["json"]:
            self.say_json(page_of(entry, text, text.content, 0))
        elif self.stdout.isatty():
            self.say(text.content)
        else:
            # A file or a pipe gets the stored bytes, whatever the console's encoding and line ends.
            sys.stdout.buffer.write(text.content.encode())
