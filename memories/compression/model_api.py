"""Asking a model behind an OpenAI-compatible API. No message quotes the key, a fact or a reply."""

import asyncio
import ipaddress
import json
import logging
import os
import threading
import traceback
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import httpx2
from django.conf import settings
from django.db import connection
from django.utils import translation
from django.utils.translation import gettext_lazy as _

from memories.compression.asking import (
    FACTS_PER_PART,
    MAX_REPLY_BYTES,
    Tally,
    UnreadableReply,
    reply_propose,
    task_facts,
    task_text,
)
from memories.errors import Conflict, Invalid, Refusal
from memories.files import replace_file

logger = logging.getLogger(__name__)

DEEPSEEK_HOST = "api.deepseek.com"
DEFAULT_URL = f"https://{DEEPSEEK_HOST}/v1"
DEFAULT_MODEL = "deepseek-flash"
TIMEOUT_SECONDS = 300.0
_STOP_CHECK_SECONDS = 0.05
_MAX_REPLY_TOKENS = 8192
_PATH = "/chat/completions"
_ADVICE = {
    400: _("The API refused the request. Check the model's name: “%(model)s” may be unknown."),
    401: _("The API refused the key. Enter it again."),
    402: _("The account at the API has no credit left."),
    404: _("The API has no such address, or no model “%(model)s”. Check both."),
    429: _("The API's rate limit was reached. Wait a while, then send the rest."),
}


class ModelFailed(Refusal):
    code = "model_failed"
    status = 502
    template = _("An unexpected error ended the work. See the service's log.")


class Stopped(Refusal):
    code = "stopped"
    template = _("Stopped at your request.")


def settings_file() -> Path:
    """Not the environment, which a service started by DSH or at login does not inherit.

    Nor the database, whose backups and exports would carry the key.
    """
    return Path(settings.ECOLINK_HOME, "model-api.json")


