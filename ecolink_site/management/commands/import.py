from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories import search
from memories.errors import Busy
from memories.files import user_path
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Bring in memories from DeepSeek, Markdown, an export or another tool.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths",
            metavar="path",
            nargs="+",
            type=user_path,
            help=_("a file, a folder or a ZIP archive"),
        )
        parser.add_argument(
            "--answers",
            action="store_true",
            help=_("from a DeepSeek export, also save each complete answer as an artifact"),
        )
        parser.add_argument(
            "--dry-run", action="store_true", help=_("show what would happen, and change nothing")
        )
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, paths: list[Path], answers: bool, dry_run: bool, **options: Any) -> None:
        from ecolink_site.transfer.files import files_at
        from ecolink_site.transfer.importing import collect_garbage_rarely, import_files

        collect_garbage_rarely()
        files = [file for path in paths for file in files_at(path)]
        with _progress_bars() as progress:
            report = import_files(files, answers=answers, dry_run=dry_run, progress=progress)
            if not dry_run:
                # The import has committed, and the service would finish the index.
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


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    """A bar on standard error for each stage that takes long enough to need one."""
    from tqdm import tqdm

    bars = {}
    with ExitStack() as current:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in bars:
                current.close()
                layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{remaining}]"
                bar = tqdm(desc=stage, total=total, delay=0.5, bar_format=layout)
                bars[stage] = current.enter_context(bar)
            bars[stage].total = total
            bars[stage].update(done - bars[stage].n)

        yield show
