import json
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.inputs import validated
from workbench.projects.projects import project_named
from workbench.search.command_line import add_search_options, asked_by
from workbench.search.serializers import SearchInput
from workbench.search.tasks import score


class Command(TerrasiftCommand):
    help = "Prints the items that best match a text and example images, within filters."

    def add_arguments(self, parser: CommandParser) -> None:
        add_search_options(parser)
        parser.add_argument("--why", action="store_true", help="add a column that says why")
        parser.add_argument("--rerank", action="store_true", help="with routed experts. Slow without a GPU")
        parser.add_argument("--top", type=int, default=20, metavar="K")
        parser.add_argument("--json", action="store_true", help="print the body of the API's reply")

    def handle(self, *, project: str, top: int, rerank: bool, **options: Any) -> None:
        found = project_named(project)
        reply = score(found.id, **validated(SearchInput, {**asked_by(found, options), "top": top, "rerank": rerank}))
        if reply["reading"] and not reply["reading"]["is_still"]:
            self.tell(f"Read as: {reply['reading']['was'] or 'anything'} -> {reply['reading']['now'] or 'anything'}")
        if reply["notice"]:
            self.tell(reply["notice"])

        if options["json"]:
            self.stdout.write(json.dumps(reply))
        else:
            for result in reply["results"]:
                why = ["; ".join(result["why"])] if options["why"] else []
                self.stdout.write("\t".join([f"{result['score']:.3f}", result["name"], *why]))
