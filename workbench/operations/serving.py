"""The web server."""

import errno
import os
import socket
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from workbench.errors import Refusal
from workbench.operations.hosts import EVERYWHERE, LOOPBACK
from workbench.projects.credentials import DEFAULT_PORT

THREADS = 12


def add_address_options(parser: CommandParser) -> None:
    sharing = f"{EVERYWHERE} shares it on this machine's networks. Without this, only this machine reaches it"
    parser.add_argument("--host", default=LOOPBACK, metavar="ADDRESS", help=sharing)
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, metavar="N")


def bind(host: str, port: int) -> socket.socket:
    """Before the slow part of starting, so that a port in use is told at once."""
    try:
        return socket.create_server((host, port))
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None)
        if number == errno.EADDRNOTAVAIL or (number or 0) < 0:
            raise Refusal(
                f"{host} is not an IPv4 address or a name of this machine. Try --host {EVERYWHERE}."
            ) from error
        cause = os.strerror(number) if number else "No such port"
        raise Refusal(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from error


def server_on(listener: socket.socket) -> Any:
    # Behind TLS only the proxy may reach it, and the proxy says who asked and how.
    proxy: dict[str, Any] = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"}}
    return create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        ident="Terrasift",
        **(proxy if settings.IS_BEHIND_TLS else {}),
    )
