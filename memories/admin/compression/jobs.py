"""Work that outlasts a request. One job runs at a time, and is forgotten at a restart."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from django.contrib import messages
from django.db import connection
from django.utils import translation
from django.utils.translation import gettext as _

from memories.apart import EndedEarly, log_without_message
from memories.compression.progress import Progress
from memories.errors import Conflict, Refusal


@dataclass
class Job:
    title: str
    progress: Progress = field(default_factory=Progress)
    # What to tell the user afterwards, as levels and texts of Django's messages.
    notes: list[tuple[int, str]] = field(default_factory=list)
    finished: threading.Event = field(default_factory=threading.Event)

    def note(self, level: int, text: str) -> None:
        self.notes.append((level, text))


class Runner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.job: Job | None = None

    def start(self, title: str, work: Callable[[Job], None]) -> Job:
        with self._lock:
            if self.job and not self.job.finished.is_set():
                raise Conflict(_("Other work is still running. Wait for it, or stop it."))
            job = self.job = Job(title)
        arguments = (job, work, translation.get_language())
        threading.Thread(target=_run, args=arguments, daemon=True).start()
        return job

    def collect(self) -> list[tuple[int, str]]:
        """Return a finished job's notes, once."""
        with self._lock:
            if not (job := self.job) or not job.finished.is_set():
                return []
            self.job = None
        return job.notes


def _run(job: Job, work: Callable[[Job], None], language: str) -> None:
    translation.activate(language)
    try:
        work(job)
    except Refusal as refusal:
        job.note(messages.ERROR, str(refusal))
    except Exception as error:
        log_without_message(error)
        job.note(messages.ERROR, str(EndedEarly()))
    finally:
        connection.close()
        job.finished.set()


runner = Runner()
