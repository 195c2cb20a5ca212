from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories import search
from memories.management.verb import Verb
from memories.models import Kind, Policy
from memories.queries.catalog import DEFAULT_ROWS, catalog_page
from memories.queries.descriptions import describe_row, describe_span
from memories.queries.scope import Scope
from memories.text import check_storable


class Command(Verb):
    help = gettext_lazy("List memories, or search them.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="*", help=_("words to search for"))
        parser.add_argument("--pool", default="", help=_("a pool's id or name"))
        parser.add_argument("--kind", default="", choices=Kind.values)
        parser.add_argument("--policy", default="", choices=Policy.values)
        parser.add_argument("--since", metavar="DATE", help=_("written on or after, as 2026-01-31"))
        parser.add_argument("--offset", type=int, default=0, help=_("rows to skip"))
        parser.add_argument("--limit", type=int, default=DEFAULT_ROWS, help=_("rows to show"))
        parser.add_argument("--json", action="store_true", help=_("print JSON"))

    def handle(self, *, words: list[str], offset: int, limit: int, **options: Any) -> None:
        if offset < 0 or limit < 1:
            raise CommandError(_("--offset starts at 0, and --limit at 1."))
        scope = Scope(
            pool=check_storable(options["pool"]),
            kind=options["kind"],
            policy=options["policy"],
            since=options["since"],
        )
        if words:
            search.catch_up_briefly()
        query = check_storable(" ".join(words))
        catalog = catalog_page(query, scope, offset=offset, limit=limit, max_rows=limit)
        if options["json"]:
            self.say_json(catalog)
            return
        for row in catalog["items"]:
            self.say(describe_row(row))
        self.say(describe_span(catalog))
        if catalog["nextOffset"]:
            self.say(_("For more, add: --offset %(nextOffset)d") % catalog)
