"""The files to import, on disk or uploaded, and reading them within the limits."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from ecolink_site.transfer.progress import Progress
from ecolink_site.transfer.records import EXPORT_OPENING
from ecolink_site.transfer.report import Report
from memories.errors import Invalid, TooLarge
from memories.text import UNSTORABLE, decode_file

MAX_FILE_BYTES = 512 * 2**20
MAX_TOTAL_BYTES = 2**30
MAX_FILES = 100_000
# Text shrinks about tenfold. An archive that shrinks far more was built to fill the memory.
MAX_UNPACKING_RATIO = 100
ANY_ARCHIVE_BYTES = 64 * 2**20

_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


class Unreadable(Invalid):
    code = "unreadable_file"
    template = gettext_lazy("“%(file)s” cannot be imported. %(reason)s")


@dataclass(frozen=True)
class File:
    # Relative to what the user chose.
    path: PurePosixPath
    size: int
    # Not a closure: a File may be sent to another process.
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    modified: datetime | None = None
    # Chosen by itself, rather than with its folder.
    loose: bool = False
    # The full path of a file on disk. An upload or a member of an archive has none.
    location: str = ""

    def refusal(self, reason: str) -> Unreadable:
        return Unreadable(file=str(self.path), reason=reason)

    def damaged(self, field: str) -> Unreadable:
        reason = _("It is damaged: “%(field)s” is missing, unknown or not valid.")
        return self.refusal(reason % {"field": field})

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)


class Loader:
    """Reads the files of one import, within the limits."""

    def __init__(self, report: Report, progress: Progress) -> None:
        self.report, self.progress = report, progress
        self.bytes_left = MAX_TOTAL_BYTES

    def limit_unpacking(self, archive: File) -> None:
        most = max(archive.size * MAX_UNPACKING_RATIO, ANY_ARCHIVE_BYTES)
        self.bytes_left = min(self.bytes_left, most)

    def text(self, file: File) -> str:
        # Ecolink must be able to restore whatever it has exported.
        is_own = file.loose and file.start().startswith(EXPORT_OPENING)
        if file.size > min(MAX_FILE_BYTES, self.bytes_left) and not is_own:
            raise _too_large(file)
        # No more is read than was declared, so an archive gains nothing by understating a size.
        with file.open() as stream:
            data = stream.read(file.size + 1)
        if len(data) != file.size:
            raise file.refusal(_("It changed while it was being read. Try again."))
        self.bytes_left -= len(data)
        try:
            return decode_file(data)
        except Invalid as error:
            raise file.refusal(str(error)) from error

    def json(self, file: File) -> Any:
        text = self.text(file)
        try:
            value = json.loads(text)
            return self.storable(value, file) if _UNSTORABLE_ESCAPE.search(text) else value
        except json.JSONDecodeError as error:
            reason = _("It is damaged or cut short: the JSON breaks at line %(line)d.")
            raise file.refusal(reason % {"line": error.lineno}) from error
        except (RecursionError, ValueError) as error:
            reason = _("Its JSON is nested too deeply, or holds an endless number.")
            raise file.refusal(reason) from error

    def each_json(self, files: list[File]) -> Iterator[tuple[File, Any]]:
        for done, file in enumerate(files, start=1):
            yield file, self.json(file)
            self.progress(_("Reading"), done, len(files))

    def storable(self, value: Any, file: File) -> Any:
        """Replace what no database can hold, in a text or throughout a JSON value."""
        replaced = 0

        def mend(part: Any) -> Any:
            nonlocal replaced
            if isinstance(part, str):
                part, count = UNSTORABLE.subn("\ufffd", part)
                replaced += count
            elif isinstance(part, list):
                return [mend(item) for item in part]
            elif isinstance(part, dict):
                return {mend(name): mend(item) for name, item in part.items()}
            return part

        value = mend(value)
        if replaced:
            self.report.note(
                _("%(file)s: NUL characters and lone surrogates replaced with U+FFFD: %(count)d."),
                file=file.path,
                count=replaced,
            )
        return value


def _too_large(file: File) -> TooLarge:
    return TooLarge(
        _(
            "“%(file)s” is too large. An import reads %(each)d MB a file, %(total)d MB in all,"
            " and from an archive at most %(ratio)d times its size."
        ),
        ratio=MAX_UNPACKING_RATIO,
        file=str(file.path),
        each=MAX_FILE_BYTES // 2**20,
        total=MAX_TOTAL_BYTES // 2**20,
    )


def uploaded(upload: "UploadedFile[bytes]") -> File:
    name, size = PurePosixPath(upload.name or ""), upload.size or 0
    if isinstance(upload, TemporaryUploadedFile):
        return File(name, size, partial(_open, Path(upload.temporary_file_path())), loose=True)
    return File(name, size, partial(BytesIO, upload.read()), loose=True)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def files_at(path: Path) -> list[File]:
    if path.is_dir():
        return listed(_on_disk(found, path) for found in _walk(path))
    if not path.is_file():
        raise Invalid(_("There is no file or folder at “%(path)s”."), path=str(path))
    return [replace(_on_disk(path, path.parent), loose=True)]


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths = (Path(parent, name) for name in names if not is_hidden(name))
        yield from filter(Path.is_file, paths)


def _on_disk(path: Path, root: Path) -> File:
    status = path.stat()
    # A name that is not valid in the system's encoding arrives with lone surrogates.
    name = UNSTORABLE.sub("\ufffd", path.relative_to(root).as_posix())
    location = UNSTORABLE.sub("\ufffd", str(path.resolve()))
    modified = datetime.fromtimestamp(max(status.st_mtime, 0), UTC)
    return File(
        PurePosixPath(name), status.st_size, partial(_open, path), modified, location=location
    )


def is_hidden(name: str) -> bool:
    return name.startswith(".") and name != ".."


def listed(found: Iterable[File]) -> list[File]:
    files = []
    for file in found:
        files.append(file)
        if len(files) > MAX_FILES:
            raise TooLarge(_("An import reads %(limit)d files at most."), limit=MAX_FILES)
    return sorted(files, key=lambda file: file.path)
