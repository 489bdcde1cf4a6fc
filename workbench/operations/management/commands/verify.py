from collections.abc import Iterator
from typing import Any

from django.db import DatabaseError, connection

from retrieval.errors import InputError
from workbench.annotation import verifying as annotation
from workbench.catalog import verifying as catalog
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.exports import verifying as exports
from workbench.projects.models import Project
from workbench.review import verifying as review
from workbench.scales import verifying as scales
from workbench.search import verifying as search
from workbench.versions import verifying as versions

CHECKS = (
    catalog.faults,
    scales.faults,
    search.faults,
    versions.faults,
    annotation.faults,
    review.faults,
    exports.faults,
)


class Command(TerrasiftCommand):
    help = "Checks rows, files, vectors and index against each other. Exits with 0 when all is whole."

    def handle(self, **options: Any) -> None:
        found = 0
        for fault in _faults():
            self.stdout.write(fault)
            found += 1

        if found:
            raise Refusal(f"Faults found: {found}.")
        self.stdout.write("All is whole.")


def _faults() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA quick_check")
            yield from (f"The database is damaged: {line}" for (line,) in cursor.fetchall() if line != "ok")

    for project in Project.objects.order_by("name"):
        for check in CHECKS:
            try:
                yield from (f"{project.name}: {fault}" for fault in check(project))
            except (InputError, DatabaseError) as error:
                yield f"{project.name}: {error}"
