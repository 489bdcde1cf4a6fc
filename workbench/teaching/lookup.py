"""What other apps may ask of the model."""

import numpy as np
from django.db.models import QuerySet

from labeling.teaching import margins
from workbench.annotation.models import Query
from workbench.teaching.judging import Judge
from workbench.teaching.models import ModelLabel
from workbench.teaching.refreshing import bring_up_to_date
from workbench.teaching.standing import standing_labels

__all__ = ["archive_scores", "bring_up_to_date", "model_labels"]


def model_labels(query: Query) -> QuerySet[ModelLabel]:
    """Those that stand, with `item_id` and `match`, as they were last brought up to date."""
    return standing_labels().filter(query=query)


def archive_scores(query: Query) -> tuple[np.ndarray, np.ndarray]:
    """Every offered item that the query's filters keep, by id, and the learner's score for each. Higher is likelier.

    For the goal "teach", a score above zero is a match. Beyond one pool it takes about a second for each pool.
    """
    judge, items, scores = Judge(query.id), [], []
    parts = judge.count_parts()
    for part in (judge.part(number, parts) for number in range(parts)):
        values = margins(part.learner) if judge.query.goal == Query.Goal.TEACH else part.learner.beliefs()
        items.append(part.items[part.is_own])
        scores.append(values[part.is_own])

    order = np.argsort(np.concatenate(items))
    return np.concatenate(items)[order], np.concatenate(scores)[order]
