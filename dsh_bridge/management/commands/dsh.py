import re
from argparse import ArgumentParser
from typing import Any
from urllib.parse import urlsplit

from django.core.management.base import CommandError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.management.verb import Verb
from memories.wording import command

_ADDRESS = re.compile(r"https?://(\[[\da-fA-F:]+]|[\w.-]+)(:(?P<port>\d{1,5}))?(/[^\s?#@]*)?")


class Command(Verb):
    help = gettext_lazy("Install the plugin in DSH, or remove it.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["install", "uninstall"])
        parser.add_argument(
            "--service-url",
            default="",
            metavar="URL",
            help=_("where Ecolink runs, if not on this machine's usual port"),
        )

    def opens_pool(self, options: dict[str, Any]) -> bool:
        return bool(options["action"] == "install")

    def handle(self, *, action: str, service_url: str, **options: Any) -> None:
        if action == "install":
            self.install(service_url.strip())
        else:
            self.uninstall()

    def install(self, url: str) -> None:
        from dsh_bridge import installer

        address = _ADDRESS.fullmatch(url)
        if url and not (address and 0 < int(address["port"] or 80) < 2**16):
            raise CommandError(_("--service-url takes an address such as http://127.0.0.1:17521."))
        if installer.install(url.rstrip("/")):
            self.say(_("dsh-ecolink's adapter is now disabled, since its commands would clash."))
        self.say(_("The plugin is installed in %s. Restart DSH.") % installer.patch_path())
        if url and not re.match(r"http://(127\.0\.0\.1|localhost|\[::1])(:|/|$)", url):
            self.say(
                _("Run “%(command)s” on %(host)s, and put the token in adapter.serviceToken.")
                % {"command": command("token add NAME"), "host": urlsplit(url).hostname}
            )
        self.say(
            _(
                "By default DSH uploads its session log to DeepSeek, with what you type after"
                " /ecolink-… commands and their output. To stop that, add this line to %s:"
            )
            % installer.patch_path()
        )
        self.say("- {id: session-log-deepseek, config: {enabled: false}}")

    def uninstall(self) -> None:
        from dsh_bridge import installer

        if installer.uninstall():
            self.say(_("The plugin is removed from DSH. Your memories are untouched."))
        else:
            self.say(_("The plugin is not installed in %s.") % installer.dsh_home())
