from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from memories.errors import Refusal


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
