"""How each operating system is told to run a Python script at login."""

import getpass
import os
import plistlib
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from django.utils.translation import gettext_lazy as _

from memories.errors import Refusal


class SystemRefused(Refusal):
    template = _("%(program)s could not change what starts at login: %(reason)s")


def _run(*command: str) -> None:
    try:
        result = subprocess.run(command, capture_output=True, encoding="locale", errors="replace")
    except FileNotFoundError as error:
        raise SystemRefused(program=command[0], reason=error.strerror) from error
    if result.returncode:
        raise SystemRefused(program=command[0], reason=" ".join(result.stderr.split()))


@dataclass
class LoginItem(ABC):
    python: Path
    script: Path

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def definition(self) -> bytes: ...

    def closed_folders(self) -> list[Path]:
        """Where a program that starts at login may not read."""
        return []

    def register(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(self.definition())

    def unregister(self) -> None:
        self.file.unlink()


class Systemd(LoginItem):
    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return config / "systemd" / "user" / "ecolink.service"

    def definition(self) -> bytes:
        # systemd expands variables in arguments, but not in the program's own path.
        command = f"{self._quoted(self.python)} {self._quoted(self.script).replace('$', '$$')}"
        return (
            "[Unit]\nDescription=Ecolink\n\n"
            # Only after a crash: a refusal, such as a port in use, would only repeat.
            f"[Service]\nExecStart={command}\nRestart=on-abnormal\n\n"
            "[Install]\nWantedBy=default.target\n"
        ).encode()

    def register(self) -> None:
        super().register()
        _run("systemctl", "--user", "enable", self.file.name)

    def unregister(self) -> None:
        _run("systemctl", "--user", "disable", self.file.name)
        super().unregister()

    @staticmethod
    def _quoted(path: Path) -> str:
        return '"{}"'.format(str(path).replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%"))


class Launchd(LoginItem):
    """launchd reads this folder at each login, so the file is all that it takes."""

    LABEL = "local.ecolink.service"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.LABEL}.plist"

    def closed_folders(self) -> list[Path]:
        # The terminal has been granted these, and what launchd starts has not.
        own = (
            "Desktop",
            "Documents",
            "Downloads",
            "Library/CloudStorage",
            "Library/Mobile Documents",
        )
        return [*(Path.home() / name for name in own), Path("/Volumes")]

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.LABEL,
                "ProgramArguments": [str(self.python), str(self.script)],
                "RunAtLoad": True,
                "KeepAlive": {"Crashed": True},
                "ProcessType": "Interactive",
                "StandardErrorPath": str(self.script.with_name("service.log")),
            }
        )


class WindowsTask(LoginItem):
    """From XML, since a logon task made with /SC ONLOGON needs an administrator."""

    NAME = "Ecolink"

    @property
    def file(self) -> Path:
        return self.script.with_name("autostart.xml")

    def definition(self) -> bytes:
        user = escape("\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()])))
        # By default a task does not start on battery, ends after three days, and runs slowly.
        return f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions>
    <Exec>
      <Command>"{escape(str(self.python.with_name("pythonw.exe")))}"</Command>
      <Arguments>"{escape(str(self.script))}"</Arguments>
    </Exec>
  </Actions>
</Task>
""".encode("utf-16")

    def register(self) -> None:
        super().register()
        _run("schtasks", "/Create", "/F", "/TN", self.NAME, "/XML", str(self.file))

    def unregister(self) -> None:
        _run("schtasks", "/Delete", "/F", "/TN", self.NAME)
        super().unregister()
