"""Which services run on this data folder, and asking them to stop.

Each holds a lock on a file named for its port. Unlike a process id, a lock cannot outlive its
process; and unlike a signal, removing a file asks politely on every system.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_lazy as _
from filelock import FileLock, Timeout

from memories.errors import Refusal
from memories.files import replace_file


class NotRunning(Refusal):
    template = _("Ecolink is not running. Start it with “ecolink serve”.")


@dataclass(frozen=True)
class Service:
    port: int
    url: str

    @property
    def address_file(self) -> Path:
        return _folder() / f"{self.port}.url"

    @property
    def lock(self) -> FileLock:
        return FileLock(self.address_file.with_suffix(".lock"))

    @contextmanager
    def announced(self) -> Iterator[None]:
        with self.lock:
            replace_file(self.address_file, self.url.encode())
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
    known = (Service(int(file.stem), file.read_text("utf-8")) for file in files)
    return [service for service in known if not service.ends_within(0)]


def _folder() -> Path:
    return settings.ECOLINK_HOME / "running"
