"""The base of the verbs that work on one memory."""

from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from memories.errors import Ambiguous
from memories.management.verb import Verb
from memories.models import SHARED, Entry, Source
from memories.queries.descriptions import describe_row
from memories.queries.lookup import entry_find
from memories.queries.rows import row_of
from memories.services.entries import Provenance
from memories.services.pools import pool_choose

BY_COMMAND = Provenance(Source.CLI)


def destination(pool: str) -> str:
    """The id of the pool that `--pool` names. The caller is writing, so a refusal makes none."""
    return pool_choose(pool) if pool else SHARED


class EntryVerb(Verb):
    help: Any  # a lazy translation

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def add_name(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="+", help=_("its ref, id, whole name or POOL/NAME"))

    def add_destination(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--pool", default="", help=_("the pool to put it in; a new name makes a project")
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        self.wants_json = options["json"]
        return super().execute(*args, **options)

    def find(self, name: list[str], pool: str = "") -> Entry:
        """Shows the candidates of a name that several memories have."""
        try:
            return entry_find(" ".join(name), pool=pool)
        except Ambiguous as ambiguous:
            if not self.wants_json:
                self.say("\n".join(map(describe_row, ambiguous.details["items"])))
            raise

    def report(self, outcome: str, entry: Entry) -> None:
        if self.wants_json:
            self.say_json(row_of(entry))
        else:
            self.say(f"{outcome}\n{describe_row(row_of(entry))}")
