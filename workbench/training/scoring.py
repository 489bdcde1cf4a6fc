"""Scores a model on one split: each text is a search among that split's items.

Only the model ranks them. Labels, which are keys in a real search, play no part, and nor does any other item.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from retrieval.change.seeking import Seeker
from retrieval.index import SAMPLE_SIZE
from retrieval.scoring import standing
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of, own_grids
from workbench.jobs.progress import Progress
from workbench.search.indexes import pair_index_of, stored_vectors
from workbench.training.material import Example
from workbench.training.phrases import kept_vector
from workbench.versions.lookup import model_of
from workbench.versions.models import Version
lazy from retrieval.metrics.ranks import mean_average_precision, recalls
lazy from retrieval.metrics.words import likeness_of_words

STAGE = _("Trying searches")
MOST_SCORES = 50_000_000  # texts times items. Beyond it, texts are taken at even steps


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
) -> dict[str, Any]:
    """No change is left out of the recalls: its sentences fit half of all pairs."""
    asked, score = _asked(examples), cache(_scorer(vector_set, examples, version, seed))
    asked = asked[:: 1 + len(asked) * len(examples) // MOST_SCORES]

    scores, matches = np.zeros((len(asked), len(examples)), np.float32), np.zeros((len(asked), len(examples)), bool)
    for number, one in enumerate(asked):
        progress.report(STAGE, number, len(asked))
        scores[number], matches[number, one.matches] = score(one.text), True

    telling = [not one.is_still for one in asked]
    found = recalls(scores[telling], matches[telling])
    return {
        "text_to_item": found,
        "mean_recall": float(np.mean(list(found.values()))),
        "mean_average_precision": mean_average_precision(scores[telling], matches[telling]),
        "texts": sum(telling),
        "items": len(examples),
        "captions": _likeness(asked, [examples[best].captions for best in scores.argmax(axis=1)]),
    }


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
    asked, matches = [], defaultdict(list)
    for position, example in enumerate(examples):
        asked += [Asked(text, [position], True, example.is_still) for text in example.captions]
        for text in example.matches:
            matches[text].append(position)
    return [*asked, *(Asked(text, positions, False) for text, positions in matches.items())]


def _scorer(
    vector_set: VectorSet, examples: Sequence[Example], version: Version | None, seed: int | None
) -> Callable[[str], np.ndarray]:
    rows, read = np.array([example.row for example in examples]), cache(kept_vector)
    vectors, encode = stored_vectors(vector_set, rows), partial(read, encoder_of(vector_set))
    if not vector_set.project.of_pairs:
        return lambda text: vectors @ encode(text)

    sample, sides = vectors[:: 1 + len(vectors) // SAMPLE_SIZE], pair_index_of(vector_set).sides(rows)
    model = model_of(vector_set, version, read, seed=seed) if version else None
    seeker = Seeker(encode, sample, own_grids(vector_set).read, model)
    return lambda text: seeker.reranked(text, standing(vectors, seeker.probe(text), sample), vectors, sides)


def _likeness(asked: Sequence[Asked], found: Sequence[list[str]]) -> dict[str, dict[str, float]]:
    captions = [(one, hit) for one, hit in zip(asked, found, strict=True) if one.is_caption]
    groups = {"all": captions, "changed": [(one, hit) for one, hit in captions if not one.is_still]}
    return {
        name: likeness_of_words([one.text for one, _hit in group], [hit for _one, hit in group])
        for name, group in groups.items()
        if group
    }
