import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.entry_verb import EntryVerb
from memories.management.verb import harmless
from memories.models import Version
from memories.queries.descriptions import describe_source
from memories.queries.lookup import version_find
from memories.queries.pages import body_page, page_of


class Command(EntryVerb):
    help = gettext_lazy("Print the text of a memory.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_name(parser)
        parser.add_argument("--pool", default="", help=_("a pool's id or name"))
        parser.add_argument("--number", type=int, help=_("an earlier version, counted from 1"))
        parser.add_argument(
            "--query", default="", metavar="WORDS", help=_("print one page, from the best passage")
        )
        super().add_arguments(parser)

    def handle(self, *, name: list[str], number: int | None, query: str, **options: Any) -> None:
        entry, query = self.find(name, options["pool"]), query.strip()
        version = version_find(entry, entry.number if number is None else number)
        page = (
            body_page(entry.ref, number=version.number, query=query, blocks=True) if query else None
        )
        if self.wants_json:
            self.say_json(page or page_of(entry, version, version.content, 0))
        elif page:
            self.show(version, page["offset"], page["nextOffset"] or version.chars)
        else:
            self.show(version, 0, version.chars)

    def show(self, version: Version, start: int, end: int) -> None:
        if self.stdout.isatty():
            self.say(version.content[start:end])
        else:
            # A file or a pipe gets the stored bytes, whatever the console's encoding and line ends.
            sys.stdout.buffer.write(version.content[start:end].encode())
        notes = list(map(describe_source, version.sources))
        if end - start < version.chars:
            span = {"first": start + 1, "last": end, "totalChars": version.chars}
            notes.append(_("Characters %(first)d-%(last)d of %(totalChars)d.") % span)
        for note in notes:
            self.stderr.write(harmless(note), style_func=str)
