"""The door in front of Django: one check of `Host` and of size, for HTTP and WebSockets alike."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http.request import split_domain_port, validate_host
from django.utils.translation import gettext_lazy as _

from memories.database import pool_file, transactions
from memories.errors import ReadOnly, Refusal, TooLarge

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]

_DRAIN_SECONDS = 2


class UnknownHost(Refusal):
    code = "unknown_host"
    template = _("Ecolink does not answer to that host name.")


class Gate:
    def __init__(self, application: Application) -> None:
        self.application = application

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        try:
            _check_destination(scope["path"], headers)
            if scope["type"] == "http":
                scope["headers"] = [_simplified(*header) for header in scope["headers"]]
                receive = await _sized_body(scope, headers, receive)
        except Refusal as refusal:
            await _refuse(refusal, scope, receive, send)
        except ConnectionAbortedError:
            return
        else:
            await self.application(scope, receive, send)


def _check_destination(path: str, headers: dict[bytes, bytes]) -> None:
    # A web page can point its own name at 127.0.0.1, but cannot hide that name.
    domain, _port = split_domain_port(headers.get(b"host", b"").decode("latin-1"))
    if not validate_host(domain, settings.ALLOWED_HOSTS):
        raise UnknownHost
    if transactions.read_only.is_set() and not path.startswith("/api/"):
        raise ReadOnly
    pool_file.require_in_place()


def _simplified(name: bytes, value: bytes) -> tuple[bytes, bytes]:
    """Text is UTF-8 here. Django would decode the query by `charset`, and fail on an odd one."""
    if name == b"content-type":
        kind, *parameters = value.split(b";")
        boundary = [one for one in parameters if one.strip().lower().startswith(b"boundary=")]
        value = b";".join([kind, *boundary])
    return name, value


async def _sized_body(scope: Message, headers: dict[bytes, bytes], receive: Receive) -> Receive:
    """Read the body here: WSGI cannot take a chunked one, and a slow one would hold a thread."""
    declared = int(headers.get(b"content-length", 0))
    is_upload = not scope["path"].startswith("/api/") and headers.get(
        b"content-type", b""
    ).startswith(b"multipart/")
    streamed = is_upload and declared > 0
    limit = settings.ECOLINK_MAX_UPLOAD_BYTES if streamed else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if declared > limit:
        raise TooLarge(limit=limit)
    if streamed or not (declared or b"transfer-encoding" in headers):
        return receive

    body, more = bytearray(), True
    while more:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ConnectionAbortedError
        body += message.get("body", b"")
        more = message.get("more_body", False)
        if len(body) > limit:
            raise TooLarge(limit=limit)
    if not declared:
        scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % len(body))]

    async def replay() -> Message:
        return {"type": "http.request", "body": bytes(body)}

    return replay


async def _refuse(refusal: Refusal, scope: Message, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close"})
        return
    body = json.dumps({"error": refusal.as_json()}, ensure_ascii=False).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": refusal.status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": True})
    # Hanging up on a client that is still sending would show it a reset instead of this reply.
    with suppress(TimeoutError):
        async with asyncio.timeout(_DRAIN_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
