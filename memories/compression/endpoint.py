"""Asking an OpenAI-compatible endpoint. No message here quotes the key, a fact or a reply."""

import ipaddress
import json
import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import httpx
from django.utils.translation import gettext_lazy as _

from memories.compression.progress import Progress
from memories.compression.replies import MAX_REPLY_BYTES, Tally, Unreadable, reply_propose
from memories.compression.tasks import FACTS_PER_PART, task_facts, task_text
from memories.errors import Invalid, Refusal

DEFAULT_URL = "https://api.deepseek.com/v1"
DEFAULT_MODEL = "deepseek-chat"
TIMEOUT_SECONDS = 300.0
_MAX_REPLY_TOKENS = 8192
_PATH = "/chat/completions"
_ADVICE = {
    401: _("The endpoint refused the key. Check DEEPSEEK_API_KEY or ECOLINK_MODEL_KEY."),
    402: _("The account at the endpoint has no credit left."),
    404: _("The endpoint has no such address or model. Check ECOLINK_MODEL_URL and its model."),
    429: _("The endpoint's rate limit was reached. Wait a while, then send the rest."),
}


class ModelFailed(Refusal):
    code = "model_failed"
    status = 502
    template = _("The endpoint did not answer in time.")


@dataclass(frozen=True)
class Endpoint:
    url: httpx.URL
    model: str
    key: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> "Endpoint":
        url = _parse(os.environ.get("ECOLINK_MODEL_URL", "").strip() or DEFAULT_URL)
        key = os.environ.get("ECOLINK_MODEL_KEY", "").strip()
        # DeepSeek's key may be set for other programs, and must reach no other host.
        if url.host == httpx.URL(DEFAULT_URL).host:
            key = key or os.environ.get("DEEPSEEK_API_KEY", "").strip()
            if not key:
                raise Invalid(_("Set DEEPSEEK_API_KEY, then start “ecolink serve” again."))
        if not (key.isascii() and key.isprintable()):
            raise Invalid(_("The key holds a character that no key has. Copy it again."))
        if key and url.scheme == "http" and not _is_loopback(url):
            raise Invalid(_("A key goes to another machine only over https."))
        return cls(url, os.environ.get("ECOLINK_MODEL_NAME", "").strip() or DEFAULT_MODEL, key)

    def address(self) -> str:
        """For display: a query may hold a secret."""
        return str(self.url.copy_with(query=None))

    def propose(self, entry_ids: Sequence[int], tally: Tally, progress: Progress) -> None:
        """Send the facts part by part. A failure ends the run, and earlier proposals stay."""
        starts = range(0, len(entry_ids), FACTS_PER_PART)
        progress.total = len(starts)
        for start in starts:
            progress.check()
            facts = task_facts(entry_ids[start : start + FACTS_PER_PART])
            if len(facts) > 1:
                reply_propose(self.ask(task_text(facts), progress), tally)
            progress.done += 1

    def ask(self, task: str, progress: Progress) -> str:
        try:
            choice = json.loads(self._post(task, progress))["choices"][0]
            reply, finish = choice["message"]["content"], choice.get("finish_reason")
        except httpx.TimeoutException:
            raise ModelFailed from None
        except httpx.HTTPError:
            raise ModelFailed(
                _("%(address)s could not be reached. Check the network and the proxy settings."),
                address=self.address(),
            ) from None
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ModelFailed(_("The endpoint's answer is not a chat completion.")) from None
        if finish not in ("stop", None) or not isinstance(reply, str):
            raise Unreadable
        return reply

    def _post(self, task: str, progress: Progress) -> bytes:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        with httpx.stream(
            "POST",
            self.url,
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
            json={
                "model": self.model,
                "messages": [{"role": "user", "content": task}],
                "max_tokens": _MAX_REPLY_TOKENS,
            },
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=20),
            trust_env=not _is_loopback(self.url),
        ) as response:
            if not response.is_success:
                advice = _ADVICE.get(response.status_code)
                raise ModelFailed(
                    advice or _("The endpoint answered with HTTP status %(status)d."),
                    status=response.status_code,
                )
            # A busy endpoint may keep the connection alive with blank lines, for ever.
            body = bytearray()
            for chunk in response.iter_bytes():
                progress.check()
                body += chunk
                if time.monotonic() > deadline:
                    raise ModelFailed
                if len(body) > MAX_REPLY_BYTES:
                    raise Unreadable
            return bytes(body)


def _parse(base: str) -> httpx.URL:
    try:
        url = httpx.URL(base)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in {"http", "https"} or not url.host or url.userinfo:
        raise Invalid(
            _("ECOLINK_MODEL_URL must be an address like %(example)s."), example=DEFAULT_URL
        )
    return url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH)


def _is_loopback(url: httpx.URL) -> bool:
    try:
        return ipaddress.ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"
