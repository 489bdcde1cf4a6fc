"""The vectors that a version gives to a project of single images, kept in a file beside the encoder's."""

import time

import numpy as np
from django.db import transaction

from retrieval.learning.lessons import HEADS, STUDENT, TAUGHT
from retrieval.wording import _
from workbench import storage
from workbench.catalog.ingesting import STEP_SECONDS
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_files import places_of
from workbench.catalog.vector_sets import vacant_rows
from workbench.errors import Refusal
from workbench.jobs.progress import Progress
from workbench.pairs.grids import GONE, pixels_at
from workbench.versions.lookup import encoder_in, heads_of
from workbench.versions.models import Version

STAGE = _("Showing the images to the model")
ROWS_FOR_HEADS = 8192
FILES_KEPT = 2  # besides that of the version in use


def vectors_at(
    vector_set: VectorSet, version: Version | None, rows: np.ndarray, progress: Progress, *, seed: int | None = None
) -> np.ndarray:
    """From its file if they are there. With no version, they are the encoder's."""
    if version and seed in (None, version.seed) and rows.max(initial=0) < version.count:
        return version.file.rows(version.count)[rows].astype(np.float32)

    vectors = vector_set.file.rows(int(rows.max(initial=-1)) + 1)[rows].astype(np.float32)
    if version and version.method != HEADS:
        left = _take_taught(vectors, version, rows)
        vectors[left] = _encoded(vectors[left], vector_set, version, rows[left], progress)
    return heads_of(version, seed=seed).images(vectors) if version and version.method != STUDENT else vectors


def fill(vector_set: VectorSet, version: Version, progress: Progress) -> bool:
    """For about a minute. Says whether every chip now has its vector."""
    deadline, versions = time.monotonic() + STEP_SECONDS, Version.objects.filter(id=version.id)
    size = ROWS_FOR_HEADS if version.method == HEADS else encoder_in(vector_set, version).batch_size
    while time.monotonic() < deadline:
        start, total = versions.values_list("count", "project__vector_set__count").get()
        if start >= total:
            return True

        progress.report(STAGE, start, total)
        vectors = vectors_at(vector_set, version, np.arange(start, min(start + size, total)), Progress())
        with transaction.atomic():
            if versions.filter(count=start).update(count=start + len(vectors)):
                version.file.write(start, vectors)
    return False


def drop_old_files(project_id: int) -> None:
    """Those of heads, which are quick to make again, and which a project that trains by itself would pile up."""
    unused = Version.objects.filter(project_id=project_id, method=HEADS, in_use=False, count__gt=0)
    for version in unused.order_by("-number")[FILES_KEPT:]:
        Version.objects.filter(id=version.id).update(count=0)
        storage.remove(*places_of(version.file))


def _take_taught(vectors: np.ndarray, version: Version, rows: np.ndarray) -> np.ndarray:
    """Until its training has ended, it has the vectors of what it learned from. Says which rows are left."""
    if not (version.folder / TAUGHT).exists():
        return np.ones(len(rows), bool)

    _, asked, taught = np.intersect1d(rows, version.learned, return_indices=True)
    vectors[asked] = np.load(version.folder / TAUGHT, mmap_mode="r")[taught]
    return ~np.isin(np.arange(len(rows)), asked)


def _encoded(
    vectors: np.ndarray, vector_set: VectorSet, version: Version, rows: np.ndarray, progress: Progress
) -> np.ndarray:
    """A chip that no item shows any more keeps the encoder's vector."""
    encoder, vacant = encoder_in(vector_set, version), vacant_rows(vector_set)
    for start in range(0, len(rows), encoder.batch_size):
        progress.report(STAGE, start, len(rows))
        some = rows[start : start + encoder.batch_size].tolist()
        pixels = pixels_at(vector_set, encoder, some)
        if not np.isin([row for row in some if row not in pixels], vacant).all():
            raise Refusal(GONE)
        if found := [at for at, row in enumerate(some) if row in pixels]:
            vectors[start + np.array(found)] = encoder.encode_pixels([pixels[some[at]] for at in found])
    return vectors
