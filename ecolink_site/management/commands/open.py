from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.management.signing_in import offer_sign_in
from ecolink_site.service import running
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Sign in to the admin of the running service.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--no-open", action="store_true", help=_("do not open a browser"))

    def handle(self, *, no_open: bool, **options: Any) -> None:
        services = running.services()
        if not services:
            raise running.NotRunning
        offer_sign_in(self, services[0].url, open_browser=not no_open)
