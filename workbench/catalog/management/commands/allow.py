from typing import Any

from django.core.management import CommandParser

from workbench.catalog.addresses import allow, allowed_prefixes, forbid
from workbench.catalog.addresses_api import AddressInput
from workbench.commands import TerrasiftCommand
from workbench.inputs import validated


class Command(TerrasiftCommand):
    help = "Lets STAC files name assets and links under an address, and lists the addresses that are allowed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("prefix", nargs="?", help="such as https://example.org/imagery/")
        parser.add_argument("--remove", action="store_true", help="stop allowing it")

    def handle(self, *, prefix: str | None, remove: bool, **options: Any) -> None:
        if prefix or remove:
            (forbid if remove else allow)(**validated(AddressInput, {"prefix": prefix}))
        self.stdout.write("\n".join(allowed_prefixes()) or "No address is allowed.")
