from collections.abc import Callable
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from memories.errors import Refusal

_STEPS_PER_REPORT = 500


class Stopped(Refusal):
    code = "stopped"
    template = _("Stopped at your request.")


@dataclass
class Progress:
    """How far long work has come. Another thread may read it, and ask the work to stop."""

    total: int = 0
    done: int = 0
    stopping: bool = False

    def check(self) -> None:
        if self.stopping:
            raise Stopped

    def step(self) -> None:
        self.check()
        self.done += 1

    def follow(self, done: int, total: int) -> None:
        self.check()
        self.done, self.total = done, total


class Relayed(Progress):
    """The progress of another process, which `tell` passes on now and then."""

    def __init__(self, tell: Callable[[int, int], object]) -> None:
        super().__init__()
        self.tell = tell

    def step(self) -> None:
        super().step()
        if self.done % _STEPS_PER_REPORT == 0:
            self.tell(self.done, self.total)
