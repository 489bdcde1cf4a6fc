"""Keeps the vectors of captions, which a CPU is slow to make, for the next training or evaluation."""

import hashlib

import numpy as np

from retrieval.encoders import Encoder
from workbench.search.models import packed
from workbench.training.models import Phrase


def kept_vector(encoder: Encoder, text: str) -> np.ndarray:
    digest = hashlib.sha256(repr(encoder.terms_of(text)).encode()).hexdigest()
    key = {"backbone_version": encoder.version, "digest": digest}
    values = Phrase.objects.filter(**key).values_list("values", flat=True).first()
    if values is None:
        values = packed(encoder.encode_text(text))
        Phrase.objects.bulk_create([Phrase(values=values, **key)], ignore_conflicts=True)
    return np.frombuffer(values, "<f4")
