"""Freezes what an audit draws from: every item that its query's filters keep, with its label at that moment."""

import io
from collections.abc import Mapping, Sequence

import numpy as np

from labeling.strata import Group, Stratum
from workbench.audits.models import Audit, Frame
from workbench.catalog.models import OFFERED
from workbench.teaching.filters import items_kept


def grouped(
    items: np.ndarray, scores: np.ndarray, *, labels: Mapping[int, bool], proposed: Sequence[int]
) -> dict[Group, np.ndarray]:
    """Each group in order of doubt: matches from the lowest score up, and the others from the highest down."""
    ranked = items[np.argsort(-scores, kind="stable")]
    is_labelled, is_proposed = np.isin(ranked, list(labels)), np.isin(ranked, proposed)
    is_accepted = np.isin(ranked, [item for item, match in labels.items() if match])
    return {
        Group.ACCEPTED: ranked[is_accepted][::-1],
        Group.PROPOSED: ranked[is_proposed & ~is_labelled][::-1],
        Group.REJECTED: ranked[is_labelled & ~is_accepted],
        Group.REST: ranked[~is_proposed & ~is_labelled],
    }


def packed(strata: Sequence[Stratum]) -> bytes:
    items = np.concatenate([stratum.items for stratum in strata])
    numbers = np.repeat(np.arange(len(strata), dtype=np.int16), [len(stratum.items) for stratum in strata])

    order, out = np.argsort(items), io.BytesIO()
    np.savez_compressed(out, steps=np.diff(items[order], prepend=0), strata=numbers[order])
    return out.getvalue()


def groups_at_draw(audit: Audit, items: Sequence[int]) -> dict[int, Group]:
    """Of those items that were in the frame."""
    framed, numbers = _unpacked(audit)
    is_asked = np.isin(framed, items)
    groups = [Group(group) for group, _ in audit.strata]
    return {int(item): groups[number] for item, number in zip(framed[is_asked], numbers[is_asked], strict=True)}


def count_unframed(audit: Audit) -> int:
    """The items that the query covers now and did not at the draw: new imagery, or what a filter used to shut out."""
    if audit.query.filters or audit.query.project.vector_set.pairs.filter(skips_dates=True).exists():
        return len(np.setdiff1d(items_kept(audit.query), _unpacked(audit)[0], assume_unique=True))

    offered = audit.query.project.items.filter(**OFFERED)
    older = offered.filter(id__lte=audit.last_item).count() - sum(size for _group, size in audit.strata)
    return offered.filter(id__gt=audit.last_item).count() + max(older, 0)


def _unpacked(audit: Audit) -> tuple[np.ndarray, np.ndarray]:
    """The items in rising order, and the number of each one's stratum."""
    with np.load(io.BytesIO(Frame.objects.get(audit=audit).packed)) as arrays:
        return np.cumsum(arrays["steps"]), arrays["strata"]
