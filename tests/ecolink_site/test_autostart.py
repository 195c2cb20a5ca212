"""No login session exists in a test, so these read what each system would be handed."""

import plistlib
import subprocess
import sys
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

import pytest

from ecolink_site.service import autostart
from ecolink_site.service.autostart.systems import Launchd, Systemd, WindowsTask

PYTHON = Path("/opt/林 & 100%/bin/python")
SCRIPT = Path("/home/林 $HOME/autostart.py")


def test_a_systemd_unit_quotes_its_paths():
    unit = (
        Systemd(PurePosixPath(PYTHON.as_posix()), PurePosixPath(SCRIPT.as_posix()))
        .definition()
        .decode()
    )

    assert 'ExecStart="/opt/林 & 100%%/bin/python" "/home/林 $$HOME/autostart.py"\n' in unit


def test_a_launchd_agent_runs_at_login():
    agent = plistlib.loads(Launchd(PYTHON, SCRIPT).definition())

    assert agent["ProgramArguments"] == [str(PYTHON), str(SCRIPT)]
    assert agent["RunAtLoad"] is True


def test_a_windows_task_has_no_console_and_no_time_limit():
    task = ElementTree.fromstring(WindowsTask(PYTHON, SCRIPT).definition())

    assert task.findtext(".//{*}Command") == f'"{PYTHON.with_name("pythonw.exe")}"'
    assert task.findtext(".//{*}Arguments") == f'"{SCRIPT}"'
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert task.find(".//{*}LogonTrigger") is not None


@pytest.mark.skipif(sys.platform != "linux", reason="systemd runs on Linux")
def test_on_enables_a_unit_that_starts_this_pool_and_off_removes_it(ecolink):
    wanted = ecolink.user_home / ".config/systemd/user/default.target.wants/ecolink.service"
    # Offline, the real systemctl edits the links itself instead of asking a running systemd.
    ecolink.run("autostart", "on", "--port", 0, SYSTEMD_OFFLINE="1", HF_HOME="/models")
    launcher = ecolink.home / "autostart.py"
    assert "'HF_HOME': '/models'" in launcher.read_text("utf-8")
    assert str(launcher) in wanted.read_text("utf-8")

    with subprocess.Popen([sys.executable, launcher], env={}, stdout=subprocess.PIPE) as service:
        try:
            assert b"is running" in service.stdout.readline()
            assert "Stopped" in ecolink.run("stop").stdout
            assert b"sign-in" not in service.stdout.read()
        finally:
            service.kill()

    ecolink.run("autostart", "off", SYSTEMD_OFFLINE="1")
    assert not wanted.is_symlink()
    assert not launcher.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="systemd runs on Linux")
def test_without_systemd_on_fails_and_leaves_nothing(ecolink, tmp_path):
    result = ecolink.run("autostart", "on", check=False, PATH=str(tmp_path))

    assert "systemctl" in result.stderr
    assert not list(ecolink.user_home.rglob("ecolink.service"))


@pytest.mark.parametrize("folder", ["Downloads", "Desktop/项目", "Documents"])
def test_macos_is_not_asked_to_start_what_it_may_not_read(monkeypatch, tmp_path, folder):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setattr(autostart, "_login_item", lambda: Launchd(PYTHON, SCRIPT))
    monkeypatch.setattr(autostart, "CODE_FOLDER", tmp_path / folder / "ecolink")

    with pytest.raises(autostart.OutOfReach, match=folder.partition("/")[0]):
        autostart.turn_on(0)

    assert not autostart.is_on()
    monkeypatch.setattr(autostart, "CODE_FOLDER", tmp_path / "Downloads-2" / "ecolink")
    autostart.require_within_reach()
