"""Turns what someone seeks into vectors."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.core.files.uploadedfile import UploadedFile

from retrieval.encoders import Encoder
from retrieval.imagery.files import MAX_FILE_BYTES
from retrieval.imagery.pictures import as_jpeg, decode
from retrieval.scoring import away_from, joint_probe
from retrieval.vectors import normalise
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, rows_of, vector_set_of
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.search.indexes import index_of
from workbench.search.models import Example, packed
from workbench.search.sought import Sought
from workbench.thesaurus.lookup import wordings

EXAMPLE_THUMBNAIL_SIDE = 256
TEXT_WAS_CUT = _("The text is longer than the model reads, so its end was left out. Put what matters first.")


def probes_of(vector_set: VectorSet, sought: Sought) -> dict[str, np.ndarray]:
    """The good examples count as one probe, and so do the bad ones."""
    probes = {"text": _look_vector(vector_set, sought.look)} if sought.look else {}
    if sought.like or sought.examples:
        probes["example"] = normalise(np.sum(_example_vectors(vector_set, sought.like, sought.examples), axis=0))
    if sought.unlike and probes:
        bad, sample = np.array(_example_vectors(vector_set, sought.unlike, ())), index_of(vector_set).sample()
        probes["unlike"] = away_from(bad, joint_probe(probes, sample), sample)
    return probes


def notice_for(vector_set: VectorSet, text: str) -> str | None:
    return TEXT_WAS_CUT if text and encoder_of(vector_set).cuts(text) else None


def add_example(*, project: Project, image: UploadedFile) -> Example:
    if (image.size or 0) > MAX_FILE_BYTES:
        raise Refusal(_("An example may be at most %(most)s MB.", most=MAX_FILE_BYTES // 2**20))

    encoder = encoder_of(vector_set_of(project))
    picture = decode(image.read(), side=encoder.decode_side).image
    vector = encoder.encode_pixels([encoder.pixels(picture)])[0]

    thumbnail = as_jpeg(picture, side=EXAMPLE_THUMBNAIL_SIDE)
    return Example.objects.create(project=project, values=packed(vector), thumbnail=thumbnail)


def _look_vector(vector_set: VectorSet, look: str) -> np.ndarray:
    """The words as typed count half, and the thesaurus's rewordings share the rest."""
    encoder = encoder_of(vector_set)
    typed, *others = (_text_vector(encoder, text) for text in wordings(vector_set.project_id, look))
    return normalise(typed + np.mean(others, axis=0)) if others else typed


@lru_cache(maxsize=1024)
def _text_vector(encoder: Encoder, text: str) -> np.ndarray:
    return encoder.encode_text(text)


def _example_vectors(vector_set: VectorSet, like: Sequence[int], examples: Sequence[int]) -> list[np.ndarray]:
    rows = rows_of(vector_set, vector_set.project.items.filter(id__in=like))
    uploaded = Example.objects.filter(project=vector_set.project).in_bulk(examples)
    if unknown := (set(like) - set(rows)) | (set(examples) - set(uploaded)):
        raise Refusal(_("This project has no example image with the id %(id)s.", id=min(unknown)))

    stored = vector_set.file.rows(max(rows.values(), default=-1) + 1)
    return [*stored[list(rows.values())].astype(np.float32), *(example.vector for example in uploaded.values())]
