from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from memories.files import user_path
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Write the pool to one JSON file, or to a folder of Markdown files.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            type=user_path,
            help=_("a name not yet in use; by default, a dated one"),
        )
        parser.add_argument(
            "--markdown", action="store_true", help=_("write each current text as a Markdown file")
        )
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, path: Path | None, markdown: bool, **options: Any) -> None:
        from ecolink_site.transfer.exporting import default_name, json_file, markdown_files

        default = Path(default_name() + ("" if markdown else ".json"))
        path = (path or default).absolute()
        count = (markdown_files.export_markdown if markdown else json_file.export_json)(path)
        result = {"path": str(path), "entries": count}
        if options["json"]:
            self.say_json(result)
        else:
            message = ngettext(
                "Exported %(entries)d memory to %(path)s",
                "Exported %(entries)d memories to %(path)s",
                count,
            )
            self.say(message % result)
