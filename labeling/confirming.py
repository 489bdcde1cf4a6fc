"""When an audit believes an answer.

Wrong labels are rare and each drawn item stands for many, so a slip of the auditor's is likelier than the fault that
it reports, and counts for dozens. An answer that goes against the label must therefore be confirmed.
"""

from dataclasses import dataclass

MOST_VOTES = 5
STANDS_FOR_MANY = 8  # items


@dataclass(frozen=True)
class Check:
    is_right: bool | None = None  # the label, once that is settled
    missing: int = 0  # how many more people should be asked. With none and nothing settled, it needs a ruling


def lead_needed(stands_for: float) -> int:
    return 3 if stands_for >= STANDS_FOR_MANY else 2


def check(*, agree: int, differ: int, lead: int) -> Check:
    """A label is right once more people agree with it than differ, and wrong once `lead` more differ than agree."""
    if agree > differ:
        return Check(is_right=True)
    if differ - agree >= lead:
        return Check(is_right=False)
    return Check(missing=int(agree + differ < MOST_VOTES))
