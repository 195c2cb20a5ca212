from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.verb import Verb
from memories.models import SHARED
from memories.text import required_name


class Command(Verb):
    help = gettext_lazy("Serve the pool to an MCP client, on standard input and output.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--pool", default=SHARED, help=_("the pool for new facts, such as a project's name")
        )

    def handle(self, *, pool: str, **options: Any) -> None:
        # The SDK is slow to import, and `ecolink help` loads every verb.
        from dsh_bridge.mcp import serve

        serve(required_name(pool))
