"""Streams a project's labels into a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from labeling.formats import FORMATS, Row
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


def peoples_labels(project: Project) -> QuerySet[Label]:
    return Label.objects.filter(query__project=project, query__replaced_by=None)


def write_labels(*, project: Project, format: str, folder: Path, progress: Progress, model_labels: bool = False) -> int:
    """Returns how many labels it wrote. A failure leaves no file that looks whole."""
    labels = peoples_labels(project).values_list(*COLUMNS)
    if model_labels:
        for query in project.queries.filter(**TAUGHT):
            bring_up_to_date(query, progress)
        labels = labels.union(standing_labels().filter(query__project=project).values_list(*COLUMNS), all=True)

    with replacing(folder / FORMATS[format].file_name) as out:
        FORMATS[format].write(_rows(labels.order_by("query_id", "item_id"), progress), out)
    return progress.done


def _rows(labels: QuerySet[Any, Any], progress: Progress) -> Iterator[Row]:
    """One statement reads them all, so they are the labels of one moment even while people vote."""
    total, done = labels.count(), 0

    for done, columns in enumerate(labels.iterator(ROWS_AT_ONCE), start=1):
        if done % ROWS_AT_ONCE == 0:
            progress.report(STAGE, done, max(total, done))
        _, name, match, source, query, query_id, archive, path, sha256, *window, footprint, taken, field = columns
        where_and_when = tuple(window), footprint, taken and taken.isoformat(), field or None
        yield Row(name, match, source, query, query_id, archive, path, sha256, *where_and_when)
    progress.report(STAGE, done, done)
