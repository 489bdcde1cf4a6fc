"""The ingest job's step: the catalog's stages, with the matching of dates between and after them."""

from workbench.catalog.ingesting import note_listed, work_on
from workbench.catalog.listing import list_files
from workbench.catalog.models import Archive
from workbench.catalog.sources import pull_archive
from workbench.catalog.vector_sets import vector_set_of
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.pairs.aligning import STAGE
from workbench.pairs.grids import fill_followed
from workbench.pairs.pairing import make_pairs
from workbench.pairs.preparing import prepare

# Matching reads all of a project's chips, so meanwhile it is done only each time that they have grown by this much.
GROWTH = 1.25


def ingest_step(job: Job, progress: Progress) -> bool:
    archive = Archive.objects.select_related("project").get(id=job.subject)
    pull_archive(archive)
    is_first = not archive.listed
    if is_first:
        list_files(archive, progress)
        prepare(archive, progress, has_given_vectors="vectors" in job.options)
        note_listed(job)

    if not archive.project.of_pairs:
        return work_on(archive, job, progress)

    is_read = work_on(archive, job, progress, is_brief=is_first)  # so that the first pairs come soon
    vector_set = vector_set_of(archive.project)
    is_done = fill_followed(vector_set, progress) and is_read
    if is_done or vector_set.count > GROWTH * job.options.get("matched_at", 0):
        progress.report(STAGE)
        make_pairs(vector_set)
        job.options["matched_at"] = vector_set.count
        Job.objects.filter(id=job.id, lease=job.lease).update(options=job.options)
    return is_done
