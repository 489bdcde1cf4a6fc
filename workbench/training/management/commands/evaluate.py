import json
from functools import partial
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.projects.projects import project_named
from workbench.training.evaluating import last_figures, start_evaluation
from workbench.training.serializers import EvaluationInput
from workbench.training.telling import described


class Command(TerrasiftCommand):
    help = "Scores a model on the test split, in percent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--model", metavar="NUMBER", help="by default the one in use. 0 is the untrained search")
        parser.add_argument("--json", action="store_true")

    def handle(self, *, project: str, model: str | None, **options: Any) -> None:
        found = project_named(project)
        asked = validated(EvaluationInput, {"number": model} if model else {})
        run_in_foreground(partial(start_evaluation, found, **asked))
        figures = last_figures(found) or {}
        if options["json"]:
            self.stdout.write(json.dumps(figures))
            return

        model = f"Model {figures['version']}" if figures["version"] else "The untrained search"
        self.stdout.write(f"{model}, on the test split: {described(figures)}")
        for group, words in figures.get("captions", {}).items():
            scores = f"BLEU-1 {words['bleu1']:.1f}, BLEU-4 {words['bleu4']:.1f}, ROUGE-L {words['rouge_l']:.1f}"
            self.stdout.write(f"Against the best hit's captions, {group}: {scores}.")
