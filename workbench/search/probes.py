"""Turns what someone seeks into vectors."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.core.files.uploadedfile import UploadedFile

from retrieval.encoders import Encoder
from retrieval.imagery.archives import MAX_FILE_BYTES
from retrieval.imagery.pictures import as_jpeg, decode
from retrieval.vectors import normalise
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, rows_of, vector_set_of
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.search.models import Example, packed

EXAMPLE_THUMBNAIL_SIDE = 256
TEXT_WAS_CUT = "The text is longer than the model reads, so its end was left out. Put what matters first."


def probes_of(
    vector_set: VectorSet, *, text: str, like: Sequence[int], examples: Sequence[int]
) -> dict[str, np.ndarray]:
    """`like` has items of the project, and `examples` uploaded images. All of them count as one probe."""
    probes = {"text": _text_vector(encoder_of(vector_set), text)} if text else {}
    if like or examples:
        probes["example"] = normalise(np.sum(_example_vectors(vector_set, like, examples), axis=0))
    return probes


def notice_for(vector_set: VectorSet, text: str) -> str | None:
    return TEXT_WAS_CUT if text and encoder_of(vector_set).cuts(text) else None


def add_example(*, project: Project, image: UploadedFile) -> Example:
    if (image.size or 0) > MAX_FILE_BYTES:
        raise Refusal(f"An example may be at most {MAX_FILE_BYTES // 2**20} MB.")

    encoder = encoder_of(vector_set_of(project))
    picture = decode(image.read(), side=encoder.decode_side).image
    vector = encoder.encode_pixels([encoder.pixels(picture)])[0]

    thumbnail = as_jpeg(picture, side=EXAMPLE_THUMBNAIL_SIDE)
    return Example.objects.create(project=project, values=packed(vector), thumbnail=thumbnail)


@lru_cache(maxsize=1024)
def _text_vector(encoder: Encoder, text: str) -> np.ndarray:
    return encoder.encode_text(text)


def _example_vectors(vector_set: VectorSet, like: Sequence[int], examples: Sequence[int]) -> list[np.ndarray]:
    rows = rows_of(vector_set, vector_set.project.items.filter(id__in=like))
    uploaded = Example.objects.filter(project=vector_set.project).in_bulk(examples)
    if unknown := (set(like) - set(rows)) | (set(examples) - set(uploaded)):
        raise Refusal(f"This project has no example image with the id {min(unknown)}.")

    stored = vector_set.file.rows(max(rows.values(), default=-1) + 1)
    return [*stored[list(rows.values())].astype(np.float32), *(example.vector for example in uploaded.values())]
