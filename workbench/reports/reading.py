"""Keeps each report's mentions level with the project's tables, its thesaurus and people's answers."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db import transaction

from retrieval.reports.dating import clock_of
from retrieval.reports.passages import Passage
from retrieval.reports.periods import Question
from retrieval.reports.reading import read_report
from retrieval.reports.sentences import Reader, Reading
from retrieval.thesaurus import Thesaurus
from workbench.reports.models import Mention, Report
from workbench.thesaurus.lookup import reader_of

READ_FIELDS = ("thing", "key", "seen", "read", "question")

_reading = [threading.Lock() for _ in range(8)]  # searches that come together wait for one reading


@dataclass(frozen=True)
class Findings:
    written: date | None
    questions: list[str]
    mentions: list[list[Mention]]  # for each sentence, and not saved


def bring_up_to_date(project_id: int) -> bool:
    """Says whether the project has reports."""
    reports = Report.objects.filter(project_id=project_id)
    readers = set(reports.values_list("read_by", flat=True).distinct())
    if readers and readers != {reader_of(project_id).fingerprint}:
        with _reading[project_id % len(_reading)]:
            reader = reader_of(project_id)
            for report in reports.exclude(read_by=reader.fingerprint):
                read_again(report, reader)
    return bool(readers)


def read_again(report: Report, reader: Reader) -> None:
    """It reads outside the transaction, so that votes need not wait for it."""
    sentences = list(report.sentences.all())
    result: dict[str, Any] = {"read_by": reader.fingerprint}
    result["read_with"] = reader.fingerprint_on(sentence.text for sentence in sentences)
    unchanged = Report.objects.filter(id=report.id, given_date=report.given_date, day_first=report.day_first)
    if report.read_by and unchanged.filter(read_with=result["read_with"]).update(**result):
        return

    found = findings(report, [sentence.passage for sentence in sentences], reader)
    with transaction.atomic():
        if unchanged.update(written=found.written, questions=found.questions, **result):
            _store(report, dict(zip((one.id for one in sentences), found.mentions, strict=True)), reader.thesaurus)
    report.written, report.questions = found.written, found.questions


def findings(report: Report, passages: Sequence[Passage], reader: Reader) -> Findings:
    clock = clock_of(passages, report.name, report.given_date, report.day_first)
    mentions = [_mentions(reading, report, reader) for reading in read_report(passages, reader, clock)]
    asked = {mention.question for of_sentence in mentions for mention in of_sentence if mention.seen}
    if Question.ORDER in asked:  # so that both questions are put at once
        readings = read_report(passages, reader, clock_of(passages, report.name, report.given_date, day_first=True))
        asked |= {str(said.setting.question) for reading in readings for said in reading.mentions if said.seen}
    return Findings(clock.today, [question.value for question in Question if question in asked], mentions)


def _mentions(reading: Reading, report: Report, reader: Reader) -> list[Mention]:
    return [
        Mention(
            project_id=report.project_id,
            thing=said.thing,
            key=reader.thesaurus.key_for(said.thing),
            seen=said.seen,
            read=said.setting.conditions.as_json(),
            question=str(said.setting.question or ""),
        )
        for said in reading.mentions
    ]


def _store(report: Report, found: dict[int, list[Mention]], thesaurus: Thesaurus) -> None:
    """A mention keeps its row, with its edits and its link to a query, while its sentence speaks of the same thing."""
    stored = defaultdict(list)
    for mention in Mention.objects.filter(sentence__report=report):
        stored[mention.sentence_id].append(mention)

    new: list[Mention] = []
    changed: list[Mention] = []
    gone: list[Mention] = []
    for sentence_id, mentions in found.items():
        earlier = stored[sentence_id]
        for mention in mentions:
            mention.sentence_id = sentence_id
            if not (old := _same_among(earlier, mention, thesaurus)):
                new.append(mention)
                continue
            earlier.remove(old)
            if any(getattr(old, name) != getattr(mention, name) for name in READ_FIELDS):
                mention.id = old.id
                changed.append(mention)
        for old in earlier:
            old.key = thesaurus.key_for(old.thing)
            (changed if old.kept else gone).append(old)

    for start in range(0, len(gone), 500):
        Mention.objects.filter(id__in=[mention.id for mention in gone[start : start + 500]]).delete()
    Mention.objects.bulk_create(changed, update_conflicts=True, unique_fields=["id"], update_fields=READ_FIELDS)
    Mention.objects.bulk_create(new)


def _same_among(earlier: list[Mention], mention: Mention, thesaurus: Thesaurus) -> Mention | None:
    """A new term may make "red spots" into "red spots on the leaves"."""
    alike = [old for old in earlier if old.seen == mention.seen]
    same = [old for old in alike if thesaurus.key_for(old.thing) == mention.key]
    return next(iter(same or (old for old in alike if old.thing in mention.thing or mention.thing in old.thing)), None)
