"""The best of a ranking as a search's reply gives them, each saying why."""

from collections.abc import Collection
from datetime import date
from math import ceil
from typing import Any

import numpy as np
from shapely.geometry import mapping

from retrieval.scales import WHOLE
from retrieval.wording import _
from workbench.catalog.models import Item, image_url
from workbench.search.captions import captions_of
from workbench.search.facts import Known, known_about
from workbench.search.ranking import Finder, Ranked
from workbench.wording import translated

PULLS = {True: _("labelled a match"), False: _("rejected"), None: _("a match of a similar query")}


def best_results(
    finder: Finder, ranked: Ranked, top: int, *, without: Collection[int], words: str
) -> list[dict[str, Any]]:
    total = ranked.scores.total
    order = [at for at in np.argsort(-total, kind="stable").tolist() if ranked.items[at] not in without][:top]
    items = [ranked.items[at] for at in order]

    found = Item.objects.filter(id__in=items).values_list("id", "name", "chip__scene__sha256", "chip_id")
    shown = {item: {"name": name, "image": image_url(item, sha256, chip)} for item, name, sha256, chip in found}
    usual, captions = finder.usual_standings(), captions_of(finder.vector_set.project, items, words)
    known = finder.circumstances.known if finder.circumstances else known_about(finder.vector_set, items)

    return [
        {
            "item": item,
            **shown[item],
            "score": round(float(total[at]), 5),
            # Adding zero turns -0.0 into 0.0.
            "parts": {part: round(float(values[at]), 5) + 0.0 for part, values in ranked.scores.parts.items()},
            "why": _why(finder, ranked, at, usual),
            "box": _box(ranked, at),
            "label": ranked.pulls[at].label,
            "captions": captions.get(item, []),
            **_where_and_when(known, position),
        }
        for item, at, position in zip(items, order, known.positions(items), strict=True)
    ]


def _why(finder: Finder, ranked: Ranked, at: int, usual: np.ndarray) -> list[str]:
    words = [_likeness(ranked.standings[at], _box(ranked, at), usual)] if finder.probe.any() else []
    words += finder.circumstances.why(ranked.items[at]) if finder.circumstances else []
    if (pull := ranked.pulls[at]).strength:
        words.append(PULLS[pull.label])
    return [translated(one) for one in words]


def _likeness(own: float, box: list[float] | None, usual: np.ndarray) -> str:
    """`usual` has the standings of the archive's sample, in order."""
    above = 100 * (1 - np.searchsorted(usual, own) / len(usual))
    if above <= 50:
        place = _("top %(share)s by look", share=f"{max(1, ceil(above))}%")
    else:
        place = _("bottom %(share)s by look", share=f"{max(1, ceil(100 - above))}%")

    if box is None:
        return place
    if box[2] * box[3] > 1:
        return _("%(rank)s, with its surroundings", rank=place)
    return _("%(rank)s, in the outline", rank=place)


def _box(ranked: Ranked, at: int) -> list[float] | None:
    box = ranked.boxes[at].astype(float).round(4).tolist()
    return None if box == list(WHOLE) else box


def _where_and_when(known: Known, position: int) -> dict[str, Any]:
    shape, day = known.facts.ground.shapes[position], known.facts.days[position]
    return {
        "footprint": mapping(shape) if shape else None,
        "date": None if np.isnan(day) else date.fromordinal(int(day)).isoformat(),
    }