@dataclass(frozen=True)
class ModelApi:
    url: str = DEFAULT_URL
    model: str = DEFAULT_MODEL
    key: str = field(default="", repr=False)

    @classmethod
    def load(cls) -> "ModelApi":
        """What the user saved, or else what the environment says."""
        try:
            saved = json.loads(settings_file().read_bytes())
            return cls(str(saved["url"]), str(saved["model"]), str(saved["key"]))
        except FileNotFoundError:
            return cls(
                _variable("ECOLINK_MODEL_URL") or DEFAULT_URL,
                _variable("ECOLINK_MODEL_NAME") or DEFAULT_MODEL,
                _variable("ECOLINK_MODEL_KEY"),
            )
        except (ValueError, LookupError, TypeError):
            # Damaged. The page asks for the settings again.
            return cls(url="")

    def save(self) -> None:
        self.address()
        replace_file(settings_file(), json.dumps(asdict(self)).encode())

    def address(self) -> str:
        """Where facts would go, or a refusal that says why they cannot."""
        url = self._target()
        self._headers()
        # A query may hold a secret.
        return str(url.copy_with(query=None))

    def ask(self, task: str, stop: threading.Event) -> str:
        try:
            choice = json.loads(asyncio.run(self._post_unless(task, stop)))["choices"][0]
            message, finish = choice["message"], choice.get("finish_reason")
            reply = message["content"]
        except (TimeoutError, httpx2.TimeoutException):
            raise ModelFailed(_("The API did not answer in time.")) from None
        except httpx2.HTTPError:
            raise ModelFailed(
                _("%(address)s could not be reached. Check the network and the proxy settings."),
                address=self.address(),
            ) from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ModelFailed(_("The API's answer is not a chat completion.")) from None
        if not reply and message.get("reasoning_content"):
            raise ModelFailed(_("The model spent its whole reply on thinking. Choose another."))
        if finish not in ("stop", None) or not isinstance(reply, str):
            raise UnreadableReply
        return reply

    async def _post_unless(self, task: str, stop: threading.Event) -> bytes:
        """Asynchronous only so that a request which hangs can be broken off."""
        request = asyncio.create_task(self._post(task))
        # A busy API may keep the connection alive with blank lines, for ever.
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while not stop.is_set():
                await asyncio.wait([request], timeout=_STOP_CHECK_SECONDS)
                if request.done():
                    return request.result()
        request.cancel()
        raise Stopped

    async def _post(self, task: str) -> bytes:
        question: dict[str, Any] = {
            "model": self.model,
            "messages": [{"role": "user", "content": task}],
            "max_tokens": _MAX_REPLY_TOKENS,
        }
        # DeepSeek's models think by default, which can use up the reply. Others refuse the field.
        if "deepseek" in self.model.lower():
            question["thinking"] = {"type": "disabled"}
        url, timeout = self._target(), httpx2.Timeout(None, connect=20)
        async with (
            httpx2.AsyncClient(timeout=timeout, trust_env=not _is_loopback(url)) as client,
            client.stream("POST", url, headers=self._headers(), json=question) as response,
        ):
            if not response.is_success:
                advice = _ADVICE.get(response.status_code)
                raise ModelFailed(
                    advice or _("The API answered with HTTP status %(status)d."),
                    status=response.status_code,
                    model=self.model,
                )
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise UnreadableReply
            return bytes(body)

    def _target(self) -> httpx2.URL:
        try:
            url = httpx2.URL(self.url)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if url.scheme not in {"http", "https"} or not url.host or url.userinfo:
            raise Invalid(_("The API needs an address like %(example)s."), example=DEFAULT_URL)
        return url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH)

    def _headers(self) -> dict[str, str]:
        url, key = self._target(), self.key
        # DeepSeek's key may be set for other programs, and must reach no other host.
        if url.host == DEEPSEEK_HOST and not (key := key or _variable("DEEPSEEK_API_KEY")):
            raise Invalid(_("Enter your DeepSeek API key."))
        if not (key.isascii() and key.isprintable()):
            raise Invalid(_("The key holds a character that no key has. Copy it again."))
        if key and url.scheme == "http" and not _is_loopback(url):
            raise Invalid(_("A key goes to another machine only over https."))
        return {"Authorization": f"Bearer {key}"} if key else {}


class Run(threading.Thread):
    """Sends facts part by part. A failure ends the run, and earlier proposals stay."""

    # One at a time, until the user has been told how it ended.
    current: "Run | None" = None
    _starting = threading.Lock()

    def __init__(self, api: ModelApi, entry_ids: Sequence[int], first_part: int = 1) -> None:
        super().__init__(daemon=True)
        self.api, self.first_part = api, first_part
        starts = range(0, len(entry_ids), FACTS_PER_PART)
        self.parts = [entry_ids[start : start + FACTS_PER_PART] for start in starts]
        self.done = 0
        self.tally = Tally()
        self.failure: Refusal | None = None
        self.stop = threading.Event()
        self._language = translation.get_language() or settings.LANGUAGE_CODE

    def start(self) -> None:
        with Run._starting:
            if Run.current and Run.current.is_alive():
                raise Conflict(_("A model is still being asked. Wait for it, or stop it."))
            super().start()
            Run.current = self

    def run(self) -> None:
        translation.activate(self._language)
        try:
            for part in self.parts:
                if len(facts := task_facts(part)) > 1:
                    reply_propose(self.api.ask(task_text(facts), self.stop), self.tally)
                self.done += 1
        except Refusal as refusal:
            self.failure = refusal
        except Exception as error:
            # The exception's own message could quote a fact.
            trace = "".join(traceback.format_tb(error.__traceback__))
            logger.error("Asking a model failed with %s\n%s", type(error).__name__, trace)
            self.failure = ModelFailed()
        finally:
            connection.close()


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _is_loopback(url: httpx2.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"
