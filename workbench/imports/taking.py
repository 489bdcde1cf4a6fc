"""Goes through what a file says of the items. Each batch is a transaction, and doing one again changes nothing."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.tables.cells import tidy
from workbench.annotation.assessing import assess_query
from workbench.annotation.judging import AT_WORK_FOR
from workbench.annotation.models import Query, Voter
from workbench.imports.captions import new_texts, store_stated, store_texts
from workbench.imports.labels import DISPUTED, KNOWN, NEW, ByItem, compare_labels, store_labels
from workbench.imports.readers.readings import Options, Reading, Said, Text, Topic
from workbench.imports.topics import Topics
from workbench.imports.votes import People, compare_votes, stand_ins, store_votes
from workbench.jobs.progress import Progress
from workbench.projects.models import Person, Project

COMPARING, STORING = gettext_noop("Comparing"), gettext_noop("Importing")
ROWS_AT_ONCE = 500
# SQLite gives its lock to whoever asks next, and those who wait ask only now and then.
SHARE_LEFT_TO_VOTERS = 0.5
VOTED_ITEMS_BETWEEN_ASSESSMENTS = 1000

Report = dict[str, Any]


@dataclass(frozen=True)
class Request:
    project: Project
    author: Person
    paths: Sequence[Path]  # with none, the folders that the project's own images lie in
    options: Options
    dry_run: bool

    @property
    def name(self) -> str:
        return tidy(self.paths[0].name) if self.paths else self.project.name


@dataclass
class Taking:
    request: Request
    reading: Reading
    items: Sequence[Sequence[int]]  # of each subject
    progress: Progress
    done: int = 0
    total: int = 0

    def take_answers(self, topics: Topics) -> list[Report]:
        rivals = {topic: [] if self.reading.is_whole else topics.rivals_of(topic) for topic in list(topics.queries)}
        rows = {topic: self.reading.said.get(topic, []) for topic in topics.queries}
        self.total = sum(len(rows[topic]) * (1 + len(others)) for topic, others in rivals.items()) + len(
            self.reading.texts
        )

        is_dry = self.request.dry_run
        people = stand_ins(
            self.request.project, {row.voter for own in rows.values() for row in own} - {""}, make=not is_dry
        )
        queries: Mapping[Topic, Query | None] = topics.queries if is_dry else topics.make(self.request.author)

        report = []
        for topic, query in queries.items():
            noes = (
                row._replace(match=False)
                for one, others in rivals.items()
                if topic in others
                for row in rows[one]
                if row.match
            )
            said = self._by_item([*rows[topic], *noes])
            if self.reading.is_placed and not (topic.class_set or people):
                # A chip with the thing at one point shows it, whatever is at another.
                said = {item: [row for row in own if row.match] or own for item, own in said.items()}

            counts = self._take(query, said, people)
            names = {"text": topic.text, "class_set": topic.class_set or None, "id": query and query.id}
            matches = sum(sum(1 if row.match else -(row.match is False) for row in own) > 0 for own in said.values())
            own = {"is_new": topics.queries[topic] is None, "matches": matches, "are_votes": bool(people)}
            report.append({**names, **own, **{outcome: counts[outcome] for outcome in (NEW, KNOWN, DISPUTED)}})
        return report

    def take_captions(self) -> Report:
        texts, new = self._by_item(self.reading.texts), 0
        for batch in self._batches(texts):
            new += (
                len(new_texts(batch))
                if self.request.dry_run
                else store_texts(self.request.project, self.request.name, batch)
            )

        for field, values in (("split", self.reading.splits), ("is_changed", self.reading.changes)):
            stated = [(item, value) for subject, value in values.items() for item in self.items[subject]]
            for some in () if self.request.dry_run else batched(stated, ROWS_AT_ONCE, strict=False):
                store_stated(field, dict(some))
        return {NEW: new, KNOWN: sum(len({one.text for one in own}) for own in texts.values()) - new}

    def _take(self, query: Query | None, said: ByItem, people: People) -> Counter[str]:
        labels = {item: own for item, rows in said.items() if (own := [row for row in rows if not row.voter])}
        votes = {item: own for item, rows in said.items() if (own := [row for row in rows if row.voter])}
        counts, stored = Counter[str](), None if self.request.dry_run else query

        for batch in self._batches(labels):
            counts += store_labels(stored, batch) if stored else compare_labels(query, batch)

        # An assessment reads only a query's latest votes.
        for part in map(dict, batched(votes.items(), VOTED_ITEMS_BETWEEN_ASSESSMENTS, strict=False)):
            before = counts[NEW]
            for batch in self._batches(part):
                counts += store_votes(stored, batch, people) if stored else compare_votes(query, batch, people)
            if stored and counts[NEW] > before:
                assess_query(stored)
        return counts

    def _by_item[Row: (Said, Text)](self, rows: Iterable[Row]) -> dict[int, list[Row]]:
        by_item = defaultdict(list)
        for row in rows:
            for item in self.items[row.subject]:
                by_item[item].append(row)
        return by_item

    def _batches[Row](self, by_item: Mapping[int, list[Row]]) -> Iterator[dict[int, list[Row]]]:
        size = max(1, ROWS_AT_ONCE * len(by_item) // max(sum(map(len, by_item.values())), 1))
        for batch in map(dict, batched(by_item.items(), size, strict=False)):
            self.progress.report(COMPARING if self.request.dry_run else STORING, self.done, max(self.total, self.done))
            started = time.monotonic()
            yield batch

            self.done += sum(map(len, batch.values()))
            if not self.request.dry_run and _is_anyone_voting():
                time.sleep(SHARE_LEFT_TO_VOTERS * (time.monotonic() - started))


def _is_anyone_voting() -> bool:
    return Voter.objects.filter(last_seen__gt=timezone.now() - AT_WORK_FOR).exists()
