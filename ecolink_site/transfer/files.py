"""The files to import: on disk, uploaded, or in a ZIP archive, which is read in place."""

import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.db.models import TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.errors import Invalid, TooLarge
from memories.services.importing.report import Report
from memories.text import UNSTORABLE

MAX_FILES = 100_000
# Text shrinks about tenfold. An archive that shrinks far more was built to fill the memory.
MAX_UNPACKING_RATIO = 100
ANY_ARCHIVE_BYTES = 64 * 2**20

_PACKAGE_FOLDERS = {"node_modules", "bower_components", "site-packages", "dist-packages"}
# What marks the top of a virtual environment, or of CocoaPods' packages.
_PACKAGE_MARKS = {"pyvenv.cfg", "conda-meta", "Manifest.lock"}
# Composer's and Go's. Outside a folder called vendor, these are anyone's files.
_VENDOR_MARKS = {"autoload.php", "modules.txt"}
_MADE_ON_WINDOWS = 0
_NAME_IS_UTF8 = 0x800
# RuntimeError is how zipfile asks for a password.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class Unreadable(Invalid):
    """Raised with the reason alone, for the report to put the file's name before it."""


class DamagedField(Unreadable):
    template = gettext_lazy("It is damaged: “%(field)s” is missing, unknown or not valid.")


class Skip(TextChoices):
    """Why a file or a folder is passed over."""

    HIDDEN = "hidden", gettext_lazy("Hidden, and so read only if you give its own path.")
    LINKED = (
        "linked",
        gettext_lazy("A link to a folder, and so read only if you give its own path."),
    )
    PACKAGES = "packages", gettext_lazy("Installed packages and virtual environments are no notes.")
    MISSING = "missing", gettext_lazy("There is no file or folder there that Ecolink may read.")
    ACCOUNT = "account", gettext_lazy("An account's details are never opened.")
    NESTED = "nested", gettext_lazy("An archive inside an archive must be unpacked first.")
    COPY = "copy", gettext_lazy("An older copy of what another file of this import holds.")
    UNKNOWN = (
        "unknown",
        gettext_lazy(
            "Not a format that Ecolink reads. It reads Markdown and text files, its own exports,"
            " DeepSeek's account export, and the memories of dsh-ecolink, DSM, Better DeepSeek,"
            " DeepSeek++ and the MCP memory server."
        ),
    )


@dataclass(frozen=True)
class File:
    # Relative to what the user chose.
    path: PurePosixPath
    size: int = 0
    # Not a closure: a File may be sent to another process.
    open: Callable[[], AbstractContextManager[IO[bytes]]] = BytesIO
    modified: datetime | None = None
    # Chosen by itself, rather than with its folder.
    loose: bool = False
    # The full path of a file on disk. An upload or a member of an archive has none.
    location: str = ""
    archive: str = ""
    skip: Skip | None = None

    def __str__(self) -> str:
        return f"{self.archive}/{self.path}" if self.archive else str(self.path)

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)


def uploaded(upload: "UploadedFile[bytes]") -> File:
    name, size = PurePosixPath(upload.name or ""), upload.size or 0
    if isinstance(upload, TemporaryUploadedFile):
        return File(name, size, partial(_open, Path(upload.temporary_file_path())), loose=True)
    return File(name, size, partial(BytesIO, upload.read()), loose=True)


def files_at(path: Path) -> list[File]:
    if path.is_dir():
        return _listed(_walk(path, PurePosixPath()))
    name = path.name if path.is_file() else path.as_posix()
    return [replace(_on_disk(path, PurePosixPath(_storable(name))), loose=True)]


def _walk(folder: Path, relative: PurePosixPath) -> Iterator[File]:
    shown = relative if relative.name else PurePosixPath(_storable(folder.as_posix()))
    try:
        children = {_storable(child.name): child for child in folder.iterdir()}
    except OSError:
        yield File(shown, skip=Skip.MISSING)
        return
    if _holds_packages(folder.name, children):
        yield File(shown, skip=Skip.PACKAGES)
        return
    for name, child in children.items():
        if _is_hidden(name):
            yield File(relative / name, skip=Skip.HIDDEN)
        elif not os.path.isdir(child):  # noqa: PTH112
            yield _on_disk(child, relative / name)
        # Unlike `is_symlink`, this also tells a junction on Windows.
        elif child.resolve() != folder.resolve() / child.name:
            yield File(relative / name, skip=Skip.LINKED)
        else:
            yield from _walk(child, relative / name)


