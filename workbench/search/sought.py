"""What someone seeks, once their sentence has been read and their point on the map found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from retrieval.context.clues import Dates, kept_by
from retrieval.context.conditions import Conditions
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.errors import Refusal
from workbench.reports.lookup import read_search
from workbench.search.facts import known_of

MOST_METRES_FROM_A_POINT = 200  # a photo's place is itself a point

Json = Mapping[str, Any]


@dataclass(frozen=True)
class Sought:
    look: str = ""  # the words that say what is to be seen
    like: Sequence[int] = ()
    unlike: Sequence[int] = ()
    examples: Sequence[int] = ()
    filters: Conditions = field(default_factory=Conditions)
    context: Sequence[Conditions] = ()

    @property
    def example_ids(self) -> list[list[int]]:
        return [sorted(set(ids)) for ids in (self.like, self.unlike, self.examples)]


def understand(
    vector_set: VectorSet,
    *,
    text: str = "",
    like: Sequence[int] = (),
    unlike: Sequence[int] = (),
    examples: Sequence[int] = (),
    point: Sequence[float] | None = None,
    filters: Json | None = None,
    context: Sequence[Json] | None = None,
) -> Sought:
    look, read = read_search(vector_set.project_id, text) if text else ("", Conditions())
    if look == text and (read.start or read.end or read.ranges):  # It names nothing to see.
        look = ""
    elif look == text and context is not None:  # A lone zone, such as "the lake", is a thing to see as well.
        read = Conditions()

    sought = Sought(look, like, unlike, examples, Conditions.from_json(filters or {}), _with_sentence(context, read))
    return replace(sought, like=[*like, _item_at(vector_set, point, sought)]) if point else sought


def _with_sentence(context: Sequence[Json] | None, read: Conditions) -> list[Conditions]:
    """Typed dates and zones always count. A crop is also a thing to see, so a given context can leave it out."""
    if context is None:
        return [read] if read else []

    typed: dict[str, Any] = {"start": read.start, "end": read.end} if read.start or read.end else {}
    typed |= {"zones": read.zones} if read.zones else {}
    given = [Conditions.from_json(conditions) for conditions in context] or [Conditions()]
    return list(filter(None, (replace(one, **typed, ranges={**one.ranges, **read.ranges}) for one in given)))


def _item_at(vector_set: VectorSet, point: Sequence[float], sought: Sought) -> int:
    """Of several dates there, the one nearest those that are sought, or else the newest."""
    known = known_of(vector_set)
    metres = np.where(known.usable, known.facts.ground.metres_to(shapely.Point(point)), np.nan)
    if not (metres <= MOST_METRES_FROM_A_POINT).any():
        raise Refusal(_("There is no imagery at that point."))

    there = np.flatnonzero(metres <= np.nanmin(metres))
    days = np.nan_to_num(known.facts.days[there])
    wanted = [Dates(one.start, one.end) for one in sought.context] or [Dates(None, None)]
    off = np.min([np.abs(dates.days_off(days)) for dates in wanted], axis=0)

    is_filtered_out = ~kept_by(replace(sought.filters, zones=(), region=None), known.facts)[there]
    return int(known.items[there[np.lexsort((-days, off, is_filtered_out))[0]]])
