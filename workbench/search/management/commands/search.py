import json
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.projects.models import Project
from workbench.projects.projects import project_named
from workbench.search.conditions import with_term
from workbench.search.probes import add_example
from workbench.search.serializers import SearchInput
from workbench.search.tasks import score

TERMS = "date=2026-07-11..2026-07-20, zone=NAME, crop=maize or humidity=80.."


class Command(TerrasiftCommand):
    help = "Prints the items that best match a text and example images, within filters."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("text", nargs="?", default="")
        parser.add_argument("--like", action="append", default=[], help="an item's name or an image file; may repeat")
        parser.add_argument("--unlike", action="append", default=[], help="an item's name; may repeat")
        parser.add_argument("--point", nargs=2, metavar=("LON", "LAT"), help="takes the image there as an example")
        parser.add_argument("--only", action="append", default=[], metavar="TERM", help=f"a filter: {TERMS}")
        parser.add_argument(
            "--prefer", action="append", default=[], metavar="TERM", help="soft evidence, written alike"
        )
        parser.add_argument("--why", action="store_true", help="add a column that says why")
        parser.add_argument("--top", type=int, default=20, metavar="K")
        parser.add_argument("--json", action="store_true", help="print the body of the API's reply")

    def handle(self, *, project: str, text: str, like: list[str], top: int, **options: Any) -> None:
        found = project_named(project)
        items = dict(found.items.filter(name__in=like).values_list("name", "id"))
        examples = [_uploaded(found, Path(name)) for name in like if name not in items]

        asked: dict[str, Any] = {"text": text, "like": list(items.values()), "examples": examples, "top": top}
        asked |= {"unlike": [_item(found, name) for name in options["unlike"]], "filters": _conditions(options["only"])}
        asked |= {"point": options["point"]} if options["point"] else {}
        asked |= {"context": [_conditions(options["prefer"])]} if options["prefer"] else {}
        reply = score(found.id, **validated(SearchInput, asked))
        if reply["notice"]:
            self.tell(reply["notice"])

        if options["json"]:
            self.stdout.write(json.dumps(reply))
        else:
            for result in reply["results"]:
                why = ["; ".join(result["why"])] if options["why"] else []
                self.stdout.write("\t".join([f"{result['score']:.3f}", result["name"], *why]))


def _conditions(terms: list[str]) -> dict[str, Any]:
    conditions: dict[str, Any] = {}
    for term in terms:
        name, sign, value = term.partition("=")
        if not sign:
            raise Refusal(f"Cannot read {term}. Write it as {TERMS}.")
        least, dots, most = value.partition("..")
        conditions = with_term(conditions, name, (least, most) if dots else value)
    return conditions


def _item(project: Project, name: str) -> int:
    item = project.items.filter(name=name).first()
    if item is None:
        raise Refusal(f"{name} is not an item of {project.name}.")
    return item.id


def _uploaded(project: Project, path: Path) -> int:
    if not path.is_file():
        raise Refusal(f"{path} is neither an item of {project.name} nor a file.")

    with path.open("rb") as file:
        return add_example(project=project, image=UploadedFile(file, size=path.stat().st_size)).id
