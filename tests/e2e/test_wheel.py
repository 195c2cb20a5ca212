"""Ecolink as pip installs it, run far from the checkout."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import httpx2
import pytest

from tests.support.installation import CASES, PACKAGES, ROOT, Installation


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = ["-m", "hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run([sys.executable, *build], cwd=ROOT, check=True)
    return next(folder.glob("*.whl"))


@pytest.fixture
def installed(wheel, tmp_path):
    """The wheel in an environment of its own, which borrows only the libraries from this one."""
    environment = tmp_path / "安装 here"
    venv.create(environment, with_pip=True)
    paths = sysconfig.get_paths("venv", {"base": environment})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"), "utf-8")
    python = shutil.which("python", path=paths["scripts"])
    # With no index, pip also shows that the wheel asks for nothing beyond the pinned libraries.
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-index", wheel], check=True)
    command = [shutil.which("ecolink", path=paths["scripts"])]
    with Installation(tmp_path, command=command) as installation:
        del installation.env["PYTHONPATH"]
        yield installation


def test_the_wheel_holds_every_file_of_the_packages_and_no_other_code(wheel):
    in_source = {
        file.relative_to(ROOT).as_posix()
        for package in PACKAGES
        for file in (ROOT / package).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts and file.name != ".DS_Store"
    }

    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info" not in name} == in_source


def test_the_installed_command_does_everything(installed):
    installed.run("import", CASES / "dsh-ecolink-pool")
    assert "共享池" in installed.run("list", "年糕", ECOLINK_LANGUAGE="zh").stdout

    installed.run("dsh", "install")
    installed.run("extension")
    assert (installed.home / "extension" / "manifest.json").exists()
    whereabouts = (installed.home / "dsh" / "plugin" / "installation.json").read_text("utf-8")
    assert str(ROOT) not in whereabouts

    service = installed.serve()
    with httpx2.Client(base_url=service.url, trust_env=False, follow_redirects=True) as browser:
        home_page = browser.get(service.sign_in_link, headers={"Accept-Language": "zh-CN"})
        assets = set(re.findall(r'(?:href|src)="(/static/[^"]+)"', home_page.text))
        assert "记忆" in home_page.text
        assert {browser.get(asset).status_code for asset in assets} == {200}

    installed.run("backup")
    installed.run("export", installed.folder / "pool.json")
    assert "manage.py" not in installed.run("doctor").stdout
    installed.run("stop")
