from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.verb import Verb, harmless
from memories.text import required_name


class Command(Verb):
    help = gettext_lazy("Serve the pool to an MCP client, on standard input and output.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--pool", help=_("the project that the client works in"))
        parser.add_argument(
            "--config",
            action="store_true",
            help=_("print what a client needs to start this installation, and where it goes"),
        )

    def handle(self, *, pool: str | None, config: bool, **options: Any) -> None:
        project = "" if pool is None else required_name(pool)
        if config:
            self.print_config(project)
            return
        # The SDK is slow to import, and `ecolink help` loads every verb.
        from dsh_bridge.mcp import serve

        serve(project)

    def print_config(self, project: str) -> None:
        """Only the JSON goes to standard output, so that it can be sent to a file."""
        from dsh_bridge import mcp_setup

        launch = mcp_setup.launch(project)
        self.say_json({"mcpServers": {"ecolink": launch}})
        notes = [
            "",
            _("Add that to your client's file, beside any servers in it, and restart the client:"),
            *(f"  {client}: {file}" for client, file in mcp_setup.client_files()),
            _("For Claude Code, run:"),
            f"  {mcp_setup.claude_code_command(launch)}",
        ]
        self.stdout.flush()
        self.stderr.write(harmless("\n".join(notes)), style_func=str)
