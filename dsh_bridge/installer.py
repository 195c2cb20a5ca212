"""Having every DSH profile load the plugin, and undoing that."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from dsh_bridge import patch_file, plugin_copy
from memories.errors import Refusal
from memories.files import replace_file
from memories.text import decode_file
from memories.wording import command

logger = logging.getLogger(__name__)


class Status(NamedTuple):
    installed: bool
    problems: list[str]


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def patch_path() -> Path:
    return dsh_home() / "cordis.patch.yml"


def install(service_url: str = "") -> bool:
    """Tell whether dsh-ecolink's adapter, whose commands have the same names, was disabled."""
    text = _read_patch()
    is_repeat = patch_file.plugin_url(text) == plugin_copy.entry_url()
    plugin_copy.write(service_url or (plugin_copy.service_url() if is_repeat else ""))
    disabling = _original_is_active(text)
    edits = [patch_file.with_original_disabled] if disabling else []
    _edit_patch(lambda text: patch_file.with_plugin(text, plugin_copy.entry_url()), *edits)
    return disabling


def uninstall() -> bool:
    """Tell whether there was anything to undo. Another DSH home may still use the copy."""
    return _edit_patch(patch_file.without_plugin, patch_file.with_original_restored)


def refresh() -> None:
    """Tell an installed plugin that the service runs: with this code, from where it now lies."""
    try:
        plugin_copy.stop_note().unlink(missing_ok=True)
        plugin_copy.refresh()
    except OSError as error:
        logger.warning("Could not refresh the DSH plugin: %s", error)


def suspend_autostart() -> None:
    """Keep the hosts that are open from undoing a stop, until the service next runs."""
    if plugin_copy.folder().exists():
        plugin_copy.stop_note().touch()


def status() -> Status:
    try:
        text = _read_patch()
        url = patch_file.plugin_url(text)
    except (Refusal, OSError) as error:
        return Status(installed=False, problems=[str(error)])
    if url is None:
        return Status(installed=False, problems=[])
    problems = []
    if url != plugin_copy.entry_url():
        problems.append(_("DSH loads the plugin from another folder. Run “%s”."))
    elif not plugin_copy.is_current():
        problems.append(_("DSH's copy of the plugin is out of date. Run “%s”."))
    if _original_is_active(text):
        problems.append(_("dsh-ecolink's adapter is switched on too. “%s” disables it."))
    return Status(installed=True, problems=[one % command("dsh install") for one in problems])


def _original_is_active(text: str) -> bool:
    profiles = dsh_home() / "profiles"
    files = [*profiles.glob("*/package.json"), *profiles.glob("*/cordis.patch.yml")]
    in_profile = any(patch_file.ORIGINAL_ROW_ID.encode() in file.read_bytes() for file in files)
    is_present = in_profile or patch_file.inserts_original(text)
    return is_present and not patch_file.disables_original(text)


def _read_patch() -> str:
    return decode_file(patch_path().read_bytes()) if patch_path().exists() else ""


def _edit_patch(*edits: Callable[[str], str]) -> bool:
    text = before = _read_patch()
    for edit in edits:
        text = edit(text)
    if text == before:
        return False
    # Parsed once more, since DSH does not start on a file that it cannot read.
    patch_file.plugin_url(text)
    # Resolved, so that a link into the user's dotfiles stays a link.
    file = patch_path().resolve()
    if file.exists():
        shutil.copy2(file, patch_path().with_suffix(".yml.ecolink-backup"))
    replace_file(file, text.encode())
    return True
