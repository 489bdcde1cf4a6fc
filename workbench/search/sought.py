"""What someone seeks, once their sentence has been read and their point on the map found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from retrieval.change.years import read_years
from retrieval.context.clues import Dates, kept_by
from retrieval.context.conditions import Conditions
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.errors import Refusal
from workbench.pairs.choosing import apart_from_pairs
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
    of_pairs = vector_set.project.of_pairs
    text, start, end = read_years(text) if of_pairs else (text, None, None)
    look, read = read_search(vector_set.project_id, text, keeps_verbs=of_pairs) if text else ("", Conditions())
    if look == text and (read.start or read.end or read.ranges):  # It names nothing to see.
        look = ""
    elif look == text and context is not None:  # A lone zone, such as "the lake", is a thing to see as well.
        read = Conditions()
    read = replace(read, start=read.start or start, end=read.end or end)

    sought = Sought(look, like, unlike, examples, Conditions.from_json(filters or {}), _with_sentence(context, read))
    if of_pairs:
        sought = _with_dates_as_filters(sought)
    return replace(sought, like=[*like, _item_at(vector_set, point, sought)]) if point else sought


def _with_sentence(context: Sequence[Json] | None, read: Conditions) -> list[Conditions]:
    """Typed dates and zones always count. A crop is also a thing to see, so a given context can leave it out."""
    if context is None:
        return [read] if read else []

    typed: dict[str, Any] = {"start": read.start, "end": read.end} if read.start or read.end else {}
    typed |= {"zones": read.zones} if read.zones else {}
    given = [Conditions.from_json(conditions) for conditions in context] or [Conditions()]
    return list(filter(None, (replace(one, **typed, ranges={**one.ranges, **read.ranges}) for one in given)))


def _with_dates_as_filters(sought: Sought) -> Sought:
    """Dates choose which two images make a pair, so they cannot be soft evidence."""
    dated = [one for one in sought.context if one.start or one.end]
    if not dated:
        return sought

    starts, ends = [one.start for one in dated if one.start], [one.end for one in dated if one.end]
    start, end = min(starts) if len(starts) == len(dated) else None, max(ends) if len(ends) == len(dated) else None
    undated = filter(None, (replace(one, start=None, end=None) for one in sought.context))
    return replace(sought, filters=replace(sought.filters, start=start, end=end), context=list(undated))


def _item_at(vector_set: VectorSet, point: Sequence[float], sought: Sought) -> int:
    """Of several dates there, the one nearest those that are sought, or else the newest."""
    filters, chosen = apart_from_pairs(vector_set, sought.filters)
    known = known_of(vector_set)
    metres = np.where(known.usable, known.facts.ground.metres_to(shapely.Point(point)), np.nan)
    if not (metres <= MOST_METRES_FROM_A_POINT).any():
        raise Refusal(_("There is no imagery at that point."))

    there = np.flatnonzero(metres <= np.nanmin(metres))
    days = np.nan_to_num(known.facts.days[there])
    wanted = [Dates(one.start, one.end) for one in sought.context] or [Dates(None, None)]
    off = np.min([np.abs(dates.days_off(days)) for dates in wanted], axis=0)

    is_filtered_out = ~kept_by(replace(filters, zones=(), region=None), known.facts)[there]
    if chosen is not None:
        is_filtered_out |= ~np.isin(known.rows[there], chosen)
    return int(known.items[there[np.lexsort((-days, off, is_filtered_out))[0]]])
