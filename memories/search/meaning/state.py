"""How far search by meaning has come, for programs and in words."""

from dataclasses import dataclass
from enum import StrEnum

from django.utils.translation import gettext as _

_MEGABYTE = 10**6


class State(StrEnum):
    OFF = "off"
    LOADING = "loading"
    INDEXING = "indexing"
    READY = "ready"
    FAILED = "failed"


@dataclass(frozen=True)
class Status:
    state: State
    # Bytes while the model is downloaded, and memories after that.
    done: int
    total: int
    note: str

    @classmethod
    def of(cls, state: State, done: int = 0, total: int = 0, *, cause: str = "") -> "Status":
        done = max(done, 0)
        return cls(state, done, total, _note(state, done, total, cause))


def _note(state: State, done: int, total: int, cause: str) -> str:
    match state:
        case State.READY:
            return _("Search by meaning is ready.")
        case State.INDEXING:
            read = {"done": done, "total": total}
            return _("The search model has read %(done)d of %(total)d memories.") % read
        case State.LOADING if done < total:
            sizes = {"done": done // _MEGABYTE, "total": total // _MEGABYTE}
            cause = _("Downloading the search model: %(done)d of %(total)d MB.") % sizes
        case State.LOADING:
            cause = _("Loading the search model.")
    return _("%(cause)s Meanwhile, search and recall go by words.") % {"cause": cause}
