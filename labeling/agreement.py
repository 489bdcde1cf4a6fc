"""How far people agree, beyond what chance would give."""

import numpy as np
from numpy.typing import ArrayLike


def alpha(counts: ArrayLike, repeats: ArrayLike = 1) -> float | None:
    """Krippendorff's alpha for nominal answers. `counts` has a row for each item, and a column for each answer.

    Only items with two or more answers count. Where item u has m_u answers, n_uc of them c, and n_c and n are the sums:

        alpha = 1 - (n - 1) * sum_u ((m_u^2 - sum_c n_uc^2) / (m_u - 1)) / (n^2 - sum_c n_c^2)

    `repeats` says how many items each row stands for.
    1 is full agreement and 0 is chance. It is None where those items got one kind of answer, or there are none.
    """
    table = np.atleast_2d(np.asarray(counts, dtype=float))
    is_compared = table.sum(axis=1) >= 2
    table, items = table[is_compared], np.broadcast_to(repeats, len(table))[is_compared]
    answers, totals = table.sum(axis=1), items @ table

    expected = totals.sum() ** 2 - (totals**2).sum()
    if not expected:
        return None

    observed = items @ ((answers**2 - (table**2).sum(axis=1)) / (answers - 1))
    return float(1 - (totals.sum() - 1) * observed / expected)
