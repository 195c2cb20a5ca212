import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from artifacts.services import artifact_save
from memories.database.transactions import writing
from memories.errors import NameInUse, TooLarge
from memories.files import user_path
from memories.management.entry_verb import BY_COMMAND, EntryVerb, destination
from memories.text import MAX_CONTENT_BYTES, decode_file

# Room for a byte order mark, and one byte more to tell "too large" without reading it all.
_READ_LIMIT = MAX_CONTENT_BYTES + 4


class Command(EntryVerb):
    help = gettext_lazy("Save a file, or standard input, as an artifact.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help=_("the artifact's name"))
        parser.add_argument("file", nargs="?", default="-", help=_("a UTF-8 text file"))
        parser.add_argument(
            "--replace",
            default="",
            metavar="VERSION",
            help=_("save over the artifact of that name, whose current version this is"),
        )
        self.add_destination(parser)
        parser.add_argument(
            "--private", action="store_const", const=True, help=_("keep it from models")
        )
        super().add_arguments(parser)

    def handle(self, *, name: str, file: str, replace: str, **options: Any) -> None:
        with sys.stdin.buffer if file == "-" else user_path(file).open("rb") as stream:
            data = stream.read(_READ_LIMIT)
        if len(data) == _READ_LIMIT:
            raise TooLarge(limit=MAX_CONTENT_BYTES)
        try:
            with writing():
                saved = artifact_save(
                    name,
                    decode_file(data),
                    BY_COMMAND,
                    pool_id=destination(options["pool"]),
                    private=options["private"],
                    expected_version=replace,
                )
        except NameInUse as taken:
            if self.wants_json:
                raise
            advice = _("To save a new version of it, add: --replace %(version)s") % taken.details
            raise CommandError(f"{taken} {advice}") from taken
        self.report(_("Saved:"), saved.entry)
