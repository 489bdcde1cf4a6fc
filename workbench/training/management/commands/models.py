from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.files import replacing
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.projects.models import Project
from workbench.projects.projects import project_named
from workbench.training.habits import set_habit
from workbench.training.packing import pack
from workbench.training.serializers import ChoiceInput
from workbench.training.telling import described
from workbench.versions.lookup import version_numbered
from workbench.versions.switching import use_version


class Command(TerrasiftCommand):
    help = "Lists a project's trained models with their validation figures, or puts one into use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--use", metavar="NUMBER", help="0 is the untrained search")
        parser.add_argument("--download", nargs=2, metavar=("NUMBER", "FILE"), help="write it as a zip")
        parser.add_argument("--by-itself", action=BooleanOptionalAction, help="train whenever enough is new")

    def handle(self, *, project: str, use: str | None, **options: Any) -> None:
        found = project_named(project)
        if use is not None and (job := use_version(project=found, **validated(ChoiceInput, {"number": use}))):
            run_in_foreground(lambda: job)
        if options["by_itself"] is not None:
            set_habit(project=found, by_itself=options["by_itself"])
        if options["download"]:
            self._download(found, *options["download"])
            return

        versions = list(found.versions.filter(figures__isnull=False).order_by("number"))
        self.stdout.write(f"{' ' if any(version.in_use for version in versions) else '*'} 0 untrained")
        for one in versions:
            facts = f"{one.number} {one.method}, {one.created:%Y-%m-%d}: {described(one.figures or {})}"
            self.stdout.write(f"{'*' if one.in_use else ' '} {facts}")

    def _download(self, project: Project, number: str, path: str) -> None:
        version = version_numbered(project, **validated(ChoiceInput, {"number": number}))
        if Path(path).exists():
            raise Refusal(f"{path} is there already.")
        with replacing(Path(path)) as out:
            pack(version, out)
