"""What `ingest --metadata` and `addtable` share."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from retrieval.tables.columns import TYPES
from retrieval.tables.dates import ORDERS
from retrieval.tables.formats import SHAPEFILE_PARTS, check_bytes
from retrieval.tables.numbers import MARKS
from retrieval.tables.roles import ROLES, VALUE
from workbench.catalog.archives import INGEST
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.jobs.foreground import run_in_foreground
from workbench.jobs.models import Job, State
from workbench.projects.models import Project
from workbench.tables.previews import Examined, examine, require_ready
from workbench.tables.serializers import ChoicesInput
from workbench.tables.tables import check_columns
from workbench.tables.unmatched import Unmatched

MISSES_TOLD = 10


def add_spelling_options(parser: CommandParser) -> None:
    parser.add_argument("--sheet", help="the table's sheet or layer")
    parser.add_argument(
        "--dates", choices=ORDERS, help="the order of day, month and year, where the table leaves it open"
    )
    parser.add_argument("--decimal", choices=MARKS, help="the mark before the decimals, where the table leaves it open")
    parser.add_argument("--crs", help="the projection of the table's coordinates, such as EPSG:32650")


def add_reading_options(parser: CommandParser) -> None:
    add_spelling_options(parser)
    parser.add_argument(
        "--column", action="append", metavar="NAME=AS", help=f"read a column as: {', '.join((*ROLES, *TYPES[:2]))}"
    )


def examine_path(path: Path, options: Mapping[str, Any]) -> Examined:
    given = {name: options[name] for name in ("kind", "sheet", "dates", "decimal", "crs") if options[name]}
    choices = validated(ChoicesInput, given | {"columns": dict(map(_column, options["column"] or ()))})

    examined = examine(_files(path), choices)
    check_columns(examined, choices["columns"])
    return examined


def require_answers(examined: Examined) -> None:
    require_ready(examined.name, examined.preview, answer_as="--{field} {way}")


def remarks(preview: Mapping[str, Any], missed: Unmatched | None) -> Iterator[str]:
    yield from preview["notes"]
    yield from (
        f"Line {miss.line}, {miss.name}: {miss.cause}" for miss in (missed.first[:MISSES_TOLD] if missed else ())
    )


def summary(name: str, preview: Mapping[str, Any], missed: Unmatched | None) -> str:
    rows = f"{name}: {preview['rows']} row{'s' * (preview['rows'] != 1)} of {preview['kind']}"
    return f"{rows}, of which {missed.count} matched no image." if missed else f"{rows}."


def finish_ingests(project: Project) -> None:
    for job in project.jobs.filter(kind=INGEST, state=State.QUEUED):
        run_in_foreground(partial(Job.objects.get, id=job.id))


def _column(option: str) -> tuple[str, dict[str, str]]:
    name, _, word = option.rpartition("=")
    if word not in (*ROLES, *TYPES):
        raise Refusal(f"--column takes a name, = and one of: {', '.join((*ROLES, *TYPES[:2]))}.")
    return name, {"role": word} if word in ROLES else {"role": VALUE, "type": word}


def with_fellows(path: Path) -> list[Path]:
    """The file, and the others of its Shapefile if it is part of one."""
    beside = path.parent.iterdir() if path.suffix.lower() in SHAPEFILE_PARTS else ()
    fellows = (one for one in beside if one.stem == path.stem and one.suffix.lower() in SHAPEFILE_PARTS)
    return list(dict.fromkeys([path, *fellows]))


def _files(path: Path) -> dict[str, bytes]:
    try:
        paths = with_fellows(path := path.expanduser())
        check_bytes(sum(one.stat().st_size for one in paths))
        return {one.name: one.read_bytes() for one in paths}
    except (OSError, RuntimeError) as error:
        raise Refusal(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error
