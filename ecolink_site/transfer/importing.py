"""An import from start to end: all of it or none."""

from django.db import transaction
from django.utils.translation import gettext as _

from ecolink_site.transfer import readers, writer
from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.progress import Progress, unseen
from ecolink_site.transfer.repairs import repair
from ecolink_site.transfer.report import Count, Format, Report
from memories.errors import Invalid
from memories.transactions import writing


def import_files(
    files: list[File], *, answers: bool = False, dry_run: bool = False, progress: Progress = unseen
) -> Report:
    """`answers` also saves a DeepSeek export's answers. A dry run does it all, then rolls back."""
    report = Report(dry_run=dry_run)
    records = readers.read(files, Loader(report, progress), answers=answers)
    repair(records, report)
    is_empty = not (records.entries or records.suggestions or report.counts[Count.CHATS])
    if is_empty and report.counts[Count.LEFT_OUT]:
        raise Invalid(_("Nothing could be imported. %(reason)s"), reason=report.notes[-1])
    if answers and report.format != Format.DEEPSEEK:
        report.note(_("Answers are saved only from a DeepSeek account export."))
    with writing():
        writer.store(records, report, progress)
        if dry_run:
            transaction.set_rollback(True)
    return report
