import errno
import os
import signal
import socket
import sys
import threading
import webbrowser
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress.server import create_server

from retrieval.encoders import Encoder, find_checkpoint, load_encoder
from workbench.catalog.archives import checked_path, project_around, start_ingest
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.operations.hosts import EVERYWHERE, LOOPBACK, is_local, names_of
from workbench.operations.supervising import supervised_worker
from workbench.projects.credentials import DEFAULT_PORT, make_link, note_site_address
from workbench.projects.members import site_owner
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name

THREADS = 12


class Command(TerrasiftCommand):
    help = "Starts the web server and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", nargs="?", help="a folder or zip to ingest")
        sharing = f"{EVERYWHERE} shares it on this machine's networks. Without this, only this machine reaches it"
        parser.add_argument("--host", default=LOOPBACK, metavar="ADDRESS", help=sharing)
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, metavar="N")
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def handle(self, *, path: str | None, host: str, port: int, no_browser: bool, **options: Any) -> None:
        location = checked_path(path) if path else None
        host = host or LOOPBACK  # An empty one would mean every address.
        listener, names = _bind(host, port), [*settings.OTHER_NAMES, *names_of(host)]
        settings.ALLOWED_HOSTS += names
        address = f"http://{names[0]}:{listener.getsockname()[1]}"
        if not is_local(host):
            self.tell("Others on the network can reach this. It is plain HTTP, so share it only on one that you trust.")
        note_site_address(address)

        project = project_around(location) if location else None
        encoder = _likely_encoder(project or Project.objects.order_by("id").last())
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        with supervised_worker():
            if project and location:
                start_ingest(project=project, path=location)
                self.tell(f"Ingesting {location} into the project {project.name}.")

            server = _server(listener)
            # No daemon: OpenVINO aborts the process if it ends in mid-run.
            threading.Thread(target=encoder.encode_text, args=["warm up"]).start()
            self._announce(address, reverse("search", args=[project.name]) if project else "/", opens=not no_browser)
            server.run()

    def _announce(self, address: str, first_page: str, *, opens: bool) -> None:
        self.stdout.write(f"Terrasift is at {address}/ (Ctrl-C stops it).")
        target = address + first_page

        owner = site_owner()
        if not owner.has_usable_password():
            target = make_link(owner)
            self.stdout.write(f"Sign in as the owner with this one-time link:\n{target}")
        self.stdout.flush()

        # With no screen, Linux would start a text browser in this terminal.
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
        if opens and has_screen and sys.stdout.isatty():
            threading.Thread(target=webbrowser.open, args=[target], daemon=True).start()


def _bind(host: str, port: int) -> socket.socket:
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


def _likely_encoder(project: Project | None) -> Encoder:
    """Fetched and prepared now, where its progress can be seen."""
    return load_encoder(find_checkpoint(project.encoder if project else encoder_name("")))


def _server(listener: socket.socket) -> Any:
    return create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        ident="Terrasift",
    )
