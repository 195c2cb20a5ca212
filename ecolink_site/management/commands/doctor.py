from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.service import doctor, server
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Check this installation, and say how to mend what is wrong.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=server.port_number, default=settings.ECOLINK_DEFAULT_PORT
        )
        parser.add_argument("--reindex", action="store_true", help=_("rebuild the search index"))

    def opens_pool(self, options: dict[str, Any]) -> bool:
        # Opening it is the first check.
        return False

    def handle(self, *, port: int, reindex: bool, **options: Any) -> None:
        faults = 0
        for level, part, text in doctor.examine(port, reindex=reindex):
            self.say(f"[{level.value}] {part}: {text}")
            faults += level is doctor.Level.FAULT
        if faults:
            raise CommandError(_("Faults to mend: %d") % faults)
