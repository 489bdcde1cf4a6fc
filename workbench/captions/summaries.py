"""Sums up a project's captions: each model's, and people's."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

from django.db.models import Count, F, Q
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from retrieval.phrases import PLAIN_WORD, has_chinese
from workbench.captions.decisions import Said, shows_change
from workbench.captions.models import UNREVIEWED, ReviewState
from workbench.projects.models import Project

ITEMS_READ, EVENTS = 1500, 12
IDLE = {*"的了在有和与是被一些个这条座", "scene", "image", "images", "picture", "area"}


@dataclass(frozen=True)
class Summary:
    model: str  # empty for people's, and those from files
    items: int
    captions: int
    unreviewed: int
    rejected: int
    # Of those that are not rejected.
    changed: float | None
    captions_an_item: float
    words: float
    events: list[tuple[str, float]]  # each with the percentage of the items that have it


def summaries_of(project: Project) -> list[Summary]:
    counts = {"items": Count("item", distinct=True), "captions": Count("id")}
    counts |= {"unreviewed": Count("id", filter=UNREVIEWED)}
    counts |= {"rejected": Count("id", filter=Q(review_state=ReviewState.REJECTED))}
    groups: Any = project.captions.values("model").annotate(**counts).order_by("model")
    return [_summary(project, **group) for group in groups]


def _summary(project: Project, model: str, items: int, **counts: int) -> Summary:
    kept = project.captions.filter(model=model).exclude(review_state=ReviewState.REJECTED)
    some = kept.alias(rest=F("item") % (1 + items // ITEMS_READ | 1)).filter(rest=0).annotate(is_unreviewed=UNREVIEWED)
    said = defaultdict(list)
    for item, text, is_changed, is_unreviewed in some.values_list("item", "text", "is_changed", "is_unreviewed"):
        said[item].append(Said(text, is_changed, not is_unreviewed))

    telling = [own for own in said.values() if not project.of_pairs or shows_change(own)]
    events = Counter(event for own in telling for event in {event for one in own for event in _events_in(one.text)})
    return Summary(
        model=model,
        items=items,
        **counts,
        changed=100 * len(telling) / len(said) if project.of_pairs and said else None,
        captions_an_item=fmean([*map(len, said.values())] or [0]),
        words=fmean([len(PLAIN_WORD.findall(one.text)) for own in said.values() for one in own] or [0]),
        events=[(event, 100 * count / len(said)) for event, count in _commonest(events)],
    )


def _events_in(text: str) -> list[str]:
    """Neighbours among the words that carry meaning, such as "houses built". In Chinese, two characters in a row."""
    words = PLAIN_WORD.findall(text.lower())
    if has_chinese(text):
        return ["".join(two) for two in pairwise(words) if IDLE.isdisjoint(two)]
    return [
        " ".join(two) for two in pairwise(word for word in words if word not in ENGLISH_STOP_WORDS and word not in IDLE)
    ]


def _commonest(events: Counter[str]) -> list[tuple[str, int]]:
    return sorted(events.items(), key=lambda one: (-one[1], one[0]))[:EVENTS]
