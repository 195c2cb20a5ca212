"""Checking an installation. A part that was never set up is a note, not a fault."""

import json
import os
import shlex
import sqlite3
import stat
from collections.abc import Iterator
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from django.conf import settings
from django.db import DatabaseError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from dsh_bridge import installer, plugin_copy
from ecolink_site.models import Device
from ecolink_site.service import autostart, running, server
from ecolink_site.storage import backups, home, sqlite_files
from injections.conversations import last_host
from memories import search
from memories.database.faults import storage_refusal
from memories.errors import Refusal
from memories.models import Entry
from memories.search import meaning
from memories.search.meaning.state import State
from memories.wording import command, describe_time


class Level(Enum):
    FINE = gettext_lazy("ok")
    NOTE = gettext_lazy("note")
    FAULT = gettext_lazy("FAULT")


class Finding(NamedTuple):
    level: Level
    part: str
    text: str


def examine(port: int, *, reindex: bool) -> Iterator[Finding]:
    database = _database()
    yield database
    yield from _permissions()
    yield _service(port)
    yield from _plugin()
    yield _autostart()
    if database.level is not Level.FAULT:
        yield _index(reindex=reindex)
        yield _search_model()
        yield _backups()
        yield from _host()
        yield _extension()


def _database() -> Finding:
    part, file = _("Database"), sqlite_files.location()
    try:
        home.prepare()
        if file:
            sqlite_files.verify(file, thorough=True)
        count = Entry.objects.live().count()
    except (Refusal, OSError, DatabaseError, sqlite3.Error) as error:
        return Finding(Level.FAULT, part, str(storage_refusal(error) or error))
    details = {"place": file or "PostgreSQL", "count": count}
    return Finding(Level.FINE, part, _("%(place)s. Memories: %(count)d.") % details)


def _index(*, reindex: bool) -> Finding:
    part = _("Search index")
    if reindex:
        search.rebuild()
    search.catch_up()
    if search.is_sound():
        return Finding(Level.FINE, part, _("It matches the pool."))
    return Finding(Level.FAULT, part, _("It is damaged. Run “%s”.") % command("doctor --reindex"))


def _search_model() -> Finding:
    status = meaning.status_of_service()
    level = Level.FINE if status.state == State.READY else Level.NOTE
    return Finding(level, _("Search model"), status.note)


def _permissions() -> Iterator[Finding]:
    # Windows has no such bits: the folder takes the access list of the user's profile.
    if os.name == "nt":
        return
    part, folder = _("Permissions"), settings.ECOLINK_HOME
    private = [folder, settings.ECOLINK_TOKEN_FILE, settings.ECOLINK_SECRET_KEY_FILE]
    paths = [path for path in (*private, sqlite_files.location()) if path and path.exists()]
    exposed = [path for path in paths if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]
    locked = [path for path in paths if not os.access(path, os.R_OK | os.W_OK)]
    if exposed or locked:
        chmod = shlex.join(["chmod", "u+rwX,go-rwx", *map(str, dict.fromkeys(exposed + locked))])
        advice = _("You, and nobody else, should be able to read and write the pool. Run: %s")
        yield Finding(Level.FAULT, part, advice % chmod)
    else:
        yield Finding(Level.FINE, part, _("Only you can open %s") % folder)


def _service(port: int) -> Finding:
    part = _("Service")
    if services := running.services():
        urls = ", ".join(service.url for service in services)
        return Finding(Level.FINE, part, _("Ecolink is running at %s") % urls)
    try:
        server.listen(server.LOOPBACK, port).close()
    except server.PortUnavailable:
        advice = _("Another program holds port %(port)d. Stop it, or give “%(serve)s” a --port.")
        return Finding(Level.FAULT, part, advice % {"port": port, "serve": command("serve")})
    return Finding(Level.NOTE, part, str(running.NotRunning()))


def _backups() -> Finding:
    part = _("Backups")
    if not sqlite_files.location():
        return Finding(Level.NOTE, part, str(backups.NotSQLite()))
    if usable := backups.usable():
        return Finding(Level.FINE, part, _("The newest is %s") % usable[-1])
    return Finding(Level.NOTE, part, _("None yet. “%s” takes one now.") % command("backup"))


def _plugin() -> Iterator[Finding]:
    part, status = _("DSH plugin"), installer.status()
    for problem in status.problems:
        yield Finding(Level.FAULT, part, problem)
    if status.problems:
        return
    if status.installed:
        yield Finding(Level.FINE, part, _("Installed in %s") % installer.patch_path())
    else:
        yield Finding(Level.NOTE, part, _("Not installed. Run “%s”.") % command("dsh install"))


def _host() -> Iterator[Finding]:
    part, host = _("DSH host"), last_host()
    if host is None:
        if installer.status().installed:
            yield Finding(Level.NOTE, part, _("No contact yet. Start DSH and send a message."))
        return
    tested = _tested_host()
    contact = f"{host}. {_last_contact(host.last_seen_at)}"
    if host.version == tested:
        yield Finding(Level.FINE, part, contact)
    else:
        caution = _("Ecolink is tested with DSH %s only.") % tested
        yield Finding(Level.NOTE, part, f"{contact} {caution}")


def _tested_host() -> str:
    package = json.loads((plugin_copy.SOURCE / "package.json").read_bytes())
    return str(package["dsh"]["compatibility"])


def _extension() -> Finding:
    part = _("Browser extension")
    connected = Device.objects.connected().extensions()
    if contacts := [device.last_seen_at or device.created_at for device in connected]:
        return Finding(Level.FINE, part, _last_contact(max(contacts)))
    return Finding(Level.NOTE, part, _("Not connected. Run “%s”.") % command("extension"))


def _autostart() -> Finding:
    part = _("Start at login")
    if not autostart.is_on():
        return Finding(Level.NOTE, part, _("Off. “%s” turns it on.") % command("autostart on"))
    try:
        autostart.require_within_reach()
    except autostart.OutOfReach as refusal:
        return Finding(Level.FAULT, part, str(refusal))
    if autostart.starts_this_installation():
        return Finding(Level.FINE, part, _("On."))
    advice = _("It starts another installation, or one that moved. Run “%s”.") % command(
        "autostart on"
    )
    return Finding(Level.FAULT, part, advice)


def _last_contact(moment: datetime) -> str:
    return _("Last contact: %s.") % describe_time(moment)
