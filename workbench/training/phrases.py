"""Keeps the vectors of captions, which a CPU is slow to make, for the next training or evaluation."""

import hashlib
from collections.abc import Sequence
from itertools import batched

import numpy as np

from retrieval.encoders import Encoder
from retrieval.wording import _
from workbench.catalog.vector_sets import ROWS_IN_A_QUERY
from workbench.jobs.progress import Progress
from workbench.search.models import packed
from workbench.training.models import Phrase

STAGE = _("Reading the captions")


def kept_vector(encoder: Encoder, text: str) -> np.ndarray:
    key = {"backbone_version": encoder.version, "digest": _digest(encoder, text)}
    values = Phrase.objects.filter(**key).values_list("values", flat=True).first()
    if values is None:
        values = packed(encoder.encode_text(text))
        Phrase.objects.bulk_create([Phrase(values=values, **key)], ignore_conflicts=True)
    return np.frombuffer(values, "<f4")


def kept_vectors(encoder: Encoder, texts: Sequence[str], progress: Progress) -> np.ndarray:
    found = known_vectors(encoder, texts)
    missing = [text for text in dict.fromkeys(texts) if text not in found]
    for done, text in enumerate(missing):
        progress.report(STAGE, done, len(missing))
        found[text] = kept_vector(encoder, text)
    return np.array([found[text] for text in texts])


def known_vectors(encoder: Encoder, texts: Sequence[str]) -> dict[str, np.ndarray]:
    """Of those that have been read."""
    digests, stored = {text: _digest(encoder, text) for text in texts}, dict[str, bytes | memoryview]()
    for some in batched(digests.values(), ROWS_IN_A_QUERY, strict=False):
        stored.update(
            Phrase.objects.filter(backbone_version=encoder.version, digest__in=some).values_list("digest", "values")
        )
    return {text: np.frombuffer(stored[digest], "<f4") for text, digest in digests.items() if digest in stored}


def _digest(encoder: Encoder, text: str) -> str:
    return hashlib.sha256(repr(encoder.terms_of(text)).encode()).hexdigest()