def _on_disk(path: Path, relative: PurePosixPath) -> File:
    # `Path.is_file` raises where permission is lacking.
    if not os.path.isfile(path):  # noqa: PTH113
        return File(relative, skip=Skip.MISSING)
    status = path.stat()
    modified = datetime.fromtimestamp(max(status.st_mtime, 0), UTC)
    location = _storable(str(path.resolve()))
    return File(relative, status.st_size, partial(_open, path), modified, location=location)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _storable(name: str) -> str:
    """A name that is not valid in the system's encoding arrives with lone surrogates."""
    return UNSTORABLE.sub("\ufffd", name)


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def _holds_packages(name: str, children: Collection[str]) -> bool:
    marks = _PACKAGE_MARKS | _VENDOR_MARKS if name == "vendor" else _PACKAGE_MARKS
    return name in _PACKAGE_FOLDERS or any(mark in children for mark in marks)


def _listed(found: Iterable[File]) -> list[File]:
    files = list(islice(found, MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise TooLarge(_("An import reads %(limit)d files at most."), limit=MAX_FILES)
    return sorted(files, key=lambda file: file.path)


@contextmanager
def unpacked(file: File, report: Report) -> Iterator[list[File]]:
    """The members of a ZIP archive. None is ever written anywhere."""
    with file.open() as stream:
        with _zip_errors():
            archive = zipfile.ZipFile(stream)
        unpacked_bytes = sum(member.file_size for member in archive.infolist())
        if unpacked_bytes > max(file.size * MAX_UNPACKING_RATIO, ANY_ARCHIVE_BYTES):
            reason = _("It unpacks to over %(ratio)d times its size.")
            raise Unreadable(reason, ratio=MAX_UNPACKING_RATIO)
        members, in_doubt = [], False
        for member in archive.infolist():
            name, is_certain = _name_of(member)
            in_doubt |= not is_certain
            if PurePosixPath(name).name and not name.endswith("/"):
                opener = partial(_open_member, archive, member)
                members.append(
                    File(PurePosixPath(name), member.file_size, opener, archive=str(file))
                )
        if in_doubt:
            report.note(
                _(
                    "%(file)s does not say how its file names are encoded. Those from Windows were"
                    " read as GBK, others as UTF-8. If they are garbled, unpack it and import the"
                    " folder."
                ),
                file=file,
            )
        yield _listed(_sifted(_without_outer_folders(members)))


def _name_of(member: zipfile.ZipInfo) -> tuple[str, bool]:
    """A member's name, and whether its encoding is beyond doubt."""
    name, is_certain = member.orig_filename, True
    if not (name.isascii() or member.flag_bits & _NAME_IS_UTF8):
        # Neither says so in the archive, but Chinese Windows writes GBK and macOS UTF-8.
        from_windows = member.create_system == _MADE_ON_WINDOWS
        name = name.encode("cp437").decode("gbk" if from_windows else "utf-8", "replace")
        is_certain = not from_windows and "\ufffd" not in name
    # Windows PowerShell writes backslashes.
    return _storable(name).replace("\\", "/"), is_certain


@contextmanager
def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with _zip_errors():
        # Python unpacks the other methods without a bound on memory.
        if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise NotImplementedError
        with archive.open(member) as stream:
            yield stream


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except _ZIP_ERRORS as error:
        raise Unreadable(
            _(
                "The archive is damaged, has a password, or uses a compression that Ecolink cannot"
                " read. Unpack it, then import the folder."
            )
        ) from error


def _without_outer_folders(members: list[File]) -> list[File]:
    """Zipping a folder puts its name in front of every file."""
    folders = [file.path.parent.parts for file in members if not _is_hidden(file.path.name)]
    outer = PurePosixPath()
    for name, *others in zip(*folders, strict=False):
        if name in {*_PACKAGE_FOLDERS, "vendor"} or any(other != name for other in others):
            break
        outer /= name
    return [
        replace(file, path=file.path.relative_to(outer)) if outer in file.path.parents else file
        for file in members
    ]


def _sifted(members: list[File]) -> Iterable[File]:
    """Pass over what `_walk` would, a folder as one."""
    children = defaultdict(set)
    for file in members:
        for path in (file.path, *file.path.parents):
            children[path.parent].add(path.name)
    kept, skipped = [], {}
    for file in members:
        for path in (*reversed(file.path.parents), file.path):
            if _is_hidden(path.name) or _holds_packages(path.name, children.get(path, ())):
                skip = Skip.HIDDEN if _is_hidden(path.name) else Skip.PACKAGES
                skipped[path] = File(path, archive=file.archive, skip=skip)
                break
        else:
            kept.append(file)
    return [*kept, *skipped.values()]
