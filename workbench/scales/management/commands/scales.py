from typing import Any, cast

from django.core.management import CommandParser
from django.template.defaultfilters import filesizeformat

from retrieval.scales import SCALES
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.jobs.foreground import run_in_foreground
from workbench.jobs.models import Job
from workbench.projects.projects import project_named
from workbench.scales.costs import Cost, costs_of
from workbench.scales.switching import set_scales


class Command(TerrasiftCommand):
    help = "Says what a project's sub-windows and wider context will cost. With --on, it encodes them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--on", nargs="+", action="extend", choices=list(SCALES), default=[])
        parser.add_argument("--off", nargs="+", action="extend", choices=list(SCALES), default=[])

    def handle(self, *, project: str, on: list[str], off: list[str], **options: Any) -> None:
        found = project_named(project)
        if both := set(on) & set(off):
            raise Refusal(f"The scale {min(both)} cannot be both on and off.")
        if not (costs := costs_of(found)):
            raise Refusal(f"{found.name} has no imagery yet. `ingest` adds it.")

        chosen = {*on, *(cost.scale_set.name for cost in costs if cost.scale_set.is_on)} - set(off)
        if on:
            for cost in costs:
                if cost.scale_set.name in chosen and cost.chips_left:
                    self.tell(f"Encoding {cost.scale_set.name}: {_left(cost)}.")
            run_in_foreground(lambda: cast(Job, set_scales(project=found, on=chosen)))
        elif off:
            set_scales(project=found, on=chosen)

        for cost in costs_of(found):
            state = f"{'on' if cost.scale_set.is_on else 'off'}, {cost.chips_done:,} of {cost.chips:,} chips"
            self.stdout.write(
                f"{cost.scale_set.name}: {state}." + (f" Left: {_left(cost)}." if cost.chips_left else "")
            )


def _left(cost: Cost) -> str:
    return f"{cost.vectors:,} vectors, {filesizeformat(cost.disk_bytes)}, {cost.time} on this machine"
