"""What other apps may ask of the model."""

from collections.abc import Callable

import numpy as np
from django.db.models import QuerySet

from labeling.learner import Learner
from labeling.teaching import BOUNDARY, margins
from workbench.annotation.models import Query
from workbench.teaching.judging import Judge
from workbench.teaching.models import ModelLabel
from workbench.teaching.refreshing import bring_up_to_date
from workbench.teaching.standing import standing_labels

__all__ = ["archive_chances", "archive_scores", "bring_up_to_date", "model_labels"]


def model_labels(query: Query) -> QuerySet[ModelLabel]:
    """Those that stand, with `item_id` and `match`, as they were last brought up to date."""
    return standing_labels().filter(query=query)


def archive_scores(query: Query) -> tuple[np.ndarray, np.ndarray]:
    """Every offered item that the query's filters keep, by id, and the learner's score for each. Higher is likelier.

    For the goal "teach", a score above zero is a match. Beyond one pool it takes about a second for each pool.
    """
    return _over_the_archive(query, margins if query.goal == Query.Goal.TEACH else Learner.beliefs)


def archive_chances(query: Query) -> tuple[np.ndarray, np.ndarray]:
    """The same items, each from 0 to 1. Above a half, the learner takes it for a match."""
    return _over_the_archive(query, lambda learner: np.clip(margins(learner) + BOUNDARY, 0, 1))


def _over_the_archive(query: Query, score: Callable[[Learner], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    judge, items, scores = Judge(query.id), [], []
    parts = judge.count_parts()
    for part in (judge.part(number, parts) for number in range(parts)):
        items.append(part.items[part.is_own])
        scores.append(score(part.learner)[part.is_own])

    order = np.argsort(np.concatenate(items))
    return np.concatenate(items)[order], np.concatenate(scores)[order]
