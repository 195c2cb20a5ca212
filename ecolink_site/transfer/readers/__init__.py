"""Telling each file's format, and handing it to its reader.

Every file is either read or named in the report with the cause, and none costs another.
"""

import json
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from django.utils.translation import gettext as _

from ecolink_site.transfer.files import File, Skip, Unreadable, unpacked
from ecolink_site.transfer.readers import deepseek, dsh_ecolink, ecolink, markdown, other_tools
from memories.errors import Refusal
from memories.services.importing.records import Records
from memories.services.importing.report import Format, Progress, Report
from memories.text import UNSTORABLE, decode_file

MAX_FILE_BYTES = 2 * 2**30
MAX_TOTAL_BYTES = 4 * 2**30

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_JSON_OPENING = re.compile(r"\s*[{\[]")
# More files of one type in one folder than this are named together.
_NAMED_SINGLY = 50


def read(files: list[File], report: Report, progress: Progress, *, answers: bool) -> list[Records]:
    """The records of each source, in the order in which to store them."""
    reading = _Reading(report, progress, answers=answers)
    reading.take_all(files)
    return reading.finish()


class _Reading:
    def __init__(self, report: Report, progress: Progress, *, answers: bool) -> None:
        self.report, self.progress = report, progress
        self.done = self.total = 0
        self.bytes_left = MAX_TOTAL_BYTES
        self.skipped: dict[Skip, list[File]] = defaultdict(list)
        self.sources: list[Records] = []
        # These three make one source of several files.
        self.chats = deepseek.Chats(report, answers=answers)
        self.notes = markdown.Notes()
        self.old_files: list[tuple[File, Any]] = []

    def take_all(self, files: list[File]) -> None:
        self.total += len(files)
        for file in files:
            try:
                if skip := file.skip or self._take(file):
                    self.skipped[skip].append(file)
            except (Refusal, OSError) as error:
                self.report.leave_out(
                    _("“%(file)s” cannot be imported. %(reason)s"),
                    file=file,
                    reason=getattr(error, "strerror", None) or error,
                )
            self.done += 1
            self.progress(_("Reading"), self.done, self.total)

    def _take(self, file: File) -> Skip | None:
        if file.path.name.lower() == deepseek.ACCOUNT_FILE:
            return Skip.ACCOUNT
        if file.suffix in markdown.SUFFIXES:
            return self._take_note(file, self._text(file, markdown.MAX_NOTE_BYTES))
        if file.suffix == ".zip" or (file.loose and _is_bare_archive(file)):
            return self._take_archive(file)
        if file.suffix in {".json", ".jsonl"}:
            return self._take_json(file, self._text(file))
        if file.suffix == ".txt" or (file.loose and not file.suffix):
            return self._take_text(file, self._text(file))
        # Such as a copy that was set aside as memory.json.bak.
        if file.loose and file.start().lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[")):
            return self._take_json(file, self._text(file))
        return Skip.UNKNOWN

    def _take_archive(self, file: File) -> Skip | None:
        if file.archive:
            return Skip.NESTED
        with unpacked(file, self.report) as members:
            # An archive of one file is that file, chosen by itself.
            lone = len(members) == 1 and file.loose
            self.take_all([replace(members[0], loose=True)] if lone else members)
        return None if members else Skip.UNKNOWN

    def _take_text(self, file: File, text: str) -> Skip | None:
        """A download may lose its suffix, but a note may begin with a bracket too."""
        if _JSON_OPENING.match(text) and text.strip() not in {"[]", "{}"}:
            with suppress(Unreadable):
                if not self._take_json(file, text):
                    return None
        return self._take_note(file, text)

    def _take_note(self, file: File, text: str) -> Skip | None:
        superseded = self.notes.add(file, self._storable(text, file))
        self.report.formats.add(Format.MARKDOWN)
        if superseded:
            self.skipped[Skip.COPY].append(superseded)
        return None

    def _take_json(self, file: File, text: str) -> Skip | None:
        report = self.report
        if other_tools.is_mcp_memory(file, text):
            lines = [self._parsed_line(line, file) for line in text.split("\n")]
            self.sources.append(other_tools.read_mcp_memory(file, lines, report))
            return None
        if file.suffix == ".jsonl":
            return Skip.UNKNOWN
        document = self._parsed(text, file)
        if ecolink.recognises(document):
            self.sources.append(ecolink.read(document, report))
        elif deepseek.recognises(file, document):
            self.chats.add(file, document)
        # Before dsh-ecolink, since one of the user's keys may be "archived".
        elif records := other_tools.read(file, document, report):
            self.sources.append(records)
        elif dsh_ecolink.recognises(document):
            self.old_files.append((file, document))
        else:
            return Skip.UNKNOWN
        return None

    def _text(self, file: File, limit: int | None = None) -> str:
        limit = min(limit or MAX_FILE_BYTES, self.bytes_left)
        # Ecolink must be able to restore whatever it has exported.
        if file.size > limit and not (file.location and ecolink.is_export(file.start())):
            raise Unreadable(_("It is larger than the limit of %(limit)d bytes."), limit=limit)
        # No more is read than was declared, so an archive gains nothing by understating a size.
        with file.open() as stream:
            data = stream.read(file.size + 1)
        if len(data) != file.size:
            raise Unreadable(_("It changed while it was being read. Try again."))
        self.bytes_left -= min(len(data), MAX_FILE_BYTES)
        return decode_file(data)

    def _parsed(self, text: str, file: File) -> Any:
        try:
            value = json.loads(text)
            return self._storable(value, file) if _UNSTORABLE_ESCAPE.search(text) else value
        except json.JSONDecodeError as error:
            reason = _("It is damaged or cut short: the JSON breaks at line %(line)d.")
            raise Unreadable(reason, line=error.lineno) from error
        except (RecursionError, ValueError) as error:
            reason = _("Its JSON is nested too deeply, or holds an endless number.")
            raise Unreadable(reason) from error

    def _parsed_line(self, line: str, file: File) -> Any:
        """A line that is no JSON stays as it is."""
        try:
            return self._parsed(line, file)
        except Unreadable:
            return line.strip()

    def _storable(self, value: Any, file: File) -> Any:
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
                file=file,
                count=replaced,
            )
        return value

    def _read_old_pools(self) -> None:
        """Beside dsh-ecolink's own files, snapshots and copies may hold what was deleted since."""
        has_own = any(file.path.name in dsh_ecolink.FILES for file, _document in self.old_files)
        by_folder = defaultdict(list)
        for file, document in self.old_files:
            if file.loose or file.path.name in dsh_ecolink.FILES or not has_own:
                by_folder[file.archive, file.path.parent].append((file, document))
            else:
                self.skipped[Skip.COPY].append(file)
        self.sources += (dsh_ecolink.read(files, self.report) for files in by_folder.values())

    def finish(self) -> list[Records]:
        self._read_old_pools()
        # The latest of several exports has the most tombstones, which must precede the others.
        self.sources.sort(key=lambda records: -len(records.tombstones))
        sources = [*self.sources, self.chats.records(), self.notes.records()]
        for skip, files in self.skipped.items():
            self.report.note(
                _("Not imported: %(names)s. %(reason)s"), names=_names(files), reason=skip.label
            )
        return [records for records in sources if records != Records()]


def _is_bare_archive(file: File) -> bool:
    return not file.suffix and file.start().startswith(_ZIP_MARKS)


def _names(files: list[File]) -> str:
    alike = defaultdict(list)
    for file in files:
        alike[PurePosixPath(str(file)).parent / f"*{file.suffix}"].append(str(file))
    return ", ".join(
        f"{pattern} ({len(names)})" if len(names) > _NAMED_SINGLY else ", ".join(names)
        for pattern, names in alike.items()
    )
