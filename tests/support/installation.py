"""Running the real `ecolink` command in a temporary home."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases"
PACKAGES = ["ecolink_site", "dsh_bridge", "injections", "artifacts", "memories"]
COMMAND = [sys.executable, "-m", "ecolink_site"]


class Service:
    """A running `ecolink serve`. `api` is an HTTP client for `/api/v1` that holds the token."""

    def __init__(self, installation, arguments, env):
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            [*installation.command, "serve", "--no-open", *map(str, arguments)],
            cwd=installation.folder,
            env=installation.env | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            encoding="utf-8",
        )
        self.url = self._printed(r"http://\S+")
        self.port = int(self.url.rpartition(":")[2])
        if "--read-only" not in arguments:
            self.sign_in_link = self._printed(r"http\S+/sign-in/\w+")
        self.token = env.get("ECOLINK_TOKEN") or installation.token
        self.api = httpx2.Client(
            base_url=f"{self.url}/api/v1",
            headers={"Authorization": f"Bearer {self.token}"},
            timeout=60,
            trust_env=False,
        )

    def _printed(self, pattern):
        for line in self.process.stdout:
            if found := re.search(pattern, line):
                return found[0]
        raise AssertionError(f"The service did not start: {self.log()}")

    def log(self):
        self.errors.seek(0)
        return self.errors.read().decode()

    def stop(self):
        self.api.close()
        self.process.terminate()
        self.process.wait(30)
        self.process.stdin.close()
        self.process.stdout.close()


class Installation:
    def __init__(self, folder, *, copy_of=None, command=COMMAND):
        self.folder, self.command = folder, command
        # Spaces and Chinese, as in many users' home folders.
        self.user_home = folder / "用户 home"
        self.user_home.mkdir(parents=True, exist_ok=True)
        self.home = self.user_home / ".ecolink"
        if copy_of:
            shutil.copytree(copy_of, self.home)
        inherited = {
            name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ
        }
        self.env = inherited | {
            "HOME": str(self.user_home),
            "USERPROFILE": str(self.user_home),
            "ECOLINK_HOME": str(self.home),
            "DSH_HOME": str(self.user_home / ".dsh"),
            "ECOLINK_LANGUAGE": "en",
            "ECOLINK_SEARCH_MODEL": "off",
            "PYTHONPATH": str(ROOT),
            "PYTHONUTF8": "1",
        }
        self.services = []

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        for service in self.services:
            service.stop()

    @property
    def token(self):
        return (self.home / "token").read_text("utf-8").strip()

    @property
    def database(self):
        return self.home / "ecolink.sqlite3"

    def run(self, *arguments, stdin=b"", check=True, **env):
        """Run a verb to its end. Its output is decoded with line ends left alone."""
        result = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.folder,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            timeout=300,
        )
        result.stdout = result.stdout.decode(errors="replace")
        result.stderr = result.stderr.decode(errors="replace")
        assert not check or result.returncode == 0, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def serve(self, *arguments, port=0, **env):
        self.services.append(Service(self, ["--port", port, *arguments], env))
        return self.services[-1]
