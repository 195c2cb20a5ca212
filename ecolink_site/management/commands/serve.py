import threading
import webbrowser
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site import database, server
from ecolink_site.access.sign_in import sign_in_path
from memories import transactions
from memories.management.verb import Verb
from memories.models import Entry


class Command(Verb):
    help = gettext_lazy("Run Ecolink, and open its admin.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port", type=int, default=settings.ECOLINK_DEFAULT_PORT, help=_("0 picks a free one")
        )
        parser.add_argument("--no-open", action="store_true", help=_("do not open a browser"))
        parser.add_argument(
            "--read-only",
            action="store_true",
            help=_("serve the API without changing memories, until standard input closes"),
        )

    def opens_pool(self, options: dict[str, Any]) -> bool:
        return not options["read_only"]

    def handle(self, *, port: int, no_open: bool, read_only: bool, **options: Any) -> None:
        if read_only and not database.is_current():
            raise CommandError(_("There is no pool to read there."))
        listener = server.listen("127.0.0.1", port)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        service = server.build()
        self.say(_("Ecolink is running at %s") % url)
        if read_only:
            transactions.read_only.set()
            server.stop_when_stdin_closes(service)
        else:
            link = url + sign_in_path()
            self.say(_("Sign in with this one-time link: %s") % link)
            if not no_open:
                threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
            if (Path.home() / ".dsh-memory").exists() and not Entry.objects.exists():
                self.say(_("To bring in your dsh-ecolink memories: ecolink import ~/.dsh-memory"))
        service.run([listener])
