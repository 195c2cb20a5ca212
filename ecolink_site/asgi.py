"""What uvicorn serves.

HTTP goes to Django as WSGI, on threads that keep their database connections. Django's own ASGI
handler opens a thread and a connection for each request, which triples the time of a read.
"""

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.wsgi import WSGIHandler
from django.urls import path, re_path

from ecolink_site.access.gate import Gate, Message, Receive, Send
from ecolink_site.service.events import EventsConsumer
from memories.database.transactions import MAX_WRITERS

_THREADS_FOR_READERS = 8


async def no_such_socket(_scope: Message, _receive: Receive, send: Send) -> None:
    await send({"type": "websocket.close"})


http = WSGIMiddleware(WSGIHandler(), workers=MAX_WRITERS + _THREADS_FOR_READERS)  # type: ignore[arg-type]
sockets = [
    path("api/v1/events", EventsConsumer.as_asgi()),
    re_path("", no_such_socket),  # type: ignore[arg-type]
]
application = Gate(ProtocolTypeRouter({"http": http, "websocket": URLRouter(sockets)}))
