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
from workbench.search.probes import add_example
from workbench.search.serializers import SearchInput
from workbench.search.tasks import score


class Command(TerrasiftCommand):
    help = "Prints the items that best match a text, example images, or both."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("text", nargs="?", default="")
        parser.add_argument("--like", action="append", default=[], help="an item's name or an image file; may repeat")
        parser.add_argument("--top", type=int, default=20, metavar="K")
        parser.add_argument("--json", action="store_true", help="print the body of the API's reply")

    def handle(self, *, project: str, text: str, like: list[str], top: int, **options: Any) -> None:
        found = project_named(project)
        items = dict(found.items.filter(name__in=like).values_list("name", "id"))
        examples = [_uploaded(found, Path(name)) for name in like if name not in items]

        asked = {"text": text, "like": list(items.values()), "examples": examples, "top": top}
        reply = score(found.id, **validated(SearchInput, asked))
        if reply["notice"]:
            self.tell(reply["notice"])

        if options["json"]:
            self.stdout.write(json.dumps(reply))
        else:
            for result in reply["results"]:
                self.stdout.write(f"{result['score']:.3f}\t{result['name']}")


def _uploaded(project: Project, path: Path) -> int:
    if not path.is_file():
        raise Refusal(f"{path} is neither an item of {project.name} nor a file.")

    with path.open("rb") as file:
        return add_example(project=project, image=UploadedFile(file, size=path.stat().st_size)).id
