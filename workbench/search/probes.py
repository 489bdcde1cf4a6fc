"""Turns what someone seeks into vectors."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial

import numpy as np
from django.core.files.uploadedfile import UploadedFile

from retrieval.change.seeking import Seeker
from retrieval.change.vectors import arrival_of
from retrieval.encoders import Encoder
from retrieval.imagery.files import MAX_FILE_BYTES
from retrieval.imagery.pictures import as_jpeg, decode
from retrieval.scoring import away_from, joint_probe
from retrieval.vectors import normalise
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, own_grids, rows_of, vector_set_of
from workbench.errors import Refusal
from workbench.projects.models import Project
from workbench.search.indexes import index_of, stored_vectors
from workbench.search.models import Example, packed
from workbench.search.sought import Sought
from workbench.thesaurus.lookup import wordings
from workbench.versions.lookup import encoder_in, heads_of, model_of, version_in_use
from workbench.versions.models import Version

EXAMPLE_THUMBNAIL_SIDE = 256
TEXT_WAS_CUT = _("The text is longer than the model reads, so its end was left out. Put what matters first.")


def probes_of(vector_set: VectorSet, sought: Sought) -> dict[str, np.ndarray]:
    """The good examples count as one probe, and so do the bad ones."""
    read = (
        seeker_of(vector_set).probe
        if vector_set.project.of_pairs and sought.look
        else partial(_look_vector, vector_set)
    )
    probes = {"text": read(sought.look)} if sought.look else {}
    if sought.like or sought.examples:
        probes["example"] = _example_probe(vector_set, _example_vectors(vector_set, sought.like, sought.examples))
    if sought.unlike and probes:
        bad, sample = np.array(_example_vectors(vector_set, sought.unlike, ())), index_of(vector_set).sample()
        probes["unlike"] = away_from(bad, joint_probe(probes, sample), sample)
    return probes


def seeker_of(vector_set: VectorSet) -> Seeker:
    """For a project of pairs."""
    version = version_in_use(vector_set.project_id)
    model = model_of(vector_set, version, text_vector) if version else None
    return Seeker(partial(_look_vector, vector_set), index_of(vector_set).sample(), own_grids(vector_set).read, model)


def trained_probe(vector_set: VectorSet, version: Version, look: str) -> np.ndarray:
    """For a project of single images."""
    encoder, texts = encoder_in(vector_set, version), wordings(vector_set.project_id, look)
    return _reworded(heads_of(version).texts(np.array([text_vector(encoder, text) for text in texts]), texts))


def notice_for(vector_set: VectorSet, text: str) -> str | None:
    return TEXT_WAS_CUT if text and encoder_of(vector_set).cuts(text) else None


def add_example(*, project: Project, image: UploadedFile) -> Example:
    if (image.size or 0) > MAX_FILE_BYTES:
        raise Refusal(_("An example may be at most %(most)s MB.", most=MAX_FILE_BYTES // 2**20))

    encoder = encoder_of(vector_set := vector_set_of(project))
    picture = decode(image.read(), side=encoder.decode_side).image
    vector = encoder.encode_pixels([encoder.pixels(picture)])[0]

    thumbnail = as_jpeg(picture, side=EXAMPLE_THUMBNAIL_SIDE)
    example = Example(project=project, values=packed(vector), thumbnail=thumbnail)
    example.made_for = vector_set.uid
    example.save()
    return example


def _look_vector(vector_set: VectorSet, look: str) -> np.ndarray:
    encoder = encoder_of(vector_set)
    return _reworded([text_vector(encoder, text) for text in wordings(vector_set.project_id, look)])


def _reworded(vectors: Iterable[np.ndarray]) -> np.ndarray:
    """The words as typed count half, and the thesaurus's rewordings share the rest."""
    typed, *others = vectors
    return normalise(typed + np.mean(others, axis=0)) if others else typed


@lru_cache(maxsize=1024)
def text_vector(encoder: Encoder, text: str) -> np.ndarray:
    return encoder.encode_text(text)


def _example_probe(vector_set: VectorSet, examples: Sequence[np.ndarray]) -> np.ndarray:
    """Pairs' vectors differ in length, and what they all share would favour the long ones."""
    usual = index_of(vector_set).sample().mean(axis=0) if vector_set.project.of_pairs else 0
    return normalise(np.mean(examples, axis=0) - usual)


def _example_vectors(vector_set: VectorSet, like: Sequence[int], examples: Sequence[int]) -> list[np.ndarray]:
    rows = rows_of(vector_set, vector_set.project.items.filter(id__in=like))
    uploaded = Example.objects.filter(project=vector_set.project).in_bulk(examples)
    if unknown := (set(like) - set(rows)) | (set(examples) - set(uploaded)):
        raise Refusal(_("This project has no example image with the id %(id)s.", id=min(unknown)))

    images = [example.vector for example in uploaded.values()]
    if vector_set.project.of_pairs:
        images = [arrival_of(image, index_of(vector_set).sample()) for image in images]
    return [*stored_vectors(vector_set, np.array(list(rows.values()), dtype=np.int64)), *images]
