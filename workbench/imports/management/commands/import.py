import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from workbench.commands import TerrasiftCommand, given
from workbench.errors import Refusal
from workbench.imports.importing import run_import
from workbench.imports.serializers import options_in
from workbench.imports.taking import Report, Request
from workbench.jobs.foreground import shown_progress
from workbench.projects.members import site_owner
from workbench.projects.projects import project_named
from workbench.tables.command_line import add_spelling_options, with_fellows

MISSES_TOLD = 20


class Command(TerrasiftCommand):
    help = "Adds labels, votes or captions to items that are already ingested. Importing twice changes nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "file",
            type=Path,
            help="Label Studio JSON, COCO captions, caption JSON, class folders, a table, a layer, or an export",
        )
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and change nothing")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print the report as JSON")
        parser.add_argument("--query", metavar="TEXT", help="what was sought, where the answers are yes and no")
        parser.add_argument("--yes", action="append", metavar="WORD", help="an answer that means a match; repeatable")
        parser.add_argument("--column", help="the column, or Label Studio's control, that has the labels")
        parser.add_argument("--date", metavar="YYYY-MM-DD", help="of points and polygons that have none")
        parser.add_argument("--days", type=int, help="how far from their date imagery may be (default: 30)")
        add_spelling_options(parser)

    def handle(self, *, project: str, file: Path, as_json: bool, **options: Any) -> None:
        found = project_named(project)
        asked = options_in(given(options))
        try:
            request = Request(found, site_owner(), with_fellows(file.expanduser().absolute()), *asked)
            with shown_progress() as progress:
                report = run_import(request, progress)
        except OSError as error:
            raise Refusal(f"Cannot read {error.filename or file}: {error.strerror}.") from error

        for line in _remarks(report):
            self.tell(line)
        self.stdout.write(json.dumps(report, ensure_ascii=False) if as_json else "\n".join(_summary(request, report)))


def _remarks(report: Report) -> Iterator[str]:
    yield from report["notes"]
    yield from (f"{row['what']}, passed over: {row['count']}." for row in report["passed_over"])
    yield from (f"{miss['name']}: {miss['cause']}" for miss in report["misses"][:MISSES_TOLD])


def _summary(request: Request, report: Report) -> Iterator[str]:
    yield f"{report['kind']}: {report['items']} items of {request.project.name}, {report['unmatched']} unmatched."
    for row in report["queries"]:
        query = f"{'New query' if row['is_new'] else 'Query'} {row['text']!r}, {row['matches']} matches"
        kind = "votes" if row["are_votes"] else "labels"
        yield f"{query}: {row['new']} new {kind}, {row['known']} already there, {row['disputed']} in dispute."
    if any(report["captions"].values()):
        yield "{new} new captions, {known} already there.".format(**report["captions"])
    if report["splits"]:
        yield f"Items with a stated split: {report['splits']}."
    if request.dry_run:
        yield "That was a dry run. Nothing has changed."
