from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.database.transactions import writing
from memories.management.entry_verb import BY_COMMAND, EntryVerb, destination
from memories.services.entries import fact_write


class Command(EntryVerb):
    help = gettext_lazy("Add a fact.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("text", nargs="+", help=_("the fact"))
        parser.add_argument("--key", help=_("its name; one in use gets a new version"))
        self.add_destination(parser)
        parser.add_argument(
            "--private", action="store_const", const=True, help=_("keep it from models")
        )
        super().add_arguments(parser)

    def handle(self, *, text: list[str], key: str | None, pool: str, **options: Any) -> None:
        with writing():
            entry, created = fact_write(
                " ".join(text),
                BY_COMMAND,
                key=key,
                pool_id=destination(pool),
                private=options["private"],
            )
        self.report(_("Added:") if created else _("Updated:"), entry)
