"""Heavy work in a process of its own. In the service, Python would keep the memory it took."""

import gc
import logging
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar, cast

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from memories.errors import Invalid, Refusal

Result = TypeVar("Result")

logger = logging.getLogger(__name__)
_CHILD = f"import django; django.setup(); from {__name__} import work_for_parent as work; work()"


class EndedEarly(Refusal):
    code = "ended_early"
    status = 500
    template = _("An unexpected error ended the work. See the service's log.")


def run_apart(work: Callable[..., Result], progress: Callable[..., object]) -> Result:
    """Return `work(progress=progress)`, which must pickle. If `progress` raises, the work ends."""
    with subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    ) as child:
        request, replies = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
        try:
            with suppress(BrokenPipeError), request:
                pickle.dump((work, translation.get_language()), request)
            while True:
                match pickle.load(replies):  # noqa: S301
                    case "progress", arguments:
                        progress(*arguments)
                    case "refused", reason:
                        raise Invalid("%(reason)s", reason=reason)
                    case "done", result:
                        return cast(Result, result)
        except (EOFError, pickle.UnpicklingError):
            raise EndedEarly from None
        finally:
            child.kill()


def work_for_parent() -> None:
    def send(kind: str, value: object) -> None:
        pickle.dump((kind, value), sys.stdout.buffer)
        sys.stdout.buffer.flush()

    work, language = pickle.load(sys.stdin.buffer)  # noqa: S301
    translation.activate(language)
    collect_garbage_rarely()
    try:
        send("done", work(progress=lambda *arguments: send("progress", arguments)))
    except (Refusal, OSError) as error:
        # If the parent has gone, nobody is left to tell.
        with suppress(OSError):
            send("refused", str(error))
    except Exception as error:
        log_without_message(error)


def log_without_message(error: Exception) -> None:
    """An exception's own message could quote a memory."""
    trace = "".join(traceback.format_tb(error.__traceback__))
    logger.error("The work failed with %s\n%s", type(error).__name__, trace)


def collect_garbage_rarely() -> None:
    """For a process with one job. Searching for cycles takes a quarter of a large import."""
    gc.set_threshold(100_000)
