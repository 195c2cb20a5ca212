"""Which services run on this data folder, calling them, and asking them to stop.

Each holds a lock on a file named for its port. Unlike a process id, a lock cannot outlive its
process; and unlike a signal, removing a file asks politely on every system.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _
from filelock import FileLock, Timeout

from memories.errors import Refusal
from memories.files import replace_file
from memories.text import digest_of

_REPLY_SECONDS = 2


class NotRunning(Refusal):
    template = _("Ecolink is not running. Start it with “%(ecolink)s serve”.")


@dataclass(frozen=True)
class Service:
    port: int
    url: str
    # Services on one data folder may have different databases.
    database: str

    @classmethod
    def on_this_database(cls, port: int, url: str) -> "Service":
        return cls(port, url, _this_database())

    @property
    def address_file(self) -> Path:
        return _folder() / f"{self.port}.url"

    @property
    def lock(self) -> FileLock:
        return FileLock(self.address_file.with_suffix(".lock"))

    @contextmanager
    def announced(self) -> Iterator[None]:
        with self.lock:
            replace_file(self.address_file, f"{self.url} {self.database}".encode())
            yield

    def is_wanted(self) -> bool:
        return self.address_file.exists()

    def ends_within(self, seconds: float) -> bool:
        try:
            with self.lock.acquire(timeout=seconds):
                return True
        except Timeout:
            return False

    def ask_to_stop(self) -> None:
        self.address_file.unlink(missing_ok=True)


def services() -> list[Service]:
    files = sorted(_folder().glob("*.url"))
    known = (Service(int(one.stem), *one.read_text("utf-8").partition(" ")[::2]) for one in files)
    return [service for service in known if not service.ends_within(0)]


def ask(method: str, path: str, body: object = None) -> Any:
    """The reply of the service on this database, or None if none gives one in time."""
    from urllib.request import ProxyHandler, Request, build_opener

    from ecolink_site.access.tokens import local_token

    for service in services():
        if service.database == _this_database():
            data = None if body is None else json.dumps(body).encode()
            headers = {
                "Authorization": f"Bearer {local_token()}",
                "Accept-Language": get_language() or "",
            }
            request = Request(f"{service.url}/api/v1{path}", data, headers, method=method)  # noqa: S310
            with (
                suppress(OSError),
                build_opener(ProxyHandler({})).open(request, timeout=_REPLY_SECONDS) as reply,
            ):
                return json.load(reply)
    return None


def _this_database() -> str:
    database = settings.DATABASES["default"]
    return digest_of(*(str(database.get(part) or "") for part in ("HOST", "PORT", "NAME")))


def _folder() -> Path:
    return settings.ECOLINK_HOME / "running"
