from argparse import ArgumentParser
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories import search
from memories.apart import collect_garbage_rarely
from memories.errors import Busy
from memories.files import user_path
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Bring in memories from dsh-ecolink, DeepSeek, Markdown or an export.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=user_path, help=_("a file, a folder or a ZIP archive"))
        parser.add_argument(
            "--answers",
            action="store_true",
            help=_("from a DeepSeek export, also save each complete answer as an artifact"),
        )
        parser.add_argument(
            "--dry-run", action="store_true", help=_("show what would happen, and change nothing")
        )
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, path: Path, answers: bool, dry_run: bool, **options: Any) -> None:
        from ecolink_site.transfer.files import files_at
        from ecolink_site.transfer.importing import import_files
        from ecolink_site.transfer.progress import progress_bars

        collect_garbage_rarely()
        files = files_at(path)
        with progress_bars() as progress:
            report = import_files(files, answers=answers, dry_run=dry_run, progress=progress)
            if not dry_run:
                # The import has committed, and the next search would finish the index.
                with suppress(Busy):
                    search.catch_up(partial(progress, _("Indexing")))
        if options["json"]:
            self.say_json(report.as_json())
            return
        self.say(report.headline())
        for label, number in report.rows():
            self.say(f"{number:>8}  {label}")
        for note in report.notes:
            self.say(f"- {note}")
