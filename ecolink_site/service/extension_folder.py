"""The copy of the extension that the browser loads.

A browser knows an unpacked extension by its folder, and forgets its data when that moves. So it
loads a copy in the data folder, whose path no upgrade changes.
"""

import hashlib
import json
import shutil
from pathlib import Path

from django.conf import settings

import artifacts
from memories.wording import command

SOURCE = Path(artifacts.__file__).parent / "extension"
_MANIFEST = "manifest.json"
_INSTALLATION = "shared/installation.js"


def location() -> Path:
    return settings.ECOLINK_HOME / "extension"


def install() -> Path:
    """Make the copy equal to this version's extension, and return its folder."""
    folder, files = location(), _files_to_install()
    if _files_in(folder) != files:
        shutil.rmtree(folder, ignore_errors=True)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    return folder


def refresh() -> None:
    """Bring an existing copy up to date."""
    if location().exists():
        install()


def _files_to_install() -> dict[str, bytes]:
    """The manifest comes last, with a new stamp: the running extension reloads on seeing it."""
    files = _files_in(SOURCE)
    stamp = hashlib.sha256(b"".join(files.values())).hexdigest()[:8]
    serve = json.dumps(command("serve"))
    files[_INSTALLATION] = f"export const SERVE_COMMAND = {serve};\n".encode()
    manifest = json.loads(files.pop(_MANIFEST))
    manifest["version_name"] = f"{manifest['version']} ({stamp})"
    return files | {_MANIFEST: json.dumps(manifest, indent=2).encode()}


def _files_in(folder: Path) -> dict[str, bytes]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
