"""Finds the probe and the scale of a search's result again, for its heat map."""

from typing import Any

import numpy as np

from retrieval.wording import _
from workbench.catalog.models import Item
from workbench.catalog.vector_sets import rows_of, vector_set_of
from workbench.errors import Refusal
from workbench.pairs.heat import change_image
from workbench.search.heat import heat_image
from workbench.search.probes import probes_of
from workbench.search.ranking import finder_for, probe_for
from workbench.search.sought import understand


def explain(item: Item, **asked: Any) -> bytes:
    vector_set = vector_set_of(item.project)
    probes = probes_of(vector_set, sought := understand(vector_set, **asked))
    if not probes:
        raise Refusal(_("Give the text or the examples of the search."))

    if item.kind == Item.Kind.PAIR:
        return change_image(item, probe=probe_for(vector_set, probes))

    finder = finder_for(vector_set, sought, probes, None)
    rows = np.array(list(rows_of(vector_set, Item.objects.filter(id=item.id)).values()))
    boxes = finder.standings(rows, finder.index.vectors(rows))[1]
    return heat_image(vector_set, item, finder.probe, boxes[0])
