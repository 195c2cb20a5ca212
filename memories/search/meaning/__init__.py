"""Search by meaning. Only the service loads the model: commands and MCP ask the service.

Importing this package loads neither NumPy nor the model's runtime.
"""

import atexit
from collections.abc import Callable, Collection
from functools import cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from memories.models import Entry
from memories.models.meaning import Replacement
from memories.search.meaning import files
from memories.search.meaning.state import State, Status
from memories.search.meaning.worker import Worker
from memories.wording import command

if TYPE_CHECKING:
    from memories.search.meaning.index import Index
    from memories.search.meaning.matrix import Similarities, Vectors

OFF = "off"

_worker: Worker | None = None


def start(say: Callable[[str], object]) -> None:
    """Begin in the background, and tell `say` of a download or a failure."""
    global _worker
    if not _is_off():
        _worker = Worker(say)
        _worker.start()
        atexit.register(_worker.stop)


def status() -> Status:
    if _worker:
        return _worker.status()
    if _is_off():
        return Status.of(
            State.OFF, cause=_("ECOLINK_SEARCH_MODEL has turned the search model off.")
        )
    cause = _("The search model runs only in “%(command)s”.") % {"command": command("serve")}
    return Status.of(State.OFF, cause=cause)


def status_of_service() -> Status:
    reply = _ask_service("GET", "/status")
    return Status(**reply["semantic"]) if reply else status()


def is_behind() -> bool:
    """Whether the service's model, which may still be loading from disk, has entries to reach."""
    state = (status() if _worker else status_of_service()).state
    return state == State.INDEXING or (state == State.LOADING and files.converted_folder().exists())


def similarities(question: str) -> "Similarities | None":
    """None while there is no model to ask."""
    if index := _index():
        return index.compare(question)
    reply = None if _worker else _ask_service("POST", "/similarities", {"question": question})
    if not reply or not reply["similarities"]:
        return None
    from memories.search.meaning.matrix import Similarities

    return Similarities.from_json(reply["similarities"])


def fact_vectors(entry_ids: Collection[int]) -> "dict[int, Vectors]":
    index = _index()
    return index.matrix.fact_vectors(entry_ids) if index else {}


def unjudged(entry_ids: Collection[int]) -> set[int]:
    """Those that the running model has yet to reach, and so may still make private."""
    if not (_worker and _worker.is_judging):
        return set()
    waiting = Entry.objects.filter(id__in=entry_ids).unjudged()
    return set(waiting.values_list("id", flat=True))


def replacements(entry_ids: Collection[int]) -> dict[int, int]:
    """For each of these facts that seems outdated, the newer fact likeliest to replace it.

    Mere namesakes are left for the user to decide on: one allergy does not replace another.
    """
    return dict(_stated_pairs().filter(old__in=entry_ids))


@cache
def _stated_pairs() -> "QuerySet[Replacement, tuple[int, int]]":
    """Building this query takes longer than running it, and each recall asks twice."""
    pairs = Replacement.objects.undecided().filter(stated=True)
    return pairs.order_by("likelihood").values_list("old", "new")


def _index() -> "Index | None":
    return _worker.index if _worker else None


def _is_off() -> bool:
    return bool(settings.ECOLINK_SEARCH_MODEL.lower() == OFF)


def _ask_service(method: str, path: str, body: object = None) -> Any:
    return None if _is_off() else import_string(settings.ECOLINK_ASK_SERVICE)(method, path, body)
