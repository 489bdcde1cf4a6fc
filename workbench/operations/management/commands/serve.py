import os
import signal
import sys
import threading
import webbrowser
from typing import Any

from django.conf import settings
from django.core.management import CommandParser
from django.urls import reverse

from retrieval.encoders import Encoder, find_checkpoint, load_encoder
from workbench.catalog.archives import checked_path, project_around, start_ingest
from workbench.catalog.remote_encoders import located
from workbench.commands import TerrasiftCommand
from workbench.operations.hosts import LOOPBACK, is_local, names_of
from workbench.operations.serving import add_address_options, bind, server_on
from workbench.operations.supervising import supervised_worker
from workbench.projects.credentials import make_link, note_site_address
from workbench.projects.members import site_owner
from workbench.projects.models import Project
from workbench.projects.projects import encoder_name


class Command(TerrasiftCommand):
    help = "Starts the web server and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", nargs="?", help="a folder or zip to ingest")
        add_address_options(parser)
        parser.add_argument("--no-browser", action="store_true", help="do not open a browser")

    def handle(self, *, path: str | None, host: str, port: int, no_browser: bool, **options: Any) -> None:
        location = checked_path(path) if path else None
        host = host or LOOPBACK  # An empty one would mean every address.
        listener, names = bind(host, port), [*settings.OTHER_NAMES, *names_of(host)]
        settings.ALLOWED_HOSTS += names
        address = settings.SITE_URL or f"http://{names[0]}:{listener.getsockname()[1]}"
        if not (is_local(host) or settings.IS_BEHIND_TLS):
            self.tell("Others on the network can reach this. It is plain HTTP, so share it only on one that you trust.")
        note_site_address(address)

        project = project_around(location) if location else None
        encoder = _likely_encoder(project or Project.objects.order_by("id").last())
        signal.signal(signal.SIGTERM, signal.default_int_handler)

        with supervised_worker():
            if project and location:
                start_ingest(project=project, path=location)
                self.tell(f"Ingesting {location} into the project {project.name}.")

            server = server_on(listener)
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


def _likely_encoder(project: Project | None) -> Encoder:
    """Fetched and prepared now, where its progress can be seen."""
    return load_encoder(find_checkpoint(located(project.encoder) if project else encoder_name("")))
