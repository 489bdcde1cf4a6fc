from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.projects.projects import project_named
from workbench.training.serializers import ChoiceInput
from workbench.training.telling import described
from workbench.versions.switching import use_version


class Command(TerrasiftCommand):
    help = "Lists a project's trained models with their validation figures, or puts one into use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--use", metavar="NUMBER", help="0 is the untrained search")

    def handle(self, *, project: str, use: str | None, **options: Any) -> None:
        found = project_named(project)
        if use is not None and (job := use_version(project=found, **validated(ChoiceInput, {"number": use}))):
            run_in_foreground(lambda: job)

        versions = list(found.versions.filter(figures__isnull=False).order_by("number"))
        self.stdout.write(f"{' ' if any(version.in_use for version in versions) else '*'} 0 untrained")
        for one in versions:
            facts = f"{one.number} {one.method}, {one.created:%Y-%m-%d}: {described(one.figures or {})}"
            self.stdout.write(f"{'*' if one.in_use else ' '} {facts}")
