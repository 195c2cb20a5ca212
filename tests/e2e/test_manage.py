"""`manage.py` on a Python that has nothing installed, with pip pointed at a folder of wheels."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.installation import ROOT

REQUIREMENTS = (
    "runtime-part==1.0\n\n# Test tools\npytest==1.0\n\n# Tools for test --all\nbig==1.0\n"
)


def write_wheel(folder, name, source):
    with zipfile.ZipFile(folder / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        info = f"{name}-1.0.dist-info"
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


class Clone:
    """The real manage.py, over a project small enough to install without a network."""

    def __init__(self, folder):
        self.root, self.wheels = folder / "我的 clone", folder / "wheels"
        (self.root / "ecolink_site").mkdir(parents=True)
        self.wheels.mkdir()
        shutil.copy(ROOT / "manage.py", self.root)
        (self.root / "requirements.txt").write_text(REQUIREMENTS)
        (self.root / "ecolink_site" / "cli.py").write_text(
            "import sys, runtime_part\ndef main(): print(*sys.argv[1:])"
        )
        write_wheel(self.wheels, "runtime_part", "")
        write_wheel(self.wheels, "pytest", "print('tests ran')")
        write_wheel(self.wheels, "big", "")
        venv.create(folder / "bare")
        self.python = shutil.which("python", path=self.scripts(folder / "bare"))

    @staticmethod
    def scripts(environment):
        return environment / ("Scripts" if sys.platform == "win32" else "bin")

    def manage(self, *arguments, wheels=True):
        pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.wheels.as_uri() if wheels else ""}
        return subprocess.run(
            [self.python, self.root / "manage.py", *arguments],
            env=os.environ | pip | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_it_installs_once_and_adds_test_tools_only_for_testing(clone):
    first = clone.manage("list", "two words")
    assert (first.stdout, first.returncode) == ("list two words\n", 0)
    assert "Installing" in first.stderr
    assert not list(clone.root.rglob("pytest.py"))

    assert clone.manage("test", wheels=False).returncode == 1
    assert clone.manage("list", wheels=False).stdout == "list\n"

    assert clone.manage("test").stdout == "tests ran\n"
    assert clone.manage("list", wheels=False).stderr == ""
    assert clone.manage("test", wheels=False).stderr == ""
    assert not list(clone.root.rglob("big.py"))

    assert clone.manage("test", "--all").stdout == "tests ran\n"
    assert list(clone.root.rglob("big.py"))


def test_a_failed_install_says_how_to_use_a_mirror_and_the_next_run_recovers(clone):
    failed = clone.manage("list", wheels=False)
    assert failed.returncode == 1
    assert "index-url" in failed.stderr

    # As an interruption can leave it.
    shutil.rmtree(next(clone.root.glob(".venv/**/site-packages/pip")))

    assert clone.manage("list").stdout == "list\n"


def test_it_leaves_alone_a_python_that_has_the_packages(clone):
    site_packages = next(clone.root.parent.glob("bare/**/site-packages"))
    shutil.unpack_archive(next(clone.wheels.glob("runtime_part*")), site_packages, "zip")

    assert clone.manage("list", wheels=False).stdout == "list\n"
    assert not (clone.root / ".venv").exists()


def test_two_first_runs_at_once_install_once(clone):
    with ThreadPoolExecutor(2) as threads:
        runs = list(threads.map(clone.manage, ["serve", "list"]))

    assert [run.stdout for run in runs] == ["serve\n", "list\n"]
    assert sorted("Installing packages" in run.stderr for run in runs) == [False, True]


def test_the_users_own_venv_is_kept_and_a_half_written_package_in_it_is_mended(clone):
    environment = clone.root / ".venv"
    venv.create(environment)
    site_packages = next(environment.glob("**/site-packages"))
    (site_packages / "their_own.py").touch()
    assert clone.manage("list", wheels=False).returncode == 1

    shutil.unpack_archive(next(clone.wheels.glob("runtime_part*")), site_packages, "zip")
    (site_packages / "runtime_part.py").unlink()
    clone.python = shutil.which("python", path=clone.scripts(environment))

    assert clone.manage("list").stdout == "list\n"
    assert (site_packages / "their_own.py").exists()


def test_packages_that_a_new_python_cannot_reach_are_installed_again(clone):
    clone.manage("list")
    shutil.rmtree(next(clone.root.glob(".venv/**/site-packages")))

    assert clone.manage("list").stdout == "list\n"
