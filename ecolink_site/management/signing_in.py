"""Handing the owner a sign-in link, for `serve` and `open`."""

import threading
import webbrowser

from django.conf import settings
from django.utils.translation import gettext as _

from ecolink_site.access.sign_in import sign_in_path
from memories.management.verb import Verb


def offer_sign_in(verb: Verb, url: str, *, open_browser: bool) -> None:
    # The browser gets a link of its own, so that the printed one still works in another.
    path = sign_in_path()
    verb.say(_("Sign in with this one-time link: %s") % f"{url}{path}")
    for host in settings.ECOLINK_PUBLIC_HOSTS:
        verb.say(_("Or, from another machine: %s") % f"https://{host}{path}")
    if open_browser:
        # On a thread, since a browser in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[url + sign_in_path()]).start()
