from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.inputs import validated
from workbench.jobs.foreground import finish_followers, run_in_foreground
from workbench.projects.projects import project_named
from workbench.reencoding.api import StudentInput
from workbench.reencoding.starting import REENCODE, change_encoder, use_student


class Command(TerrasiftCommand):
    help = "Gives a project another encoder. Its labels stay, and its trained models go."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("encoder", nargs="?", help="a CLIP or SigLIP checkpoint, by hub name or folder")
        which.add_argument("--student", metavar="NUMBER", help="one that the project has trained. 0 is its teacher")

    def handle(self, *, project: str, encoder: str, student: str | None, **options: Any) -> None:
        found = project_named(project)
        if student is None:
            run_in_foreground(lambda: change_encoder(project=found, encoder=encoder))
        else:
            run_in_foreground(lambda: use_student(project=found, **validated(StudentInput, {"student": student})))
        finish_followers(found, REENCODE)
        self.stdout.write(f"{found.name} now uses {project_named(project).encoder}.")
