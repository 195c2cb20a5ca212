from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.storage import backups
from memories.files import user_path
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Copy the database. Safe while Ecolink is running.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=user_path,
            help=_("a file or folder; by default, the backup folder"),
        )

    def handle(self, *, path: Path | None, **options: Any) -> None:
        file = backups.take_elsewhere(path) if path else backups.take(backups.Reason.MANUAL)
        self.say(_("Backed up to %s") % file)
