import ipaddress
import threading
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dsh_bridge import installer
from ecolink_site.management.signing_in import offer_sign_in
from ecolink_site.service import extension_folder, running, server
from ecolink_site.storage import backups, database, sqlite_files
from ecolink_site.transfer import dsh_ecolink_folder
from memories import search
from memories.database import transactions
from memories.management.verb import Verb
from memories.models import Entry
from memories.search import meaning
from memories.wording import command


class Command(Verb):
    help = gettext_lazy("Run Ecolink, and open its admin.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--port",
            type=server.port_number,
            default=settings.ECOLINK_DEFAULT_PORT,
            help=_("0 picks a free one"),
        )
        parser.add_argument(
            "--host",
            type=ipaddress.ip_address,
            default=server.LOOPBACK,
            help=_("the IP address to listen on"),
        )
        parser.add_argument("--no-open", action="store_true", help=_("do not open a browser"))
        parser.add_argument(
            "--quiet", action="store_true", help=_("make no sign-in link, for a service's log")
        )
        parser.add_argument(
            "--read-only",
            action="store_true",
            help=_("serve the API without changing memories, until standard input closes"),
        )

    def opens_pool(self, options: dict[str, Any]) -> bool:
        return not options["read_only"]

    def handle(self, *, host: object, port: int, read_only: bool, **options: Any) -> None:
        if read_only:
            self.serve_read_only(port)
            return
        listener = server.listen(str(host), port)
        web = self.build_while_checking_database()
        # DSH and the browser load copies, which an upgrade or a moved clone leaves behind.
        installer.refresh()
        extension_folder.refresh()
        service = running.Service.on_this_database(
            listener.getsockname()[1], server.url_of(listener)
        )
        with service.announced():
            self.say(_("Ecolink is running at %s") % service.url)
            if not options["quiet"]:
                offer_sign_in(self, service.url, open_browser=not options["no_open"])
                self.mention_import()
            server.stop_after(web, lambda: self.wait_until_unwanted(service))
            server.repeat(backups.take_daily_if_due, first_after=2, every=600)
            threading.Thread(target=database.keep_settled, daemon=True).start()
            search.index_in_background()
            meaning.start(self.say)
            server.run_to_a_clean_end(web, listener)

    def serve_read_only(self, port: int) -> None:
        if not database.is_current():
            raise CommandError(
                _("There is no up-to-date pool to read. Run “%s” once to make it.")
                % command("serve")
            )
        if not settings.ECOLINK_TOKEN and not settings.ECOLINK_TOKEN_FILE.exists():
            raise CommandError(_("There is no token file. Set ECOLINK_TOKEN."))
        database.watch()
        transactions.read_only.set()
        listener, web = server.listen(server.LOOPBACK, port), server.build()
        self.say(_("Ecolink is running at %s") % server.url_of(listener))
        server.stop_after(web, server.wait_for_end_of_input)
        server.run_to_a_clean_end(web, listener)

    def build_while_checking_database(self) -> uvicorn.Server:
        """Both take a moment on a large pool, and SQLite works while Python imports."""
        with ThreadPoolExecutor(1) as other_thread:
            file = sqlite_files.location()
            check = other_thread.submit(sqlite_files.verify, file) if file else None
            web = server.build()
            if check:
                check.result()
        return web

    def mention_import(self) -> None:
        if dsh_ecolink_folder() and not Entry.objects.exists():
            self.say(
                _("To bring in your dsh-ecolink memories: %s") % command("import ~/.dsh-memory")
            )

    def wait_until_unwanted(self, service: running.Service) -> None:
        while service.is_wanted():
            time.sleep(0.5)
