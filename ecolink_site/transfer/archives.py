"""Reading a ZIP archive in place."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from ecolink_site.transfer.files import File, is_hidden, listed

_MADE_ON_WINDOWS = 0
# RuntimeError is how zipfile asks for a password.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@contextmanager
def unpacked(file: File) -> Iterator[list[File]]:
    """The members of a ZIP archive. They are read in place, and never written anywhere."""
    with file.open() as stream:
        with _zip_errors(file):
            archive = _archive(stream)
        members = _without_outer_folders(listed(_members(file, archive)))
        yield [member for member in members if not any(map(is_hidden, member.path.parts))]


def _archive(stream: IO[bytes]) -> zipfile.ZipFile:
    """Neither says so in the archive, but Chinese Windows names files in GBK and macOS in UTF-8."""
    members = zipfile.ZipFile(stream).infolist()
    from_windows = any(member.create_system == _MADE_ON_WINDOWS for member in members)
    likely, other = ("gbk", "utf-8") if from_windows else ("utf-8", "gbk")
    try:
        return zipfile.ZipFile(stream, metadata_encoding=likely)
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream, metadata_encoding=other)


def _members(file: File, archive: zipfile.ZipFile) -> Iterator[File]:
    for member in archive.infolist():
        # Windows PowerShell writes backslashes.
        name = member.filename.replace("\\", "/")
        path = PurePosixPath(name)
        if path.name and not name.endswith("/") and not is_hidden(path.name):
            yield File(path, member.file_size, partial(_open_member, file, archive, member))


@contextmanager
def _open_member(
    file: File, archive: zipfile.ZipFile, member: zipfile.ZipInfo
) -> Iterator[IO[bytes]]:
    with _zip_errors(file):
        # Python unpacks the other methods without a bound on memory.
        if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise NotImplementedError
        with archive.open(member) as stream:
            yield stream


@contextmanager
def _zip_errors(file: File) -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise file.refusal(
            _(
                "The archive is damaged, has a password, or uses a compression or file names that"
                " Ecolink cannot read. Unpack it, then import the folder."
            )
        ) from error


def _without_outer_folders(files: list[File]) -> list[File]:
    """Zipping a folder puts its name in front of every file."""
    levels = zip(*(file.path.parent.parts for file in files), strict=False)
    depth = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [replace(file, path=PurePosixPath(*file.path.parts[depth:])) for file in files]
