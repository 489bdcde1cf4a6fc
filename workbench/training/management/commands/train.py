from functools import partial
from typing import Any

from django.core.management import CommandParser

from retrieval.fusion import DEFAULT_MODULE, MODULES
from retrieval.training.examples import Recipe
from workbench.commands import TerrasiftCommand
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.projects.projects import project_named
from workbench.training.running import start_training
from workbench.training.serializers import TrainingInput
from workbench.training.telling import described


class Command(TerrasiftCommand):
    help = "Trains on a project's captions and labels, and switches to the new model if validation improves."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--method", metavar="M", help=f"one of {', '.join(MODULES)}. By default {DEFAULT_MODULE}")
        parser.add_argument("--epochs", metavar="N", help=f"{Recipe.epochs} by default")
        parser.add_argument("--seeds", metavar="N", help=f"{Recipe.seeds} by default. The best on validation is used")
        parser.add_argument("--grid", metavar="N", help="cells across a chip. By default, as the ingest stored them")
        parser.add_argument("--image-backbone", metavar="NAME", help="a hub name or folder, in place of the encoder")
        parser.add_argument("--text-backbone", metavar="NAME", help="likewise")
        parser.add_argument("--tuning-epochs", metavar="N", help="then tune the backbones too. Slow without a GPU")

    def handle(self, *, project: str, **options: Any) -> None:
        found = project_named(project)
        asked = validated(TrainingInput, {name: value for name, value in options.items() if value})
        run_in_foreground(partial(start_training, project=found, **asked))

        version = found.versions.latest("number")
        figures, rival = version.figures or {}, (version.figures or {})["against"]
        self.stdout.write(f"Model {version.number} ({version.method}), on validation: {described(figures)}")
        other = f"model {rival['version']}" if rival["version"] else "the untrained search"
        outcome = "It is now in use" if figures["did_better"] else "It is kept, and not in use"
        self.stdout.write(f"{outcome}: {other} has a mean recall of {rival['mean_recall']:.1f}.")
