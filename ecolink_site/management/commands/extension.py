from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.service import extension_folder
from memories.management.verb import Verb


class Command(Verb):
    help = gettext_lazy("Prepare the browser extension, and show how to load it.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help=_("print the folder as JSON"))

    def handle(self, *, json: bool, **options: Any) -> None:
        folder = str(extension_folder.install())
        if json:
            self.say_json({"folder": folder})
            return
        self.say(_("The extension is in this folder, which stays the same across upgrades:"))
        self.say(f"\n  {folder}\n\n")
        steps = (
            _("Open chrome://extensions or edge://extensions, and turn on Developer mode."),
            _("Choose “Load unpacked”, and pick the folder.")
            + " "
            + _("If the dialog does not show it, paste its path; on a Mac, press ⌘⇧G first."),
            _("With Ecolink running, click its icon in the browser's toolbar, then “Connect”."),
        )
        for number, step in enumerate(steps, 1):
            self.say(f"{number}. {step}")
