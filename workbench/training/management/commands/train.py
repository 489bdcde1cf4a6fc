from argparse import BooleanOptionalAction
from functools import partial
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand, given
from workbench.inputs import validated
from workbench.jobs.durations import about
from workbench.jobs.foreground import finish_followers, run_in_foreground
from workbench.projects.projects import project_named
from workbench.training.running import TRAIN, seconds_for, start_training
from workbench.training.serializers import Switch, TrainingInput
from workbench.training.telling import described, outcome


class Command(TerrasiftCommand):
    help = "Trains on a project's captions and labels, and switches to the new model if validation improves."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        for name, field in TrainingInput().fields.items():
            kind: dict[str, Any] = {"action": BooleanOptionalAction} if isinstance(field, Switch) else {"metavar": "X"}
            choices = f" One of {', '.join(field.choices)}." if hasattr(field, "choices") else ""
            parser.add_argument(f"--{name.replace('_', '-')}", help=f"{field.help_text}{choices}", **kind)
        parser.add_argument("--dry-run", action="store_true", help="Only say how long it would take.")

    def handle(self, *, project: str, dry_run: bool, **options: Any) -> None:
        found = project_named(project)
        asked = validated(TrainingInput, given(options))
        (self.stdout.write if dry_run else self.tell)(f"This should take {about(seconds_for(found, asked))}.")
        if dry_run:
            return

        run_in_foreground(partial(start_training, project=found, **asked))
        finish_followers(found, TRAIN)
        version = found.versions.latest("number")
        self.stdout.write(
            f"Model {version.number} ({version.method}), on validation: {described(version.figures or {})}"
        )
        self.stdout.write(outcome(version.figures or {}, version.number))
