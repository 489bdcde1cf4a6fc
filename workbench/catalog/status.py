"""How much of a project's imagery is searchable."""

from dataclasses import dataclass

from workbench.catalog.archives import INGEST
from workbench.jobs.models import ACTIVE, Job
from workbench.projects.models import Project


@dataclass(frozen=True)
class IngestStatus:
    searchable: int
    running: list[Job]


def ingest_status(project: Project) -> IngestStatus:
    # Jobs first: one that ends between the two reads is then polled once more, and its last items are counted.
    running = list(project.jobs.filter(kind=INGEST, state__in=ACTIVE).order_by("id"))
    return IngestStatus(project.items.filter(replaced=False).count(), running)
