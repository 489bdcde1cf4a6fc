import json
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from retrieval.errors import InputError
from retrieval.reports.periods import Question
from workbench.commands import TerrasiftCommand
from workbench.errors import Refusal
from workbench.inputs import validated
from workbench.projects.models import Project
from workbench.projects.projects import project_named
from workbench.reports.reports import add_report, described, preview
from workbench.reports.serializers import AnswersInput, WholeReportOutput
from workbench.reports.templatetags.mentions import in_words

ASKED = {
    Question.WRITTEN: "its date is not known. Give --written YYYY-MM-DD",
    Question.ORDER: "a date such as 03/04 could be either of two. Give --day-first or --month-first",
}


class Command(TerrasiftCommand):
    help = "Adds field reports to a project, and prints what each says was seen and was absent."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="text, Markdown, Word, PDF or a table")
        parser.add_argument("--written", metavar="YYYY-MM-DD", help="the reports' date, in place of their own")
        order = parser.add_mutually_exclusive_group()
        order.add_argument("--day-first", action="store_const", const=True, help="03/04 is 3 April")
        order.add_argument("--month-first", action="store_const", const=False, dest="day_first", help="it is 4 March")
        parser.add_argument("--preview", action="store_true", help="store nothing")
        parser.add_argument("--json", action="store_true", help="print a line for each report, as the API gives it")

    def handle(self, *, project: str, files: list[Path], **options: Any) -> None:
        found = project_named(project)
        answers = validated(AnswersInput, {name: options[name] for name in ("written", "day_first")})

        problems = []
        for path in files:
            try:
                report = WholeReportOutput(_read(found, path, answers, is_preview=options["preview"])).data
            except (InputError, OSError) as error:
                problems.append(f"{path}: {getattr(error, 'strerror', error)}")
                continue
            self.stdout.write(json.dumps(report, ensure_ascii=False) if options["json"] else _summary(report))
            for question in report["questions"]:
                self.tell(f"{path}: some sentences have no date, because {ASKED[question]}.")
        if problems:
            raise Refusal("\n".join(problems))


def _read(project: Project, path: Path, answers: dict[str, Any], *, is_preview: bool) -> dict[str, Any]:
    with path.open("rb") as file:
        return preview(project, file, **answers) if is_preview else described(add_report(project, file, **answers)[0])


def _summary(report: dict[str, Any]) -> str:
    lines = [
        "\t".join(["  seen" if mention["seen"] else "  absent", mention["thing"], *in_words(mention["conditions"])])
        for sentence in report["sentences"]
        for mention in sentence["mentions"]
    ]
    return "\n".join([f"{report['name']} ({report['written'] or 'no date'})", *lines])
