"""Telling the format from the content, and handing it to its reader."""

from ecolink_site.transfer.files import File, Loader
from ecolink_site.transfer.readers import dsh_ecolink
from ecolink_site.transfer.records import Records
from ecolink_site.transfer.report import Format


def read(files: list[File], loader: Loader) -> Records:
    by_name = {str(file.path): file for file in files}
    own = [by_name[name] for name in dsh_ecolink.FILES if name in by_name] or files[:1]
    loader.report.format = Format.DSH_ECOLINK
    return dsh_ecolink.read([(file, loader.json(file)) for file in own], loader.report)
