import sys
from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.entry_verb import EntryVerb
from memories.management.verb import harmless
from memories.queries.lookup import version_find
from memories.queries.pages import Page, body_page, page_of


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
        entry = self.find(name, options["pool"])
        if query.strip():
            page = body_page(entry.ref, number=number, query=query, blocks=True)
        else:
            text = version_find(entry, entry.number if number is None else number)
            page = page_of(entry, text, text.content, 0)
        if self.wants_json:
            self.say_json(page)
            return
        if self.stdout.isatty():
            self.say(page["content"])
        else:
            # A file or a pipe gets the stored bytes, whatever the console's encoding and line ends.
            sys.stdout.buffer.write(page["content"].encode())
        for note in _notes(page):
            self.stderr.write(harmless(note), style_func=str)


def _notes(page: Page) -> list[str]:
    """What belongs with the text, and is no part of it."""
    notes = ["[{index}] {title} {url}".format_map(source) for source in page.get("sources", [])]
    if len(page["content"]) < page["totalChars"]:
        span = {"first": page["offset"] + 1, "last": page["nextOffset"] or page["totalChars"]}
        notes.append(_("Characters %(first)d-%(last)d of %(totalChars)d.") % {**page, **span})
    return notes
