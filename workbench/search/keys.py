"""Lets labels change search: a query's vector becomes a further key to its matches."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from retrieval.phrases import tidy
from retrieval.scoring import joint_probe, pull_of_keys
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import with_rows
from workbench.reports.lookup import read_search
from workbench.search.indexes import index_of
from workbench.search.models import Key, KeyedItem, packed
from workbench.search.probes import probes_of
from workbench.search.sought import Sought


class Pull(NamedTuple):
    row: int
    match: bool
    strength: float

    @property
    def label(self) -> bool | None:
        """Its label under this very search, and not only a similar one."""
        return self.match if self.strength == 1 else None


def unsaved_key(vector_set: VectorSet, sought: Sought) -> Key:
    probe = joint_probe(probes_of(vector_set, sought), index_of(vector_set).sample())
    key = Key(project=vector_set.project, values=packed(probe), text=sought.look, examples=sought.example_ids)
    key.made_for = vector_set.uid
    return key


def set_labels(key_id: int, labels: Mapping[int, bool | None]) -> None:
    """By item id. None says that the item no longer has a label."""
    if gone := [item for item, match in labels.items() if match is None]:
        KeyedItem.objects.filter(key_id=key_id, item_id__in=gone).delete()

    standing = [
        KeyedItem(key_id=key_id, item_id=item, match=match) for item, match in labels.items() if match is not None
    ]
    KeyedItem.objects.bulk_create(
        standing, update_conflicts=True, unique_fields=["key", "item"], update_fields=["match"]
    )


def labels_near(vector_set: VectorSet, sought: Sought, probe: np.ndarray, sample: np.ndarray) -> dict[int, Pull]:
    """The labelled items that a search for `probe` should move. Where keys differ on one, the closest counts."""
    # A retired key's labels answer a question that is no longer asked.
    keys = list(Key.objects.filter(project_id=vector_set.project_id, retirement=None).order_by("id"))
    if not keys:
        return {}

    on_matches, on_rejected = pull_of_keys(probe, np.stack([key.vector for key in keys]), sample)
    is_own = [_is_own(key, sought) for key in keys]
    on_matches[is_own] = on_rejected[is_own] = 1

    pulls = {}
    for position in np.argsort(on_matches, kind="stable"):
        if on_matches[position]:
            keyed = with_rows(vector_set, keys[position].keyed_items.filter(item__retired=False), item="item__")
            for item, match, row in keyed.values_list("item_id", "match", "row"):
                pulls[item] = Pull(row, match, float((on_matches if match else on_rejected)[position]))
    return pulls


def _is_own(key: Key, sought: Sought) -> bool:
    """A zone that has come since is no longer part of the look, so the key's words may need reading again."""
    text, look = tidy(key.text).casefold(), tidy(sought.look).casefold()
    if key.examples != sought.example_ids or not all(word in text for word in look.split()):
        return False
    return look == text or look == tidy(read_search(key.project_id, key.text)[0]).casefold()
