import numpy as np
from django.db import connection

from workbench.catalog.models import OFFERED, Item
from workbench.catalog.vector_sets import items_at, rows_of


def test_finding_the_rows_of_items_does_not_walk_the_archive_for_each(archive, project):
    """Counts SQLite's steps, so that it does not depend on the machine's speed."""
    vector_set, steps = project.vector_set, []
    expected = items_at(vector_set, np.arange(50))

    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    found = rows_of(vector_set, Item.objects.filter(id__in=expected, **OFFERED))
    connection.connection.set_progress_handler(None, 0)
    assert found == expected and len(steps) < 50 * len(expected)
