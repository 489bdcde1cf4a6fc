"""The stages of an ingest: list the archive, then read, encode and record what is pending."""

import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from django.db.models import F, Q, Sum

from retrieval.change.grids import pooled
from retrieval.encoders import Checkpoint, Encoder
from retrieval.given_vectors import read_given_vectors
from retrieval.vectors import normalise
from retrieval.wording import _
from workbench.catalog.listing import GONE
from workbench.catalog.models import Archive, Cutting, File, VectorSet
from workbench.catalog.outlines import fields_of
from workbench.catalog.planning import Planner
from workbench.catalog.reading import Read, Reader
from workbench.catalog.recording import record
from workbench.catalog.sources import files_of
from workbench.catalog.vector_sets import NewVector, checkpoint_of, encoder_of, known_vectors, own_grids, vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress

STAGE = _("Making images searchable")
STEP_SECONDS, BRIEF_SHARE = 60, 1 / 6
GIVEN_BATCH = 500


def work_on(archive: Archive, job: Job, progress: Progress, *, is_brief: bool = False) -> bool:
    """For one step. Says whether nothing is left."""
    pending = archive.files.filter(state=File.State.PENDING)
    if pending.exists():
        _work(archive, job, progress, STEP_SECONDS * (BRIEF_SHARE if is_brief else 1))

    progress.report(STAGE, *_windows(archive))
    if pending.exists():
        return False

    # Files that had only moved: their items have followed them.
    archive.files.filter(state=File.State.SKIPPED, problem=GONE, items=None).delete()
    return True


def note_listed(job: Job) -> None:
    """Unless the job was queued again meanwhile: there may then be files that the listing did not see."""
    still_ours = Job.objects.filter(id=job.id, lease=job.lease).values("subject")
    Archive.objects.filter(id__in=still_ours).update(listed=True)


def _work(archive: Archive, job: Job, progress: Progress, seconds: float) -> None:
    if progress.stage != STAGE:
        progress.report(_("Loading the model"))
    vector_set = vector_set_of(archive.project)
    given, needs_encoder = _given(archive, vector_set, job)
    encoder = encoder_of(vector_set) if needs_encoder else None

    planner = Planner(archive, files_of(archive), Cutting.of(archive.project), fields_of(archive.project), given)
    reader = Reader(planner, encoder, given)
    size, deadline = encoder.batch_size if encoder else GIVEN_BATCH, time.monotonic() + seconds
    done, total = _windows(archive)
    progress.report(STAGE, done, total)

    for batch in reader.ahead(_pending(archive), size, more=lambda: time.monotonic() < deadline):
        reads = [read for read in batch if isinstance(read, Read)]
        vectors = _vectors(vector_set, reader, [read for read in reads if not read.is_left_out])
        record(job=job, archive=archive, batch=batch, vectors=vectors)

        # A scene's number of windows is known only once it has been opened.
        total += sum(len(read.cut) - read.file.windows for read in reads if read.position == 0)
        done += len(batch)
        progress.report(STAGE, min(done, total), total)


def _windows(archive: Archive) -> tuple[int, int]:
    """How many are done, and how many there are."""
    left = F("windows") - F("windows_done")
    sums = archive.files.aggregate(
        all=Sum("windows", default=0), left=Sum(left, filter=Q(state=File.State.PENDING), default=0)
    )
    return sums["all"] - sums["left"], sums["all"]


def _given(archive: Archive, vector_set: VectorSet, job: Job) -> tuple[Mapping[str, np.ndarray], bool]:
    """The given vectors, and whether any pending file lacks one."""
    if (path := job.options.get("vectors")) is None:
        return {}, True

    given, files = _read_once(Path(path), checkpoint_of(vector_set), job), archive.files.values_list("path", flat=True)
    pending = files.filter(state=File.State.PENDING)
    if not any(name in given for name in files.iterator()):
        raise Refusal(
            _(
                "No name in %(vectors)s is a file of %(archive)s: it has %(given)s where %(wanted)s would fit. "
                "Names are relative to the ingested path.",
                vectors=Path(path).name,
                archive=archive.location.name,
                given=next(iter(given), _("none")),
                wanted=files[0],
            )
        )
    if "all_given" not in job.options:
        job.options["all_given"] = all(name in given for name in pending.iterator())
        Job.objects.filter(id=job.id, lease=job.lease).update(options=job.options)
    return given, not job.options["all_given"]


def _read_once(path: Path, checkpoint: Checkpoint, job: Job) -> Mapping[str, np.ndarray]:
    """A command takes all of a job's steps with one `Job`, and a million vectors take long to read."""
    if "given" not in vars(job):
        vars(job)["given"] = read_given_vectors(path, checkpoint)
    return vars(job)["given"]


def _pending(archive: Archive) -> Iterator[File]:
    pending, last = archive.files.filter(state=File.State.PENDING).order_by("turn"), -1
    while files := list(pending.filter(turn__gt=last)[:GIVEN_BATCH]):
        yield from files
        last = files[-1].turn


def _vectors(vector_set: VectorSet, reader: Reader, reads: list[Read]) -> dict[str, NewVector]:
    """By chip key, each vector. Only what has never been encoded is encoded."""
    vectors = {
        read.chip.key: NewVector(normalise(reader.given[read.file.path]), given=True)
        for read in reads
        if read.pixels is None
    }
    lacking = {read.chip.key: read for read in reads if read.chip.key not in vectors}

    known = known_vectors(vector_set, [read.chip for read in lacking.values()])
    pixels = {key: read.pixels for key, read in lacking.items() if key not in known and read.pixels is not None}
    if pixels and reader.encoder:
        known.update(zip(pixels, _encoded(vector_set, reader.encoder, list(pixels.values())), strict=True))
    return vectors | {key: known[key] for key in lacking}


def _encoded(vector_set: VectorSet, encoder: Encoder, pixels: list[np.ndarray]) -> list[NewVector]:
    if not vector_set.project.of_pairs:
        return [NewVector(values, given=False) for values in encoder.encode_pixels(pixels)]

    images = np.stack(pixels)
    vectors, tokens = encoder.encode_with_tokens(images)
    grids = pooled(tokens, images, own_grids(vector_set).side)
    return [NewVector(values, given=False, grid=grid) for values, grid in zip(vectors, grids, strict=True)]
