import json
import sys
from typing import Any

from django.core.management import CommandParser

from retrieval.captioning.asking import Record
from workbench.captioning.choices import choice_named
from workbench.captioning.forecasts import Forecast, forecast_of, money
from workbench.captioning.lanes import listener
from workbench.captioning.models import Run
from workbench.captioning.runs import discard, start_run
from workbench.captioning.serializers import RunInput
from workbench.catalog.models import Item
from workbench.commands import TerrasiftCommand, given
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.jobs.models import Job
from workbench.projects.projects import project_named

MISSES_TOLD = 10


class Command(TerrasiftCommand):
    help = "Captions what has no caption by that model yet."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--model", required=True, help="an endpoint, captioner-N, a hub name or a folder")
        parser.add_argument("--sample", metavar="N", help="only until it has captioned this many, half of them changed")
        parser.add_argument("--cap", metavar="COST", help="the most to spend. By default about twice the forecast")
        parser.add_argument("--yes", action="store_true", help="agree that the images go to the endpoint")
        parser.add_argument("--dry-run", action="store_true", help="only say what would go where, at what cost")
        parser.add_argument("--discard", action="store_true", help="delete its captions that nobody has reviewed")
        parser.add_argument("--json", action="store_true", help="print each new record on a line")

    def handle(self, *, project: str, **options: Any) -> None:
        found, asked = project_named(project), validated(RunInput, given(options))
        choice, started = choice_named(found, asked.pop("model")), list[Run]()
        if options["discard"] and not options["dry_run"]:
            self.stdout.write(f"Discarded {discard(found, model=choice.mark)} captions.")
            return

        forecast = forecast_of(found, choice, asked["sample"])
        cap = f" It stops before {money(asked['cap'] or forecast.cap)}." if forecast.cap and forecast.items else ""
        (self.stdout.write if options["dry_run"] else self.tell)(f"{forecast.notice}{cap}")
        if options["dry_run"] or not forecast.items:
            return

        asked["send_to"] = forecast.send_to

        def start() -> Job:
            standing = start_run(project=found, choice=choice, lanes=1, **asked)
            started.append(standing.run)
            return standing.job

        self._ask(forecast, has_agreed=options["yes"])
        try:
            with listener.set(self._print if options["json"] else None):
                run_in_foreground(start)
        finally:
            for run in started:
                self._sum_up(run)

    def _ask(self, forecast: Forecast, *, has_agreed: bool) -> None:
        if forecast.send_to and not has_agreed and sys.stdin.isatty():
            self.tell("Send them? [y/N]")
            has_agreed = sys.stdin.readline().strip().lower() in ("y", "yes")
        if forecast.send_to and not has_agreed:
            raise Refusal("Nothing was sent. To agree, add --yes.")

    def _print(self, item: Item, record: Record) -> None:
        self.stdout.write(json.dumps({"name": item.name, **record.as_json()}))
        self.stdout.flush()

    def _sum_up(self, run: Run) -> None:
        run.refresh_from_db()
        for miss in run.misses.select_related("item")[:MISSES_TOLD]:
            self.tell(f"{miss.item.name}: {miss.problem}")

        tokens = f"{run.input_tokens:,} tokens in, {run.cached_share:.0f}% cached, and {run.output_tokens:,} out"
        spent = f" {tokens}: cost {money(run.cost)}." if run.host else ""
        self.tell(f"Captioned {run.done:,} items, and missed {run.missed:,}.{spent}")
