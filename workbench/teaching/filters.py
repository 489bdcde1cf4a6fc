"""What a query's filters keep of the project as it is now."""

import numpy as np

from retrieval.context.conditions import Conditions
from workbench.annotation.models import Query
from workbench.search.circumstances import circumstances_of, unknown_names
from workbench.search.sought import Sought


def items_kept(query: Query) -> np.ndarray:
    """The ids of the items on offer that meet them. For a query that has filters."""
    found = circumstances_of(query.project.vector_set, Sought(filters=Conditions.from_json(query.filters)))
    return found.known.items[found.allowed] if found else np.empty(0, dtype=np.int64)


def lost_name(query: Query) -> str | None:
    """In words, a zone or a column that they name and the project no longer has."""
    if not query.filters:
        return None
    return next(unknown_names(query.project.vector_set, [Conditions.from_json(query.filters)]), None)
