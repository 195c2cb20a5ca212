from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.entry_verb import EntryVerb
from memories.services.trash import entry_trash


class Command(EntryVerb):
    help = gettext_lazy("Move a memory to the trash.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_name(parser)
        parser.add_argument("--pool", default="", help=_("a pool's id or name"))
        super().add_arguments(parser)

    def handle(self, *, name: list[str], pool: str, **options: Any) -> None:
        entry = self.find(name, pool)
        entry_trash(entry.ref, entry.version)
        self.report(_("Moved to the trash, from which the admin can restore it:"), entry)
