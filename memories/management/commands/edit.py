import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from memories.database.transactions import writing
from memories.errors import Invalid, Refusal
from memories.management.entry_verb import BY_COMMAND, EntryVerb, destination
from memories.models import Entry, Policy
from memories.queries.rows import row_of
from memories.services.entries import entry_update
from memories.text import decode_file

_SYSTEM_EDITORS = {"win32": "notepad", "darwin": "open -t -n -W"}


class Command(EntryVerb):
    help = gettext_lazy("Change a memory. With no option, open its text in your editor.")

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_name(parser)
        parser.add_argument("--text", dest="content", metavar="TEXT", help=_("its new text"))
        parser.add_argument("--key", help=_("its new name"))
        self.add_destination(parser)
        parser.add_argument("--policy", choices=Policy.values, help=_("its classification"))
        parser.add_argument(
            "--private", action=BooleanOptionalAction, help=_("keep it from models")
        )
        super().add_arguments(parser)

    def handle(self, *, name: list[str], pool: str, **options: Any) -> None:
        entry = self.find(name)
        parts = ("content", "key", "policy", "private")
        change = {part: options[part] for part in parts if options[part] is not None}
        changed = _update(entry, pool, **change) if change or pool else _update_in_editor(entry)
        is_same = row_of(changed) == row_of(entry)
        self.report(_("Not changed:") if is_same else _("Updated:"), changed)


@writing()
def _update(entry: Entry, pool: str = "", **change: Any) -> Entry:
    pool_id = destination(pool) if pool else None
    return entry_update(entry.ref, entry.version, BY_COMMAND, pool_id=pool_id, **change)


def _update_in_editor(entry: Entry) -> Entry:
    original = entry.current_version().content
    # In a folder that only this user can read. It stays if it holds work that was not saved.
    draft = Path(tempfile.mkdtemp(prefix="ecolink-"), f"{entry.ref}.md")
    draft.write_bytes(original.encode())
    try:
        _open_editor(draft)
        if draft.read_bytes() != original.encode():
            entry = _update(entry, content=_as_meant(decode_file(draft.read_bytes()), original))
    except Refusal as refusal:
        if draft.read_bytes() != original.encode():
            message = _("%(problem)s Your text is in %(file)s")
            raise Invalid(message, problem=str(refusal), file=draft) from refusal
        shutil.rmtree(draft.parent)
        raise
    shutil.rmtree(draft.parent)
    return entry


def _open_editor(file: Path) -> None:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    editor = chosen or _SYSTEM_EDITORS.get(sys.platform, "vi")
    try:
        # Not as POSIX would, which takes the backslashes out of a Windows path.
        program, *arguments = (word.strip("\"'") for word in shlex.split(editor, posix=False))
        subprocess.run([shutil.which(program) or program, *arguments, file], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        message = _("The editor “%(editor)s” failed. Set EDITOR, or give --text.")
        raise Invalid(message, editor=editor) from error


def _as_meant(edited: str, original: str) -> str:
    """Many editors end the last line by themselves."""
    return edited if original.endswith("\n") else edited.removesuffix("\n").removesuffix("\r")
