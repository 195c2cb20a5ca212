from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.storage import backups
from ecolink_site.storage.restoring import restore
from memories.files import user_path
from memories.management.verb import Verb
from memories.models import Entry
from memories.wording import command


class Command(Verb):
    help = gettext_lazy("Put a backup in the pool's place, or list the backups.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "file", nargs="?", type=user_path, help=_("a backup's path or listed name")
        )

    def opens_pool(self, options: dict[str, Any]) -> bool:
        return False

    def handle(self, *, file: Path | None, **options: Any) -> None:
        if file is None:
            self.list_backups()
            return
        listed = backups.folder() / file
        previous = restore(listed if listed.exists() and not file.exists() else file)
        self.say(_("Restored. Memories in the pool: %d") % Entry.objects.live().count())
        if previous:
            self.say(_("The database that it replaced is kept as %s") % previous)

    def list_backups(self) -> None:
        backups.source()
        usable = backups.usable()
        if not usable:
            raise CommandError(
                _(
                    "There are no backups in %s. Give the path of one that you kept elsewhere,"
                    " or move the database file away and import an export."
                )
                % backups.folder()
            )
        self.say(_("Backups in %s, oldest first:") % backups.folder())
        for file in usable:
            self.say(f"  {file.name}")
        self.say(_("To restore the newest: %s") % command(f"restore {usable[-1].name}"))
