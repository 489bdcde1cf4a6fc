"""Scores a model on one split: each text is a search among that split's items.

Only the model ranks them. Labels, which are keys in a real search, play no part, and nor does any other item.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from retrieval.change.seeking import Seeker
from retrieval.index import SAMPLE_SIZE, evenly
from retrieval.learning.lessons import STUDENT
from retrieval.scoring import TINY, standing
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, own_grids
from workbench.jobs.progress import Progress
from workbench.search.indexes import pair_index_of, stored_vectors
from workbench.training.answers import Trust
from workbench.training.material import Example, trust_to_check
from workbench.training.phrases import kept_vector, kept_vectors
from workbench.versions.lookup import encoder_in, heads_of, model_of
from workbench.versions.models import Version
from workbench.versions.vectors import vectors_at
lazy from retrieval.metrics.ranks import mean_average_precision, recalls
lazy from retrieval.metrics.words import likeness_of_words

STAGE = _("Trying searches")
MOST_SCORES = 50_000_000  # texts times items. Beyond it, captions are left out


class Asked(NamedTuple):
    text: str
    matches: list[int]  # positions among the examples
    is_caption: bool
    is_still: bool = False


def can_score(examples: Sequence[Example]) -> bool:
    return len(examples) > 1 and any(not one.is_still for one in _asked(examples))


def figures_on(
    vector_set: VectorSet,
    examples: Sequence[Example],
    version: Version | None,
    progress: Progress,
    *,
    seed: int | None = None,
    most_texts: int = 0,
) -> dict[str, Any]:
    """No change is left out of the recalls: its sentences fit half of all pairs."""
    asked = _asked(examples)
    asked = _thinned(asked, min(most_texts or len(asked), MOST_SCORES // len(examples)))
    rows, texts = np.array([example.row for example in examples]), [one.text for one in asked]
    of_pairs = vector_set.project.of_pairs
    scores = (_of_pairs if of_pairs else scores_of)(vector_set, rows, texts, version, progress, seed)

    matches = np.zeros(scores.shape, bool)
    for own, one in zip(matches, asked, strict=True):
        own[one.matches] = True

    telling, has_a_text = [not one.is_still for one in asked], matches.any(axis=0)
    found = {"text_to_item": recalls(scores[telling], matches[telling])}
    if not of_pairs:
        found["item_to_text"] = recalls(scores.T[has_a_text], matches.T[has_a_text])
    return found | {
        "mean_recall": float(np.mean([list(one.values()) for one in found.values()])),
        "mean_average_precision": mean_average_precision(scores[telling], matches[telling]),
        "texts": sum(telling),
        "items": len(examples),
        "unreviewed": sum(one.is_caption and examples[one.matches[0]].trust < Trust.PEOPLE for one in asked),
        "captions": _likeness(asked, [examples[best].captions for best in scores.argmax(axis=1)], of_pairs),
    }


def scores_of(
    vector_set: VectorSet,
    rows: np.ndarray,
    texts: Sequence[str],
    version: Version | None,
    progress: Progress,
    seed: int | None = None,
) -> np.ndarray:
    """For single images: a row for each text."""
    read = kept_vectors(encoder_in(vector_set, version), texts, progress)
    probes, usual = probes_for(vector_set, version, texts, read, seed)
    return probes @ vectors_at(vector_set, version, rows, progress, seed=seed).T - usual[:, None]


def probes_for(
    vector_set: VectorSet, version: Version | None, texts: Sequence[str], read: np.ndarray, seed: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """With what to take from each one's scores, so that texts can be compared for one image.

    Heads have learned that. Without them, a text's score is its standing in the archive.
    """
    if version and version.method != STUDENT:
        return heads_of(version, seed=seed).texts(read, texts), np.zeros(len(texts), np.float32)

    sample = stored_vectors(vector_set, evenly(vector_set.count, SAMPLE_SIZE))
    probes = read / np.maximum((read @ sample.T).std(axis=1, keepdims=True), TINY)
    return probes, probes @ sample.mean(axis=0)


def merit(figures: dict[str, Any]) -> tuple[float, float]:
    """Recall is soon 100% where the texts are queries with many matches."""
    return round(figures["mean_recall"], 6), round(figures["mean_average_precision"], 6)


def over_seeds(each: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The spread is a sample's standard deviation."""
    rows = [{**figures["text_to_item"], "mean_recall": figures["mean_recall"]} for figures in each]
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return {"seeds": len(each)} | {
        name: {"mean": float(np.mean(values)), "spread": float(np.std(values, ddof=1)) if len(values) > 1 else None}
        for name, values in columns.items()
    }


def _asked(examples: Sequence[Example]) -> list[Asked]:
    trust = trust_to_check(examples)
    asked, matches = [], defaultdict(list)
    for position, example in enumerate(examples):
        asked += [
            Asked(text, [position], True, example.is_still) for text in example.captions if example.trust >= trust
        ]
        for text in example.matches:
            matches[text].append(position)
    return [*asked, *(Asked(text, positions, False) for text, positions in matches.items())]


def _thinned(asked: list[Asked], most: int) -> list[Asked]:
    """Captions are taken at even steps, and every query stays."""
    captions, queries = ([one for one in asked if one.is_caption == kind] for kind in (True, False))
    return [*(captions[at] for at in evenly(len(captions), most)), *queries]


def _of_pairs(
    vector_set: VectorSet,
    rows: np.ndarray,
    texts: Sequence[str],
    version: Version | None,
    progress: Progress,
    seed: int | None,
) -> np.ndarray:
    read, vectors = cache(kept_vector), stored_vectors(vector_set, rows)
    sample, sides = vectors[:: 1 + len(vectors) // SAMPLE_SIZE], pair_index_of(vector_set).sides(rows)
    model = model_of(vector_set, version, read, seed=seed) if version else None
    seeker = Seeker(partial(read, encoder_of(vector_set)), sample, own_grids(vector_set).read, model)

    scores = dict.fromkeys(texts, np.empty(0))
    for done, text in enumerate(scores):
        progress.report(STAGE, done, len(scores))
        scores[text] = seeker.reranked(text, standing(vectors, seeker.probe(text), sample), vectors, sides)
    return np.array([scores[text] for text in texts], dtype=np.float32)


def _likeness(asked: Sequence[Asked], found: Sequence[list[str]], of_pairs: bool) -> dict[str, dict[str, float]]:
    captions = [(one, hit) for one, hit in zip(asked, found, strict=True) if one.is_caption]
    groups = {"all": captions, "changed": [(one, hit) for one, hit in captions if of_pairs and not one.is_still]}
    return {
        name: likeness_of_words([one.text for one, _hit in group], [hit for _one, hit in group])
        for name, group in groups.items()
        if group
    }
