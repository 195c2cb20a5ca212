from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.transfer.files import files_at
from ecolink_site.transfer.importing import import_files
from memories import search
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Bring in memories from dsh-ecolink, DeepSeek, Markdown or an export.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help=_("a file, a folder or a ZIP archive"))
        parser.add_argument(
            "--dry-run", action="store_true", help=_("show what would happen, and change nothing")
        )
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, path: Path, dry_run: bool, **options: Any) -> None:
        report = import_files(files_at(path.expanduser()), dry_run=dry_run)
        search.catch_up()
        if options["json"]:
            return self.say_json(report.as_json())
        self.say(report.headline())
        for label, number in report.rows():
            self.say(f"{number:>8}  {label}")
        for note in report.notes:
            self.say(f"- {note}")
        return None
