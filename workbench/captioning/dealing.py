"""Deals a run's items out to its lanes, a batch at a time."""

from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet

from retrieval.captioning.sampling import next_of_sample
from workbench.captioning.models import Lane, Run
from workbench.captions.models import Caption
from workbench.catalog.models import OFFERED, Item
from workbench.projects.models import Project

SAMPLED_AT_ONCE, SAMPLED_AMONG = 16, 200_000


def uncaptioned(project: Project, model: str) -> QuerySet[Item]:
    """A rejected caption counts too. A pair that skips dates shows what two others do, and is left out."""
    items = project.items.filter(~Exists(Caption.objects.filter(item=OuterRef("id"), model=model)), **OFFERED)
    return items.filter(pair__skips_dates=False) if project.of_pairs else items


def count_wanted(project: Project, model: str, sample: int | None) -> int:
    left = uncaptioned(project, model).count()
    return left if sample is None else max(0, min(left, sample - _answered(project, model)["items"]))


def deal(lane: Lane, count: int) -> list[Item]:
    """First what it held when it was stopped. With nothing left to deal, the lane is at its end."""
    left = uncaptioned(lane.run.project, lane.run.model).exclude(id__in=lane.run.misses.values("item"))
    if not left.filter(id__in=lane.items).exists():
        lane.items = _next_of_sample(lane.run, left) if lane.run.sample else _next_in_order(lane, left, count)
    return list(left.filter(id__in=lane.items).select_related("file__archive", "chip__scene", "pair").order_by("id"))


@transaction.atomic
def _next_in_order(lane: Lane, left: QuerySet[Item], count: int) -> list[int]:
    """An endpoint gets no more than was agreed to, whatever has been ingested since."""
    run = Run.objects.select_for_update(no_key=True).get(id=lane.run_id)
    count = max(0, min(count, run.total - run.done - run.missed)) if run.host else count
    ids = list(left.filter(id__gt=run.reached).order_by("id").values_list("id", flat=True)[:count])
    Run.objects.filter(id=run.id).update(reached=max(ids, default=run.reached))
    Lane.objects.filter(id=lane.id).update(items=ids)
    return ids


def _next_of_sample(run: Run, left: QuerySet[Item]) -> list[int]:
    """A sample has one lane, since each batch follows from the answers so far."""
    run.refresh_from_db(fields=["done", "missed"])
    answered, count = _answered(run.project, run.model), min(SAMPLED_AT_ONCE, run.total - run.done - run.missed)
    every = 1 + run.project.vector_set.size // SAMPLED_AMONG
    among = left.alias(rest=F("id") % every).filter(rest=0) if count > 0 else left.none()
    rows = np.array(among.values_list("id", "pair__change"), float).reshape(-1, 2)

    so_far = {"changed": answered["changed"], "unchanged": answered["items"] - answered["changed"]}
    return next_of_sample(rows[:, 0].astype(int), rows[:, 1] if run.project.of_pairs else None, count, **so_far)


def _answered(project: Project, model: str) -> dict[str, Any]:
    changed = Count("item", distinct=True, filter=Q(is_changed=True))
    return project.captions.filter(model=model).aggregate(items=Count("item", distinct=True), changed=changed)
