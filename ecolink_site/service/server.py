"""The listening socket, the server, and the chores that run beside it."""

import errno
import ipaddress
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable

import uvicorn
from django.conf import settings
from django.db import connection
from django.utils.translation import gettext_lazy as _

from ecolink_site.storage import database
from memories.database import transactions
from memories.errors import Refusal

LOOPBACK = "127.0.0.1"
MAX_PORT = 65535
_LAST_RECORDS_SECONDS = 5

logger = logging.getLogger(__name__)


class PortUnavailable(Refusal):
    template = _(
        "Port %(port)d is in use. If Ecolink is running there, “%(ecolink)s open” signs you in;"
        " otherwise choose another with --port."
    )


class HostNamesNeeded(Refusal):
    template = _("To listen beyond this machine, name its host names in ECOLINK_ALLOWED_HOSTS.")


def port_number(text: str) -> int:
    if not 0 <= (port := int(text)) <= MAX_PORT:
        raise ValueError(text)
    return port


def listen(host: str, port: int) -> socket.socket:
    """Take the port first: of two services that start at once, one stops here."""
    address = ipaddress.ip_address(host)
    if not address.is_loopback and not settings.ECOLINK_PUBLIC_HOSTS:
        raise HostNamesNeeded
    try:
        family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        # Windows reports a port that it has reserved as "access denied".
        if error.errno in {errno.EADDRINUSE, errno.EACCES}:
            raise PortUnavailable(port=port) from error
        raise
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)  # noqa: S104
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def build() -> uvicorn.Server:
    from django.urls import get_resolver

    from ecolink_site.asgi import application

    logging.getLogger("django.request").addFilter(_without_path)
    # Load the views now, so that the first request is as quick as the rest.
    get_resolver().url_patterns  # noqa: B018
    config = uvicorn.Config(
        application,
        interface="asgi3",
        # Windows' default loop stops accepting for good when a client hangs up while connecting.
        loop="asyncio:SelectorEventLoop" if os.name == "nt" else "auto",
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=4096,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=3,
    )
    config.load()
    return uvicorn.Server(config)


def _without_path(record: logging.LogRecord) -> bool:
    """Log a failed request by its route. Its path may hold a sign-in link or a memory's name."""
    match = getattr(getattr(record, "request", None), "resolver_match", None)
    record.msg = "Status %s at /%s"
    record.args = (getattr(record, "status_code", ""), match.route if match else "")
    return True


def run_to_a_clean_end(server: uvicorn.Server, listener: socket.socket) -> None:
    # uvicorn stops on SIGTERM and then raises it again, which would skip what follows.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        server.run([listener])
    finally:
        transactions.wait_for_records(_LAST_RECORDS_SECONDS)
        database.settle()


def stop_after(server: uvicorn.Server, wait: Callable[[], None]) -> None:
    def stop() -> None:
        wait()
        server.should_exit = True

    threading.Thread(target=stop, daemon=True).start()


def wait_for_end_of_input() -> None:
    """Standard input closes with the parent process, even if that is killed."""
    while os.read(sys.stdin.fileno(), 4096):
        pass


def repeat(chore: Callable[[], object], *, first_after: float, every: float) -> None:
    """Run a chore in the background. One that fails, as on a full disk, is tried again later."""

    def loop() -> None:
        time.sleep(first_after)
        while True:
            try:
                chore()
            except Exception:
                logger.exception("%s failed", chore.__name__)
            connection.close()
            time.sleep(every)

    threading.Thread(target=loop, daemon=True).start()
