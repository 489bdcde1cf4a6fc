import signal
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.operations.hosts import LOOPBACK, names_of
from workbench.operations.serving import add_address_options, bind, server_on
from workbench.operations.supervising import sweeping
from workbench.operations.teams import check_team
from workbench.projects.credentials import note_site_address
from workbench.projects.members import site_owner

LEAST_SECRET = 50


class Command(TerrasiftCommand):
    help = "Starts one of a team's web servers. It loads no model, and asks the scoring workers."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address_options(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        check_team()
        if len(settings.GIVEN_SECRET) < LEAST_SECRET:
            raise Refusal(f"Give every web server the same TERRASIFT_SECRET_KEY, of {LEAST_SECRET} random characters.")

        listener, names = bind(host or LOOPBACK, port), [*settings.OTHER_NAMES, *names_of(host or LOOPBACK)]
        settings.ALLOWED_HOSTS += names
        settings.ASKS_FOR_SCORING = True
        note_site_address(f"http://{names[0]}:{listener.getsockname()[1]}")

        server = server_on(listener)
        # No link is printed, since a team's logs are kept and widely read.
        hint = "" if site_owner().last_login else " `adduser PROJECT owner --role admin` gives the first sign-in link."
        self.tell(f"Listening on port {listener.getsockname()[1]}.{hint}")
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with sweeping():
            server.run()
