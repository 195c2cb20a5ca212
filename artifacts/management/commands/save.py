import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from artifacts.services import artifact_save
from memories.errors import NameInUse, TooLarge
from memories.files import user_path
from memories.management.verb import Verb
from memories.models import Source
from memories.queries.rows import row_of
from memories.services.entries import Provenance
from memories.text import MAX_CONTENT_BYTES, decode_file

# Room for a byte order mark, and one byte more to tell "too large" without reading it all.
_READ_LIMIT = MAX_CONTENT_BYTES + 4


class Command(Verb):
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
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, name: str, file: str, replace: str, **options: Any) -> None:
        with sys.stdin.buffer if file == "-" else user_path(file).open("rb") as stream:
            data = stream.read(_READ_LIMIT)
        if len(data) == _READ_LIMIT:
            raise TooLarge(limit=MAX_CONTENT_BYTES)
        by = Provenance(Source.CLI)
        try:
            saved = artifact_save(name, decode_file(data), by, expected_version=replace)
        except NameInUse as taken:
            advice = _("To save a new version of it, add: --replace %(version)s") % taken.details
            raise CommandError(f"{taken} {advice}") from taken
        row = row_of(saved.entry)
        if options["json"]:
            self.say_json(row)
        else:
            self.say(_("Saved “%(key)s” (%(chars)d characters, ref %(ref)s).") % row)
