import os
from argparse import ArgumentParser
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
            help=_("a file or folder; by default, the backup folder"),
        )

    def handle(self, *, path: str | None, **options: Any) -> None:
        if path and path.endswith(("/", os.sep)):
            user_path(path).mkdir(parents=True, exist_ok=True)
        file = (
            backups.take_elsewhere(user_path(path)) if path else backups.take(backups.Reason.MANUAL)
        )
        self.say(_("Backed up to %s") % file)
