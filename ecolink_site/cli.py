"""The `ecolink` command. Each verb is a Django management command."""

import io
import os
import sqlite3
import sys
from collections.abc import Iterator

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.core.management.base import CommandError
from django.db import DatabaseError
from django.utils.translation import gettext as _

from ecolink_site import __version__
from memories.database.faults import storage_refusal
from memories.errors import Refusal
from memories.management.verb import Verb, harmless
from memories.wording import PROGRAM, command

_INTERRUPTED = 130
_HELP = {"help", "--help", "-h"}


def main() -> None:
    # Set, not defaulted: the caller may be working on a Django project of their own.
    os.environ["DJANGO_SETTINGS_MODULE"] = "ecolink_site.settings"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A GBK console cannot show an emoji, which is no reason to fail.
            stream.reconfigure(errors="replace", line_buffering=True)
    try:
        django.setup()
        _dispatch(*sys.argv[1:])
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (CommandError, Refusal, ImproperlyConfigured, OSError) as error:
        sys.exit(harmless(str(error)))
    except (DatabaseError, sqlite3.Error) as error:
        if refusal := storage_refusal(error):
            sys.exit(str(refusal))
        raise
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)


def _dispatch(name: str = "help", *arguments: str) -> None:
    if name in _HELP:
        topics = [word for word in arguments if word not in _HELP]
        return _dispatch(topics[0], "--help") if topics else _print_help()
    if name in {"version", "--version"}:
        return print(__version__)
    if name not in get_commands():
        advice = _("Unknown command “%(name)s”. Run “%(help)s” for the list.")
        raise CommandError(advice % {"name": name, "help": command("help")})
    verb = load_command_class(get_commands()[name], name)
    if not isinstance(verb, Verb):
        return execute_from_command_line(sys.argv)
    parser = verb.create_parser(PROGRAM, name)
    parser.called_from_command_line = True
    options = vars(parser.parse_args(arguments))
    if verb.opens_pool(options):
        from ecolink_site.storage import home

        home.prepare()
    verb.execute(**options)
    return None


def _print_help() -> None:
    print(_("Usage: %s COMMAND [--help]") % PROGRAM, end="\n\n")
    for name, verb in verbs():
        print(f"  {name:<11}{verb.help}")


def verbs() -> Iterator[tuple[str, Verb]]:
    for name, app in sorted(get_commands().items()):
        if not app.startswith("django") and isinstance(verb := load_command_class(app, name), Verb):
            yield name, verb
