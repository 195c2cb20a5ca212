"""Running the service."""

import errno
import os
import socket
import sys
import threading

import uvicorn
from django.utils.translation import gettext_lazy as _

from memories.errors import Refusal


class PortUnavailable(Refusal):
    template = _(
        "Port %(port)d is in use. If Ecolink is running there, “ecolink open” signs you in;"
        " otherwise choose another with --port."
    )


def listen(host: str, port: int) -> socket.socket:
    """Take the port first: of two services that start at once, one stops here."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        # Windows reports a port that it has reserved as "access denied".
        if error.errno in {errno.EADDRINUSE, errno.EACCES}:
            raise PortUnavailable(port=port) from error
        raise
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def build() -> uvicorn.Server:
    from django.urls import get_resolver

    from ecolink_site.asgi import application

    # Load the views now, so that the first request is as quick as the rest.
    get_resolver().url_patterns  # noqa: B018
    config = uvicorn.Config(
        application,
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)


def stop_when_stdin_closes(server: uvicorn.Server) -> None:
    """Tie the service's life to its parent's, even if that is killed."""

    def wait() -> None:
        while os.read(sys.stdin.fileno(), 4096):
            pass
        server.should_exit = True

    threading.Thread(target=wait, daemon=True).start()
