"""Starting the service at login.

Each system runs the same small launcher from the data folder. It carries Ecolink's variables,
which a Windows task cannot set, and which may hold a password that a unit file should not.
"""

import os
import sys
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext_lazy as _

from dsh_bridge.plugin_copy import CODE_FOLDER, carried_environment
from ecolink_site import environment
from ecolink_site.service.autostart.systems import Launchd, LoginItem, Systemd, WindowsTask
from memories.errors import Refusal
from memories.files import replace_file

_LAUNCHER = """\
# Written by "ecolink autostart on".
import os
import sys

if sys.stderr is None:  # pythonw has no console
    sys.stdout = sys.stderr = open({log!a}, "w", encoding="utf-8")
os.environ.update({variables!a})
sys.path[0] = {code!a}
sys.argv[1:] = ["serve", "--quiet", "--port", "{port}"]

from ecolink_site.cli import main

main()
"""


class OutOfReach(Refusal):
    template = _(
        "macOS keeps programs that start at login out of %(folder)s. Move Ecolink and its data to"
        " another folder, such as your home folder, and turn this on from there."
    )


def require_within_reach() -> None:
    pythons = Path(sys.prefix), Path(sys.base_prefix)
    needed = (CODE_FOLDER, *pythons, settings.ECOLINK_HOME, environment.database_file())
    for folder in _login_item().closed_folders():
        if any(path.resolve().is_relative_to(folder.resolve()) for path in needed):
            raise OutOfReach(folder=folder)


def turn_on(port: int) -> None:
    require_within_reach()
    variables = {name: value for name, value in os.environ.items() if name.startswith("ECOLINK_")}
    variables |= carried_environment() | {
        "ECOLINK_HOME": str(settings.ECOLINK_HOME),
        "ECOLINK_LANGUAGE": settings.LANGUAGE_CODE,
    }
    log = str(settings.ECOLINK_HOME / "service.log")
    script = _LAUNCHER.format(log=log, variables=variables, code=str(CODE_FOLDER), port=port)
    replace_file(_launcher(), script.encode())
    try:
        _login_item().register()
    except BaseException:
        _login_item().file.unlink(missing_ok=True)
        _launcher().unlink()
        raise


def turn_off() -> None:
    if is_on():
        _login_item().unregister()
    _launcher().unlink(missing_ok=True)


def is_on() -> bool:
    return _login_item().file.exists()


def starts_this_installation() -> bool:
    """False after a clone or its Python has moved."""
    item = _login_item()
    return (
        _launcher().exists()
        and ascii(str(CODE_FOLDER)) in _launcher().read_text("utf-8")
        and item.file.read_bytes() == item.definition()
    )


def _launcher() -> Path:
    return settings.ECOLINK_HOME / "autostart.py"


def _login_item() -> LoginItem:
    system = {"win32": WindowsTask, "darwin": Launchd}.get(sys.platform, Systemd)
    return system(Path(sys.executable), _launcher())
