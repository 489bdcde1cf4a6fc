"""How much of a project's imagery is searchable."""

from dataclasses import dataclass

from workbench.catalog.archives import INGEST
from workbench.jobs.models import ACTIVE, Job, State
from workbench.projects.models import Project


@dataclass(frozen=True)
class IngestStatus:
    searchable: int
    running: list[Job]
    failed: list[Job]


def ingest_status(project: Project) -> IngestStatus:
    # Jobs first: one that ends between the two reads is then polled once more, and its last items are counted.
    jobs = list(project.jobs.filter(kind=INGEST, state__in=[*ACTIVE, State.FAILED]).order_by("id"))
    running, failed = [job for job in jobs if job.is_active], [job for job in jobs if not job.is_active]

    searchable = project.items.filter(retired=False).count()
    # With imagery to search, a failure is the Imagery page's business.
    return IngestStatus(searchable, running, [] if searchable else failed)


def is_ingesting(project: Project) -> bool:
    return project.jobs.filter(kind=INGEST, state__in=ACTIVE).exists()
