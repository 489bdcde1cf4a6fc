import sys
from dataclasses import asdict
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.operations.deleting import delete_project, loss_of
from workbench.projects.projects import project_named


class Command(TerrasiftCommand):
    help = "Deletes a project for good. It says what goes, and asks first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--confirm", metavar="NAME", help="the project's name again, in place of the question")

    def handle(self, *, project: str, confirm: str | None, **options: Any) -> None:
        found = project_named(project)
        loss = asdict(loss_of(found))
        for folder in loss.pop("kept"):
            self.tell(f"This stays as it is: {folder}")
        self.tell(f"This goes with {found.name}: {', '.join(f'{what} {count:,}' for what, count in loss.items())}.")

        if confirm is None:
            self.tell("Only a backup can bring it back. Type the project's name to delete it:")
            confirm = sys.stdin.readline().strip()
        delete_project(found, confirm=confirm)
        self.stdout.write(f"Deleted {found.name}.")
