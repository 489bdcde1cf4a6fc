"""Ranks single images by the model in use. It serves a search by words alone."""

import numpy as np

from retrieval.change.seeking import exchanged
from retrieval.index import Index
from retrieval.scoring import standing
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.errors import Refusal
from workbench.pairs.grids import pixels_at
from workbench.search.indexes import plain_index_of, stored_vectors
from workbench.search.probes import text_vector, trained_probe
from workbench.versions.lookup import encoder_in, heads_of, version_in_use
from workbench.versions.models import Version

RERANKED = 20
READY_SHARE = 0.5  # With less of the archive read, its standings would be on another scale than the rest's.


class Trained:
    def __init__(self, vector_set: VectorSet, version: Version, text: str) -> None:
        self._vector_set, self._version, self._text = vector_set, version, text
        self.index: Index = plain_index_of(version)
        self.probe, self.size, self.sample = (
            trained_probe(vector_set, version, text),
            len(self.index),
            self.index.sample(),
        )

    def standings(self, rows: np.ndarray, untrained: np.ndarray) -> np.ndarray:
        """A row that the model has not read yet keeps its `untrained` standing, which is on the same scale."""
        standings, is_read = untrained.copy(), rows < self.size
        standings[is_read] = standing(self.index.vectors(rows[is_read]), self.probe, self.sample)
        return standings

    def reranked(self, rows: np.ndarray, standings: np.ndarray) -> np.ndarray:
        """The best are read again, each together with the text."""
        vector_set, encoder = self._vector_set, encoder_in(self._vector_set, self._version)
        best = np.argsort(-standings, kind="stable")[:RERANKED]
        pixels = pixels_at(vector_set, encoder, rows[best].tolist())
        best = best[np.isin(rows[best], list(pixels))]
        if not len(best):
            return standings

        frozen = stored_vectors(vector_set, rows[best]), text_vector(encoder_of(vector_set), self._text)
        images, texts = encoder.encode_together([pixels[row] for row in rows[best].tolist()], self._text, *frozen)
        heads = heads_of(self._version)
        scores = (heads.images(images) * heads.texts(texts, [self._text] * len(texts))).sum(axis=1)
        return exchanged(standings, best, np.argsort(-scores, kind="stable"))


def trained_for(vector_set: VectorSet, text: str) -> Trained | None:
    version = _ready_version(vector_set.project_id) if text and not vector_set.project.of_pairs else None
    return Trained(vector_set, version, text) if version else None


def can_rerank(project_id: int) -> bool:
    version = _ready_version(project_id)
    return bool(version and version.options.get("cross_modal"))


def check_reranking(project_id: int, text: str) -> None:
    if not (text and can_rerank(project_id)):
        raise Refusal(_("Re-ranking takes a search by words alone, and routed experts in use."), status=409)


def _ready_version(project_id: int) -> Version | None:
    version = version_in_use(project_id)
    return version if version and version.count >= max(1, READY_SHARE * version.project.vector_set.count) else None
