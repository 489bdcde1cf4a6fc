"""Adds reports, takes people's answers about them, and guards them."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import date
from functools import partial
from pathlib import PurePath
from typing import IO, Any

from django.db import transaction
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_noop

from retrieval.errors import InputError
from retrieval.reports.documents import MAX_BYTES, read_document
from retrieval.tables.cells import tidy
from workbench.errors import describe
from workbench.projects.access import require
from workbench.projects.changes import log_change
from workbench.projects.models import Project, Role
from workbench.reports.models import Report, Sentence
from workbench.reports.reading import findings, read_again
from workbench.thesaurus.lookup import reader_of

ORDER_ANSWERS = {
    True: gettext_noop("Said that the day comes first in the dates of the report %(name)s."),
    False: gettext_noop("Said that the month comes first in the dates of the report %(name)s."),
    None: gettext_noop("Took back the order of day and month in the report %(name)s."),
}


@dataclass(frozen=True)
class Outcome:
    name: str
    report: Report | None = None
    is_new: bool = False
    problem: str = ""


def add_reports(project: Project, *, files: Iterable[IO[bytes]], **answers: Any) -> list[Outcome]:
    """A file that cannot be read does not hold up the others."""
    outcomes = []
    for file in files:
        try:
            outcomes.append(Outcome(_name_of(file), *add_report(project, file, **answers)))
        except InputError as error:
            outcomes.append(Outcome(_name_of(file), problem=describe(error)))
    return outcomes


def add_report(project: Project, file: IO[bytes], **answers: Any) -> tuple[Report, bool]:
    """The report, and whether it is new."""
    name = _name_of(file)
    passages = read_document(file.read(MAX_BYTES + 1), name)
    # The name counts, because it may be all that tells one week's "No change" from the next.
    digest = hashlib.sha256(repr((PurePath(name).stem, passages)).encode()).hexdigest()

    with transaction.atomic():
        report, is_new = project.reports.get_or_create(digest=digest, defaults={"name": name})
        if is_new:
            Sentence.objects.bulk_create(Sentence(report=report, **asdict(passage)) for passage in passages)
            log_change(project.id, gettext_noop("Added the report %(name)s."), name=name)
    answer(report, **{question: said for question, said in answers.items() if said is not None})
    return report, is_new


def preview(project: Project, file: IO[bytes], *, written: date | None, day_first: bool | None) -> dict[str, Any]:
    """What adding the file would give, in the shape of `described`."""
    report = Report(project=project, name=_name_of(file), given_date=written, day_first=day_first)
    passages = read_document(file.read(MAX_BYTES + 1), report.name)
    found = findings(report, passages, reader_of(project.id))

    report.written, report.questions = found.written, found.questions
    sentences = [{"text": one.text, "mentions": said} for one, said in zip(passages, found.mentions, strict=True)]
    return {**vars(report), "sentences": sentences}


def described(report: Report) -> dict[str, Any]:
    return {**vars(report), "sentences": report.sentences.prefetch_related("mentions")}


def answer(report: Report, **answers: Any) -> None:
    """Takes `written`, `day_first` or both. None takes an answer back."""
    before = report.given_date, report.day_first
    report.given_date = answers.get("written", report.given_date)
    report.day_first = answers.get("day_first", report.day_first)
    report.read_by = ""
    with transaction.atomic():
        report.save(update_fields=["given_date", "day_first", "read_by"])
        _log_answers(report, *before)
    read_again(report, reader_of(report.project_id))


@transaction.atomic
def remove(report: Report) -> None:
    report.delete()
    log_change(report.project_id, gettext_noop("Removed the report %(name)s."), name=report.name)


def report_for(request: HttpRequest, report_id: int, needed: Role) -> Report:
    report = get_object_or_404(Report.objects.select_related("project"), id=report_id)
    require(request, report.project_id, needed)
    if report.read_by != (reader := reader_of(report.project_id)).fingerprint:
        read_again(report, reader)
    return report


def _log_answers(report: Report, old_date: date | None, old_day_first: bool | None) -> None:
    log = partial(log_change, report.project_id, name=report.name)
    if report.given_date != old_date:
        if report.given_date:
            log(gettext_noop("Dated the report %(name)s %(day)s."), day=report.given_date)
        else:
            log(gettext_noop("Took back the date of the report %(name)s."))
    if report.day_first != old_day_first:
        log(ORDER_ANSWERS[report.day_first])


def _name_of(file: IO[bytes]) -> str:
    return tidy(PurePath(file.name).name)
