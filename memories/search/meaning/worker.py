"""The service's background thread: it fetches and loads the model, then keeps the index."""

import logging
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import DatabaseError, connection
from django.utils.translation import gettext_lazy as _

from memories.errors import Busy, Refusal
from memories.models import Entry, Preferences
from memories.search.meaning import files
from memories.search.meaning.state import State, Status

if TYPE_CHECKING:
    from memories.search.meaning.index import Index

_TICK_SECONDS = 0.2
# A run of saves goes first, but not for ever.
_MAX_DEFERRED_TICKS = 10
_FIRST_RETRY_SECONDS = 5
_LAST_RETRY_SECONDS = 3600

logger = logging.getLogger(__name__)


class CannotRun(files.Unavailable):
    template = _("The search model cannot run on this computer (%(reason)s).")


class Stalled(files.Unavailable):
    template = _("Search by meaning has stopped (%(reason)s), and will be tried again.")


class _Interrupted(Exception):
    """The service is stopping, or the user has chosen another source."""


class Worker(threading.Thread):
    def __init__(self, say: Callable[[str], object]) -> None:
        super().__init__(name="search by meaning", daemon=True)
        self.index: Index | None = None
        self._say = say
        self._stopping = threading.Event()
        self._failure: files.Unavailable | None = None
        self._source = ""
        self._downloaded = (0, 0)
        self._furthest = 0
        self._owes_news = False

    @property
    def is_judging(self) -> bool:
        """Also in the seconds that a model which is already here takes to load."""
        return bool(self.index) or (not self._failure and files.converted_folder().exists())

    def status(self) -> Status:
        if index := self.index:
            waiting, total = index.backlog(), Entry.objects.live().count()
            return Status.of(State.INDEXING if waiting else State.READY, total - waiting, total)
        if failure := self._failure:
            return Status.of(State.FAILED, cause=failure.reworded())
        return Status.of(State.LOADING, *self._downloaded)

    def stop(self) -> None:
        """Python must not end while this thread is inside the model's runtime."""
        self._stopping.set()
        self.join(_FIRST_RETRY_SECONDS if self.index else _TICK_SECONDS)

    def run(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while not self._stopping.is_set():
            self._downloaded, furthest = (0, 0), self._furthest
            try:
                self._keep(self._open())
            except _Interrupted:
                pass
            except Exception as error:
                self._fail(error)
                # A poor connection that gets a little further each time is worth keeping at.
                delay = _FIRST_RETRY_SECONDS if self._furthest > furthest else delay
                self._wait_for_retry(delay)
                delay = min(2 * delay, _LAST_RETRY_SECONDS)
            finally:
                connection.close()

    def _open(self) -> "Index":
        # Before the download, which is of no use without them.
        try:
            from memories.search.meaning.encoder import Encoder
            from memories.search.meaning.index import Index
        except (ImportError, OSError) as error:
            raise CannotRun(reason=error) from error
        self._source = _source()
        folder = files.ready_folder(self._source, self._note_download)
        try:
            encoder = Encoder(folder)
        except (RuntimeError, OSError) as error:
            # The converted copy may be damaged, so the next try makes another.
            shutil.rmtree(folder, ignore_errors=True)
            raise CannotRun(reason=error) from error
        return Index(encoder)

    def _keep(self, index: "Index") -> None:
        self.index, self._failure = index, None
        deferred = 0
        while not self._stopping.is_set():
            if index.follow() and deferred < _MAX_DEFERRED_TICKS:
                deferred += 1
            elif self._work(index):
                deferred = 0
                continue
            elif self._owes_news and not index.backlog():
                self._tell()
            self._stopping.wait(_TICK_SECONDS)

    def _work(self, index: "Index") -> bool:
        try:
            return index.work(self._stopping.is_set)
        except Busy:
            # Another program is writing for minutes on end, and the batch still waits.
            return False

    def _note_download(self, done: int, total: int) -> None:
        before, known = self._downloaded
        self._downloaded, self._failure = (done, total), None
        self._furthest = max(self._furthest, done)
        if not known or 10 * done // total > 10 * before // total:
            self._tell()
        if done >> 20 > before >> 20 and self._is_interrupted():
            raise _Interrupted

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, Refusal | OSError | DatabaseError):
            # Without its message, which could quote a memory.
            logger.error("Search by meaning failed", exc_info=_without_message(error))
        told = str(self._failure)
        if isinstance(error, files.Unavailable):
            self._failure = error
        else:
            reason = error if isinstance(error, Refusal | OSError) else type(error).__name__
            self._failure = Stalled(reason=str(reason))
        self.index = None
        if str(self._failure) != told:
            self._tell()

    def _wait_for_retry(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end and not self._stopping.wait(1):
            with suppress(DatabaseError):
                if self._is_interrupted():
                    self._failure = None
                    return

    def _is_interrupted(self) -> bool:
        return self._stopping.is_set() or _source() != self._source

    def _tell(self) -> None:
        status = self.status()
        # An ordinary start says nothing, but whoever has read of a delay is told of its end.
        self._owes_news = status.state != State.READY
        # Nobody may be reading the service's output any more.
        with suppress(OSError, ValueError):
            self._say(status.note)


def _source() -> str:
    return settings.ECOLINK_SEARCH_MODEL or Preferences.load().search_model_source


def _without_message(error: Exception) -> Exception:
    return RuntimeError(type(error).__name__).with_traceback(error.__traceback__)
