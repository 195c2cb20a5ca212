"""An import from start to end."""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from contextlib import nullcontext

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from artifacts.models import SaveRequest
from ecolink_site.transfer import readers
from ecolink_site.transfer.files import File
from memories.database.transactions import writing
from memories.errors import Invalid, Refusal
from memories.models import Version
from memories.services.importing.messages import messages_harvest
from memories.services.importing.preparing import prepare
from memories.services.importing.records import RequestRecord
from memories.services.importing.report import Count, Format, Progress, Report, unseen
from memories.services.importing.storing import records_store

_CHILD = f"import django; django.setup(); from {__name__} import import_for_parent as run; run()"


def import_files(
    files: list[File], *, answers: bool = False, dry_run: bool = False, progress: Progress = unseen
) -> Report:
    """`answers` also saves a DeepSeek export's answers. A dry run does it all, then rolls back."""
    report = Report(dry_run=dry_run)
    # All that needs no database comes first, since other writers wait for the rest.
    sources = readers.read(files, report, progress, answers=answers)
    for records in sources:
        prepare(records, report, progress)
    found = report.counts[Count.CHATS] or any(one.entries or one.suggestions for one in sources)
    if not report.formats or (report.counts[Count.LEFT_OUT] and not found):
        reason = " ".join(report.notes) or _("The folder is empty.")
        raise Invalid(_("Nothing could be imported. %(reason)s"), reason=reason)
    if answers and Format.DEEPSEEK not in report.formats:
        report.note(_("Answers are saved only from a DeepSeek account export."))
    with writing() if dry_run else nullcontext():
        with writing():
            for records in sources:
                _restore_requests(records_store(records, report, progress))
        for records in sources:
            messages_harvest(records.messages, report, progress)
        if dry_run:
            transaction.set_rollback(True)
    return report


def _restore_requests(requests: list[tuple[RequestRecord, Version]]) -> None:
    """So that a save which is retried after the move still counts as a repeat."""
    SaveRequest.objects.bulk_create(
        (
            SaveRequest(
                request_id=request.id,
                name_digest=request.name_digest or "",
                version=version,
                entry_version=request.version,
            )
            for request, version in requests
        ),
        ignore_conflicts=True,
    )


def import_in_own_process(files: list[File], *, answers: bool, dry_run: bool) -> Report:
    """For the service: parsing a large file would halt all its threads, and keep its memory."""
    child = subprocess.run(
        [sys.executable, "-P", "-c", _CHILD],
        input=pickle.dumps((files, answers, dry_run, translation.get_language())),
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if child.returncode:
        raise Invalid(_("An unexpected error ended the work. See the service's log."))
    outcome: Report | str = pickle.loads(child.stdout)  # noqa: S301
    if isinstance(outcome, str):
        raise Invalid("%(reason)s", reason=outcome)
    return outcome


def import_for_parent() -> None:
    files, answers, dry_run, language = pickle.load(sys.stdin.buffer)  # noqa: S301
    translation.activate(language)
    collect_garbage_rarely()
    try:
        pickle.dump(import_files(files, answers=answers, dry_run=dry_run), sys.stdout.buffer)
    except Refusal as refusal:
        pickle.dump(str(refusal), sys.stdout.buffer)
    except Exception as error:
        # The exception's own message could quote a memory.
        traceback.print_tb(error.__traceback__)
        sys.exit(type(error).__name__)


def collect_garbage_rarely() -> None:
    """For a process with one job. Searching for cycles takes a quarter of a large import."""
    gc.set_threshold(100_000)
