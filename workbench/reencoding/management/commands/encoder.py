from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.jobs.foreground import finish_followers, run_in_foreground
from workbench.projects.projects import project_named
from workbench.reencoding.starting import REENCODE, change_encoder


class Command(TerrasiftCommand):
    help = "Gives a project another encoder. Its labels stay, and its trained models go."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("encoder", help="a CLIP or SigLIP checkpoint, by hub name or folder")

    def handle(self, *, project: str, encoder: str, **options: Any) -> None:
        found = project_named(project)
        run_in_foreground(lambda: change_encoder(project=found, encoder=encoder))
        finish_followers(found, REENCODE)
        self.stdout.write(f"{found.name} now uses {project_named(project).encoder}.")
