from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.access import tokens
from ecolink_site.models import Device
from memories.management.verb import Verb
from memories.text import required_name
from memories.wording import describe_time


class Command(Verb):
    help = gettext_lazy("Give another machine its own token, list them, or revoke one.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["add", "list", "revoke"])
        parser.add_argument("name", nargs="?", help=_("the machine's name"))

    def handle(self, *, action: str, name: str | None, **options: Any) -> None:
        connected = Device.objects.connected().order_by("name")
        if action == "list":
            for device in connected:
                self.say(f"{device.name}  [{device.get_kind_display()}]  {_last_seen(device)}")
            return
        name = required_name(name)
        if action == "revoke":
            if not tokens.devices_revoke(connected.filter(name=name)):
                raise CommandError(_("Nothing is connected under that name."))
            self.say(_("Revoked."))
        elif connected.filter(name=name).exists():
            raise CommandError(_("That name has a token. Revoke it, or choose another name."))
        else:
            secret = tokens.new_secret()
            tokens.device_add(name, Device.Kind.MACHINE, secret)
            self.stderr.write(_("This token is shown only once:"), style_func=str)
            self.say(secret)


def _last_seen(device: Device) -> str:
    if device.last_seen_at is None:
        return _("never used")
    return describe_time(device.last_seen_at)
