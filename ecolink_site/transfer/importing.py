"""An import from start to end: all of it or none."""

from django.db import transaction

from ecolink_site.transfer import readers, writer
from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.progress import Progress, unseen
from ecolink_site.transfer.report import Report
from memories.transactions import writing


def import_files(
    files: list[File], *, dry_run: bool = False, progress: Progress = unseen
) -> Report:
    report = Report(dry_run=dry_run)
    records = readers.read(files, Loader(report))
    with writing():
        writer.store(records, report, progress)
        transaction.set_rollback(dry_run)
    return report
