"""What uvicorn serves.

HTTP goes to Django as WSGI, on threads that keep their database connections. Django's own ASGI
handler opens a thread and a connection for each request, which triples the time of a read.
"""

import asyncio
import contextvars
import gc
from contextlib import closing
from io import BytesIO

from a2wsgi import WSGIMiddleware
from a2wsgi.wsgi import build_environ
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.wsgi import WSGIHandler
from django.urls import path, re_path

from ecolink_site.access.gate import Gate, Message, Receive, Send
from ecolink_site.service.events import EventsConsumer

THREADS = 8
_LARGE_BODY_BYTES = 500_000

django = WSGIHandler()
streaming = WSGIMiddleware(django, workers=THREADS)  # type: ignore[arg-type]


async def http(scope: Message, receive: Receive, send: Send) -> None:
    """Uploads and downloads stream. An API call is small, and crosses to its thread only once."""
    if not scope["path"].startswith("/api/"):
        await streaming(scope, receive, send)  # type: ignore[arg-type]
        return
    # The gate has read the body, and hands it over in one piece.
    body = (await receive()).get("body", b"")
    # A fresh context, so that one request's language never reaches the next.
    start, content = await asyncio.get_running_loop().run_in_executor(
        streaming.executor, contextvars.copy_context().run, answer, scope, body
    )
    await send(start)
    await send({"type": "http.response.body", "body": content})
    if len(body) > _LARGE_BODY_BYTES:
        # DRF leaves copies of a body in reference cycles, which could wait long to be freed.
        gc.collect(1)


def answer(scope: Message, body: bytes) -> tuple[Message, bytes]:
    start: Message = {"type": "http.response.start"}

    def start_response(status: str, headers: list[tuple[str, str]]) -> None:
        start["status"] = int(status[:3])
        start["headers"] = [(name.encode(), text.encode("latin-1")) for name, text in headers]

    with closing(django(build_environ(scope, BytesIO(body)), start_response)) as response:  # type: ignore[arg-type]
        content = b"".join(response)
    if content and not response.has_header("Content-Length"):
        start["headers"].append((b"Content-Length", b"%d" % len(content)))
    return start, content


async def no_such_socket(_scope: Message, _receive: Receive, send: Send) -> None:
    await send({"type": "websocket.close"})


sockets = [
    path("api/v1/events", EventsConsumer.as_asgi()),
    re_path("", no_such_socket),  # type: ignore[arg-type]
]
application = Gate(ProtocolTypeRouter({"http": http, "websocket": URLRouter(sockets)}))
