"""Deals a run's items out to its lanes, a batch at a time."""

from functools import cached_property
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from retrieval.captioning.sampling import next_of_sample
from workbench.captioning.models import Lane, Miss, Run
from workbench.captions.models import Caption
from workbench.catalog.models import OFFERED, Item
from workbench.projects.models import Project

BATCH, SAMPLED_AT_ONCE = 32, 16


def uncaptioned(project: Project, model: str) -> QuerySet[Item]:
    """A rejected caption counts too. A pair that skips dates shows what two others do, and is left out."""
    items = project.items.filter(~Exists(Caption.objects.filter(item=OuterRef("id"), model=model)), **OFFERED)
    return items.filter(pair__skips_dates=False) if project.of_pairs else items


def count_wanted(project: Project, model: str, sample: int | None) -> int:
    left = uncaptioned(project, model).count()
    return left if sample is None else max(0, min(left, sample - _answered(project, model)["items"]))


class Dealer:
    def __init__(self, lane: Lane) -> None:
        self._lane, self._run, self._sampled = lane, lane.run, list[int]()
        misses = Miss.objects.filter(item=OuterRef("id"), run__model=lane.run.model)
        self._left = uncaptioned(lane.run.project, lane.run.model).filter(~Exists(misses.filter(run=lane.run)))
        self._was_missed = Exists(misses)

    def deal(self) -> list[Item]:
        """First what the lane held when it was stopped. With nothing left to deal, it is at its end."""
        while not (items := self._held()) and self._deal_more():
            pass
        return items

    def _held(self) -> list[Item]:
        held = self._left.filter(id__in=self._lane.items).order_by("id")
        return list(held.select_related("file__archive", "chip__scene", "pair"))

    def _deal_more(self) -> list[int]:
        """What earlier runs missed comes last, so that it cannot hold up the rest."""
        wanted = self._next_of_sample() if self._run.sample else None
        with transaction.atomic():
            run = Run.objects.select_for_update(no_key=True).get(id=self._run.id)
            # An endpoint gets no more than was agreed to, whatever has been ingested since.
            count = max(0, min(BATCH, run.total - run.done - run.missed)) if run.host or run.sample else BATCH
            ids = self._left.order_by("id").values_list("id", flat=True)
            if wanted is None:
                wanted = list(ids.filter(~self._was_missed, id__gt=run.reached)[:count])
                Run.objects.filter(id=run.id).update(reached=max(wanted, default=run.reached))
            if not wanted:
                held = [item for own in run.lanes.values_list("items", flat=True) for item in own]
                missed = Miss.objects.filter(run__project=run.project_id, run__model=run.model).values("item")
                wanted = list(ids.filter(id__in=missed).exclude(id__in=held)[:count])

            self._lane.items = wanted[:count]
            self._lane.save(update_fields=["items"])
        return self._lane.items

    def _next_of_sample(self) -> list[int]:
        """A sample has one lane, since each batch follows from the answers so far."""
        run, answered = self._run, _answered(self._run.project, self._run.model)
        ids, scores = self._candidates[~np.isin(self._candidates[:, 0], self._sampled)].T
        so_far = {"changed": answered["changed"], "unchanged": answered["items"] - answered["changed"]}

        count = max(0, min(SAMPLED_AT_ONCE, (run.sample or 0) - answered["items"]))
        drawn = next_of_sample(ids.astype(int), scores if run.project.of_pairs else None, count, **so_far)
        self._sampled += drawn
        return drawn

    @cached_property
    def _candidates(self) -> np.ndarray:
        rows = self._left.filter(~self._was_missed).order_by("id").values_list("id", "pair__change")
        return np.fromiter(((item, change or 0) for item, change in rows.iterator()), (float, 2))


def _answered(project: Project, model: str) -> dict[str, Any]:
    changed = Count("item", distinct=True, filter=Q(is_changed=True))
    return project.captions.filter(model=model).aggregate(items=Count("item", distinct=True), changed=changed)
