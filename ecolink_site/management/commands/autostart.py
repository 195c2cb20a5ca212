from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.service import autostart, server
from memories.management.verb import Verb
from memories.wording import command


class Command(Verb):
    help = gettext_lazy("Start Ecolink whenever you log in.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("switch", choices=["on", "off"])
        parser.add_argument(
            "--port", type=server.port_number, default=settings.ECOLINK_DEFAULT_PORT
        )

    def opens_pool(self, options: dict[str, Any]) -> bool:
        return bool(options["switch"] == "on")

    def handle(self, *, switch: str, port: int, **options: Any) -> None:
        if switch == "on":
            autostart.turn_on(port)
            self.say(
                _("Ecolink will start at your next login. “%s” starts it now.") % command("serve")
            )
        else:
            autostart.turn_off()
            self.say(_("Ecolink will no longer start at login."))
