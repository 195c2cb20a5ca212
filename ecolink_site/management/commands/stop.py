from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dsh_bridge import installer
from ecolink_site.service import running
from memories.management.verb import Verb

_PATIENCE_SECONDS = 30


class Command(Verb):
    help = gettext_lazy("Stop the running service.")

    def opens_pool(self, options: dict[str, Any]) -> bool:
        # Stopping must work when the database does not.
        return False

    def handle(self, **options: Any) -> None:
        installer.suspend_autostart()
        services = running.services()
        if not services:
            self.say(_("Ecolink is not running."))
        for service in services:
            service.ask_to_stop()
        for service in services:
            if not service.ends_within(_PATIENCE_SECONDS):
                raise CommandError(_("The service at %s has not stopped yet.") % service.url)
            self.say(_("Stopped the service at %s") % service.url)
