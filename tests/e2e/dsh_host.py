"""The real DSH, with Ecolink's plugin installed as users install it."""

import json
import re
import shutil
import socket
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest

from tests.support.waiting import eventually

PLUGINS = Path(__file__).with_name("host_plugins")
# No second request for a title, no upload of the log, no first-run notice.
QUIET_ROWS = [
    {"id": "office-to-pdf", "disabled": True},
    {"id": "session-title-llm", "disabled": True},
    {"id": "session-log-deepseek", "config": {"enabled": False}},
    {"id": "ui-settings-general", "config": {"welcomeNoticeVersion": "2026-09-28.1"}},
]


def dsh_path():
    return (
        shutil.which("dsh", path=sysconfig.get_path("scripts"))
        or shutil.which("dsh")
        or pytest.skip("DSH is not installed: pip install -r tests/e2e/requirements.txt")
    )


def unused_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}"


class Dsh:
    """One DSH home. Keyword arguments of `web` and `headless` are the `adapter:` settings.

    The plugin starts no service unless they say so. With no `service_url`, none is running.
    """

    def __init__(self, ecolink, model, service_url=None):
        self.command, self.ecolink, self.model = dsh_path(), ecolink, model
        self.service_url = service_url or unused_url()
        self.home = Path(ecolink.env["DSH_HOME"])
        self.workspace = self.folder("project")
        self.hosts = []
        # Nothing of Ecolink's is here: the plugin must find it all by itself.
        self.env = {name: ecolink.env[name] for name in ("HOME", "USERPROFILE", "DSH_HOME")} | {
            "PATH": "/usr/bin:/bin",
            "DSH_TELEMETRY_DISABLED": "1",
            "DEEPSEEK_API_KEY": "scripted-model-key",
            "DEEPSEEK_BASE_URL": model.url,
            "DEEPSEEK_SEARCH_BASE_URL": model.url,
            "NODE_OPTIONS": f"--require {json.dumps(str(PLUGINS / 'preload.cjs'))}",
        }
        ecolink.run("dsh", "install", "--service-url", self.service_url)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        for host in self.hosts:
            host.stop()

    def folder(self, name):
        path = self.ecolink.folder / name
        path.mkdir(parents=True, exist_ok=True)
        return path

    def web(self, *, wait=True, **adapter):
        witness = {"insert": [{"id": "witness", "name": (PLUGINS / "witness.mjs").as_uri()}]}
        command = [*self._launcher("web", adapter, witness), "--no-open", "--port", "0"]
        self.hosts.append(WebHost(self, command))
        return self.hosts[-1].ready() if wait else self.hosts[-1]

    def headless(self, task, *, workspace=None, **adapter):
        """Run one turn to its end."""
        result = subprocess.run(
            [*self._launcher("headless", adapter), task],
            cwd=workspace or self.workspace,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert result.returncode == 0, result.stderr
        return result

    def _launcher(self, profile, adapter, *rows):
        settings = {"id": "ecolink", "config": {"adapter": {"serviceAutoStart": False} | adapter}}
        patch = self.folder("patches") / f"{uuid4().hex}.yml"
        patch.write_text(json.dumps([*QUIET_ROWS, settings, *rows]), "utf-8")
        return [self.command, "--profile", profile, "--patch", str(patch)]


class WebHost:
    """A running `dsh web`. `url` signs a browser in, and `http` is signed in already."""

    def __init__(self, dsh, command):
        self.dsh, self.model = dsh, dsh.model
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.http = httpx2.Client(trust_env=False, timeout=120)
        self.process = subprocess.Popen(
            command,
            cwd=dsh.workspace,
            env=dsh.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            encoding="utf-8",
        )

    def ready(self):
        links = (re.search(r"http://\S+\?token=\S+", line) for line in self.process.stdout)
        link = next(filter(None, links), None)
        assert link, f"DSH did not start: {self.log()}"
        self.url = link[0]
        self.http.get(self.url)
        self.http.base_url = self.url.partition("?")[0]
        self.workspace_id = self.open_workspace(self.dsh.workspace)
        return self

    def log(self):
        self.errors.seek(0)
        return self.errors.read().decode(errors="replace")

    def stop(self):
        self.process.terminate()
        self.process.wait(60)
        self.process.stdout.close()
        self.http.close()

    def rpc(self, method, **arguments):
        call = {"type": "client-request", "rpcId": str(uuid4()), "method": method}
        reply = self.http.post(f"api/{method}", json=call | {"payload": {"args": arguments}})
        result = reply.raise_for_status().json()["result"]
        assert result["ok"], result
        return result.get("value")

    def witness(self, **orders):
        """Give orders to host_plugins/witness.mjs, and return what it has seen."""
        return self.http.post("api/witness", json=orders).raise_for_status().json()

    def open_workspace(self, path):
        return self.rpc("workspace/create", request={"path": str(path)})["workspace"]["workspaceId"]

    def new_session(self, workspace=None):
        workspace_id = self.open_workspace(workspace) if workspace else self.workspace_id
        return self.rpc("session/create", request={"workspaceId": workspace_id})["sessionId"]

    def fork(self, session, **options):
        return self.rpc("session/fork", request={"sessionId": session, **options})["sessionId"]

    def command(self, session, line):
        """Run a slash command: `{kind, text}`, or None if DSH has no such command."""
        done = self.rpc("commands/execute", agentId=session, line=line, submittedAttachments=[])
        return done and done["result"]

    def send(self, session, text):
        """Start a turn, and return at once."""
        content = [{"type": "text", "text": text}]
        request = {"requestId": str(uuid4()), "sessionId": session, "mode": "queue"}
        self.rpc("session/prompt", request=request | {"content": content})

    def turns(self, session):
        """How each turn has ended since this host started."""
        return self.witness()["turns"].get(session, [])

    def prompt(self, session, text="Hello"):
        """Run a turn to its end, and return the last request that the model got in it."""
        before = len(self.turns(session))
        self.send(session, text)
        ended = eventually(lambda: self.turns(session)[before:], 120)
        # A subagent that finishes gives its parent a further turn.
        assert set(ended) == {"completed"}, (ended, self.log())
        return self.model.requests_of(session)[-1]
