"""Freezes what an audit draws from: every item that its query's filters keep, with its label at that moment."""

import io
from collections.abc import Mapping, Sequence

import numpy as np

from labeling.strata import Group, Stratum
from workbench.audits.models import Audit, Frame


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
    with np.load(io.BytesIO(Frame.objects.get(audit=audit).packed)) as arrays:
        framed, numbers = np.cumsum(arrays["steps"]), arrays["strata"]

    is_asked = np.isin(framed, items)
    groups = [Group(group) for group, _ in audit.strata]
    return {int(item): groups[number] for item, number in zip(framed[is_asked], numbers[is_asked], strict=True)}
