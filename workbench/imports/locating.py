"""Finds the items at a point or under a polygon, on a date."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import shapely

from retrieval.training.overlaps import SLIVER
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.imports.matching import Found
from workbench.imports.readers.readings import Subject
from workbench.search.facts import Known, known_of

NO_PLACE = _("It has no place or no date that can be read.")
NO_IMAGERY = _("No chip is there, or none lies half inside it.")
OTHER_DATES = _("The imagery there is of other dates. Allow more “days”.")
WHICH_DATE = _("There is imagery of several dates there. Give a “date”.")
ENOUGH = 0.5  # of a chip that lies in the polygon, or of the polygon that lies in a chip
NEAR = 1e-4  # degrees, about 10 m: between a point and a photo's point


def find_placed(vector_set: VectorSet, subjects: Sequence[Subject], *, days: int) -> list[Found]:
    known, spans = known_of(vector_set), _spans(vector_set)
    shapes = known.facts.ground.shapes
    tree = shapely.STRtree(shapes)

    found: list[Found] = []
    for subject in subjects:
        if subject.place is None:
            found.append(NO_PLACE)
            continue

        near = tree.query(subject.place, "dwithin", NEAR)
        there = np.sort(near[_is_meant(subject.place, shapes[near]) & known.usable[near]])
        if not len(there):
            found.append(NO_IMAGERY)
        elif vector_set.project.of_pairs:
            found.append(_spanning(known.items[there].tolist(), spans, subject.day))
        else:
            found.append(_nearest_in_time(known, there, subject.day, days))
    return found


def _is_meant(place: shapely.Geometry, shapes: np.ndarray) -> np.ndarray:
    areas, own = shapely.area(shapes), shapely.area(place)
    if not own:
        return shapely.intersects(shapes, place) | (areas == 0)

    whole = shapely.make_valid(place)
    shared = shapely.area(shapely.intersection(shapely.make_valid(shapes), whole))
    return shapely.intersects(shapes, whole) & (shared >= ENOUGH * np.minimum(areas, own))


def _nearest_in_time(known: Known, there: np.ndarray, day: date | None, days: int) -> Found:
    """Imagery with no date serves where none has one."""
    taken = known.facts.days[there]
    if day is None or np.isnan(taken).all():
        # A large polygon may span scenes of different days, which is no second look at any ground.
        is_clear = len(np.unique(taken)) == 1 or not _has_two_dates(known.facts.ground.shapes[there], taken)
        return known.items[there].tolist() if is_clear else WHICH_DATE

    apart = np.nan_to_num(np.abs(taken - day.toordinal()), nan=np.inf)
    chosen = apart <= days
    for one, other in zip(*_on_one_ground(known.facts.ground.shapes[there]), strict=True):
        chosen[one] &= apart[one] <= apart[other]
    return known.items[there[chosen]].tolist() or OTHER_DATES


def _has_two_dates(shapes: np.ndarray, taken: np.ndarray) -> bool:
    days, (these, those) = np.nan_to_num(taken), _on_one_ground(shapes)
    return bool((days[these] != days[those]).any())


def _on_one_ground(shapes: np.ndarray) -> np.ndarray:
    """Pairs of positions. Neighbours in one scene's grid are not among them."""
    these, those = pairs = shapely.STRtree(shapes).query(shapes, "intersects")
    areas, shared = shapely.area(shapes), shapely.area(shapely.intersection(shapes[these], shapes[those]))
    return pairs[:, shared >= SLIVER * np.minimum(areas[these], areas[those])]


def _spans(vector_set: VectorSet) -> dict[int, tuple[str, str]]:
    """By item id, the dates of the pairs of consecutive images."""
    pairs = vector_set.pairs.filter(skips_dates=False).values_list("item_id", "before_date", "after_date")
    return {item: (before, after) for item, before, after in pairs.iterator()}


def _spanning(items: Sequence[int], spans: dict[int, tuple[str, str]], day: date | None) -> Found:
    """A change is seen by the pair that was taken before and after it. A date may be just a year, or unknown."""
    own = {item: spans[item] for item in items if item in spans}
    if day is None:
        return list(own) if len(set(own.values())) == 1 else WHICH_DATE

    text = day.isoformat()
    around = {item: span for item, span in own.items() if span[0] <= text and text[: len(span[1])] <= span[1]}
    first = min(around.values(), default=None)  # On an image's own day, two pairs meet.
    return [item for item, span in around.items() if span == first] or OTHER_DATES
