import sys
from getpass import getpass
from typing import Any

from django.core.management import CommandParser

from workbench.captioning.endpoints import remove_endpoint, set_endpoint
from workbench.captioning.models import Endpoint
from workbench.captioning.serializers import EndpointInput
from workbench.commands import TerrasiftCommand, given
from workbench.errors import Refusal
from workbench.inputs import validated

PRICES = ("input", "cached", "output")


class Command(TerrasiftCommand):
    help = "Sets an OpenAI-compatible endpoint for captions, or lists them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", nargs="?")
        parser.add_argument("address", nargs="?", help="such as https://api.example.org/v1")
        parser.add_argument("--model", help="as the server names it")
        for kind in PRICES:
            parser.add_argument(f"--{kind}-price", metavar="COST", help="for a million tokens")
        parser.add_argument("--with-key", action="store_true", help="read its key from standard input")
        parser.add_argument("--remove", action="store_true")

    def handle(self, *, with_key: bool, remove: bool, **options: Any) -> None:
        if remove:
            if not (found := Endpoint.objects.filter(name__iexact=options["name"] or "").first()):
                raise Refusal("There is no endpoint of that name.")
            remove_endpoint(found)
        elif options["name"]:
            key = "" if not with_key else getpass("Key: ") if sys.stdin.isatty() else sys.stdin.readline()
            set_endpoint(**validated(EndpointInput, {**given(options), "key": key}))

        for one in Endpoint.objects.order_by("name"):
            prices = ", ".join(f"{kind} {price:g}" for kind, price in zip(PRICES, one.prices, strict=True))
            self.stdout.write("\t".join((one.name, one.address, one.model, prices)))
