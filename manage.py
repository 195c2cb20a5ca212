#!/usr/bin/env python3
"""Run Ecolink from a clone: `python manage.py serve`, or `python manage.py test [--all]`.

If this Python lacks the pinned packages, they are installed into `.venv` and the command runs
there. Only the standard library may be imported until then.
"""

import os
import subprocess
import sys
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("Ecolink needs Python 3.11 or newer. / Ecolink 需要 Python 3.11 或更高版本。")

import site
import sqlite3
import sysconfig
import venv
from contextlib import closing
from importlib import invalidate_caches, metadata

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
VENV_PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A pin enters it only once installed. The draft outlives an install that did not finish.
RECEIPT = VENV / "ecolink-requirements.txt"
DRAFT = RECEIPT.with_suffix(".draft")
LOCK = ROOT / ".venv.lock"
# requirements.txt lists what every verb needs, then what the quick tests add, then the rest.
SECTIONS = ("# Test tools", "# Tools for test --all")
DSH_REQUIREMENTS = ROOT / "tests" / "e2e" / "requirements.txt"

INSTALL_FAILED = """
The packages could not be installed; pip gives the cause above. If the download was slow or
blocked, give pip a mirror that is near you, then run the same command again:
依赖安装失败，原因见上方 pip 的输出。如果下载缓慢或被阻断，请先为 pip 设置就近的镜像，再重新运行：

    python -m pip config set global.index-url MIRROR_URL

If pip lists other versions of a package but not the one needed, it has no build for your Python
and system. Delete the folder .venv, and use Python 3.11 to 3.15: on Windows the x64 one, and on
a Mac with macOS 14 or newer.
如果 pip 列出了某个包的其他版本却没有所需的版本，说明它不支持你的 Python 或系统。
请先删除 .venv 文件夹，再改用 Python 3.11 至 3.15
（Windows 请用 x64 版，Mac 需要 macOS 14 或更高版本）。
"""
VENV_FAILED = """
Python could not create .venv. On Debian or Ubuntu, install the package python3-venv.
Python 无法创建 .venv。在 Debian 或 Ubuntu 上，请先安装 python3-venv 软件包。
"""
VENV_IN_USE = """
.venv is broken. Run “deactivate”, then run the same command again.
.venv 已损坏。请先运行 deactivate，再重新运行同一条命令。
"""


def pinned_packages(arguments: list[str]) -> list[str]:
    text = (ROOT / "requirements.txt").read_text("utf-8")
    if not wants_all_tests(arguments):
        text = text.partition(SECTIONS[arguments[:1] == ["test"]])[0]
    return [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]


def wants_all_tests(arguments: list[str]) -> bool:
    return arguments[:1] == ["test"] and "--all" in arguments


def is_installed(pin: str) -> bool:
    name, _, version = pin.partition("==")
    try:
        return metadata.version(name) == version
    except metadata.PackageNotFoundError:
        return False


def this_python_has(pins: list[str]) -> bool:
    # A pin with a marker is for some systems only, and comes with the package that needs it.
    return all(is_installed(pin) for pin in pins if ";" not in pin)


def receipt() -> set[str]:
    return set(RECEIPT.read_text("utf-8").splitlines()) if RECEIPT.exists() else set()


def venv_has(pins: list[str]) -> bool:
    return VENV_PYTHON.exists() and set(pins) <= receipt()


def pip_install(*arguments: str) -> bool:
    command = [str(VENV_PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    # Compiling a package needs tools that users lack, and would bury the cause in its errors.
    command += ["--only-binary", ":all:"]
    # Standard output is kept for the verb itself, which may be printing JSON.
    return subprocess.call([*command, *arguments], stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


def venv_runs(*module: str) -> bool:
    command = [str(VENV_PYTHON), "-m", *module]
    return VENV_PYTHON.exists() and subprocess.run(command, capture_output=True).returncode == 0


def ensure_venv() -> None:
    """Keep one that works: the user may have made it, and put packages of their own in it."""
    if venv_runs("pip", "--version") or (venv_runs("ensurepip") and venv_runs("pip", "--version")):
        return
    if running_in_venv():
        sys.exit(VENV_IN_USE)
    try:
        venv.create(VENV, clear=True, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError):
        sys.exit(VENV_FAILED)


def install(pins: list[str]) -> None:
    print(f"Installing packages into {VENV} (once) / 正在安装依赖（仅需一次）…", file=sys.stderr)
    ensure_venv()
    was_interrupted = DRAFT.exists()
    DRAFT.write_text("\n".join(pins), "utf-8")
    # What is there stays usable if this fails. A full receipt is a wrong one, or we would not run.
    kept = set() if venv_has(pins) else receipt().intersection(pins)
    RECEIPT.write_text("\n".join(kept), "utf-8")
    succeeded = pip_install("-r", str(DRAFT))
    if was_interrupted:
        # pip takes a half-written package for an installed one.
        succeeded = pip_install("--ignore-installed", "--no-deps", *set(pins) - kept)
    if not succeeded:
        sys.exit(INSTALL_FAILED)
    if wants_all_tests(sys.argv[1:]) and not pip_install("-r", str(DSH_REQUIREMENTS)):
        print("No DSH here: its tests will skip. / 无法安装 DSH，相关测试将跳过。", file=sys.stderr)
    DRAFT.replace(RECEIPT)


def venv_is_ready(pins: list[str]) -> bool:
    if not running_in_venv():
        return venv_has(pins)
    if venv_has(pins):
        # An upgrade of Python itself leaves the receipt, and the packages out of reach.
        return is_installed(pins[0])
    return not DRAFT.exists() and this_python_has(pins)


def prepare_venv(pins: list[str]) -> None:
    if venv_is_ready(pins):
        return
    # Two first runs take turns. SQLite has the standard library's only portable file lock.
    with closing(sqlite3.connect(LOCK, timeout=0.5)) as lock:
        while not try_to_take(lock):
            pass
        if not venv_is_ready(pins):
            install(pins)
    if running_in_venv():
        site.addsitedir(sysconfig.get_path("purelib"))
        invalidate_caches()


def try_to_take(lock: sqlite3.Connection) -> bool:
    """Short waits, since Ctrl+C cannot end a long one."""
    try:
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
    return lock.in_transaction


def running_in_venv() -> bool:
    return Path(sys.prefix).resolve() == VENV.resolve()


def rerun_in_venv() -> None:
    command = [str(VENV_PYTHON), str(ROOT / "manage.py"), *sys.argv[1:]]
    if os.name != "nt":
        os.execv(VENV_PYTHON, command)  # noqa: S606
    # Windows has no real exec. Ctrl+C reaches the child too, which then stops by itself.
    import signal

    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


def main() -> None:
    pins = pinned_packages(sys.argv[1:])
    if running_in_venv():
        prepare_venv(pins)
    elif not this_python_has(pins):
        prepare_venv(pins)
        rerun_in_venv()

    if sys.argv[1:2] == ["test"]:
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *sys.argv[2:]], cwd=ROOT))
    from ecolink_site.cli import main as run

    run()


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
