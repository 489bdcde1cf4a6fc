"""A search as the options of a command."""

from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.commands import opened_upload
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.search.conditions import with_term
from workbench.search.probes import add_example

TERMS = "date=2026-07-11..2026-07-20, zone=NAME, crop=maize, humidity=80.. or words=TEXT"


def add_search_options(parser: CommandParser) -> None:
    parser.add_argument("project")
    parser.add_argument("text", nargs="?", default="")
    parser.add_argument("--like", action="append", default=[], help="an item's name or an image file; may repeat")
    parser.add_argument("--unlike", action="append", default=[], help="an item's name; may repeat")
    parser.add_argument("--point", nargs=2, metavar=("LON", "LAT"), help="takes the image there as an example")
    parser.add_argument("--only", action="append", default=[], metavar="TERM", help=f"a filter: {TERMS}")
    parser.add_argument("--prefer", action="append", default=[], metavar="TERM", help="soft evidence, written alike")


def asked_by(project: Project, options: dict[str, Any]) -> dict[str, Any]:
    """What the API would have been sent."""
    items = dict(project.items.filter(name__in=options["like"]).values_list("name", "id"))
    examples = [_uploaded(project, Path(name)) for name in options["like"] if name not in items]

    asked: dict[str, Any] = {"text": options["text"], "like": list(items.values()), "examples": examples}
    asked |= {"unlike": [_item(project, name) for name in options["unlike"]], "filters": _conditions(options["only"])}
    asked |= {"point": options["point"]} if options["point"] else {}
    return asked | ({"context": [_conditions(options["prefer"])]} if options["prefer"] else {})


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

    with opened_upload(path) as file:
        return add_example(project=project, image=file).id
