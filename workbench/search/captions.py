"""What search takes from captions: a filter by their words, and those to show with a result."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from workbench.projects.models import Project

MOST_SHOWN = 5


def with_words(words: str) -> Q:
    """Each must be there, in any order and letter case. Part of a word will do, as Chinese has no spaces."""
    return Q(*(("text__icontains", word) for word in words.split()))


def items_with(project: Project, words: str) -> np.ndarray:
    return np.fromiter(_standing(project).filter(with_words(words)).values_list("item", flat=True).iterator(), np.int64)


def captions_of(project: Project, items: Collection[int], words: str) -> dict[int, list[dict[str, Any]]]:
    """Those that have the words come first."""
    found = defaultdict(list)
    for row in _standing(project).filter(item__in=items).order_by("id").values("item", "text", "model", "review_state"):
        found[row.pop("item")].append(row)

    def lacks_words(caption: dict[str, Any]) -> bool:
        return not all(word in caption["text"].lower() for word in words.lower().split())

    return {item: sorted(own, key=lacks_words)[:MOST_SHOWN] for item, own in found.items()}


def _standing(project: Project) -> QuerySet[Any]:
    return project.captions.exclude(review_state="rejected")
