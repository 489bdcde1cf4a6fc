"""Streams a project's labels into a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from labeling.formats import FORMATS, Row
from retrieval.imagery.tiling import Window
from workbench.annotation.models import Label
from workbench.files import replacing
from workbench.jobs.progress import Progress
from workbench.projects.models import Project
from workbench.teaching.lookup import bring_up_to_date
from workbench.teaching.standing import TAUGHT, standing_labels

STAGE = gettext_noop("Writing labels")
ROWS_AT_ONCE = 2000
COLUMNS = (
    *("item_id", "item__name", "match", "source", "query__text", "query_id"),
    *("item__file__archive__path", "item__file__path", "item__chip__scene__sha256"),
    *("item__chip__x", "item__chip__y", "item__chip__width", "item__chip__height"),
    *("item__chip__footprint", "item__chip__scene__taken", "item__chip__field"),
)
EARLIER = ("file__archive__path", "file__path", "chip__scene__sha256", *(f"chip__{name}" for name in Window._fields))
PAIR_COLUMNS = (
    *(f"item__pair__before__{name}" for name in EARLIER),
    "item__pair__before_date",
    "item__pair__after_date",
)


def peoples_labels(project: Project) -> QuerySet[Label]:
    return Label.objects.filter(query__project=project, query__replaced_by=None)


def write_labels(*, project: Project, format: str, folder: Path, progress: Progress, model_labels: bool = False) -> int:
    """Returns how many labels it wrote. A failure leaves no file that looks whole."""
    columns = (*COLUMNS, *PAIR_COLUMNS) if project.of_pairs else COLUMNS
    labels = peoples_labels(project).values_list(*columns)
    if model_labels:
        for query in project.queries.filter(**TAUGHT):
            bring_up_to_date(query, progress)
        labels = labels.union(standing_labels().filter(query__project=project).values_list(*columns), all=True)

    with replacing(folder / FORMATS[format].file_name) as out:
        FORMATS[format].write(_rows(labels.order_by("query_id", "item_id"), progress), out)
    return progress.done


def _rows(labels: QuerySet[Any, Any], progress: Progress) -> Iterator[Row]:
    """One statement reads them all, so they are the labels of one moment even while people vote."""
    total, done = labels.count(), 0

    for done, columns in enumerate(labels.iterator(ROWS_AT_ONCE), start=1):
        if done % ROWS_AT_ONCE == 0:
            progress.report(STAGE, done, max(total, done))
        own, of_pair = columns[: len(COLUMNS)], columns[len(COLUMNS) :]
        _, name, match, source, query, query_id, archive, path, sha256, *window, footprint, taken, field = own
        where_and_when = tuple(window), footprint, taken and taken.isoformat(), field or None
        row = Row(name, match, source, query, query_id, archive, path, sha256, *where_and_when)
        yield _with_earlier(row, of_pair) if of_pair else row
    progress.report(STAGE, done, done)


def _with_earlier(row: Row, columns: Sequence[Any]) -> Row:
    archive, path, sha256, *window, before_date, after_date = columns
    before = {"archive": archive, "path": path, "sha256": sha256, "window": window, "taken": before_date or None}
    return replace(row, taken=row.taken or after_date or None, before=before)
