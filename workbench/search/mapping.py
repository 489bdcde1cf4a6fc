"""What the map shows beside a search's results: where there is imagery, the zones, and the labels."""

from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping
from shapely.geometry.base import BaseGeometry

from workbench.catalog.models import Scene, VectorSet
from workbench.projects.models import Project
from workbench.search.circumstances import circumstances_of
from workbench.search.facts import Known, known_of
from workbench.search.indexes import index_of
from workbench.search.keys import labels_near
from workbench.search.probes import probes_of
from workbench.search.ranking import probe_for
from workbench.search.sought import Sought, understand
from workbench.tables import lookup as tables

MOST_FOOTPRINTS, MOST_LABELS, MOST_ZONES = 1500, 3000, 300
CELLS_ACROSS = 40
DETAIL = 1000  # steps across the view, below which a zone's outline is simplified
EARTH = (-360, -90, 360, 90)

Feature = dict[str, Any]


def has_places(project: Project) -> bool:
    vector_set = VectorSet.objects.filter(project=project).first()
    if vector_set is None:
        return False
    if _has_placed_scenes(project.id, vector_set.uid, vector_set.revision):
        return True
    return bool(tables.revision(project.id) and known_of(vector_set).facts.ground.is_placed.any())


def map_features(project: Project, *, box: Sequence[float] = EARTH, **asked: Any) -> dict[str, Any]:
    """GeoJSON of what lies in `box` and passes the filters. Its `bbox` is around all of the imagery that does."""
    vector_set = VectorSet.objects.select_related("project").filter(project=project).first()
    if not (vector_set and vector_set.size):
        return {"type": "FeatureCollection", "features": []}

    sought, view = understand(vector_set, **asked), shapely.box(box[0], box[1], box[2], box[3])
    circumstances = circumstances_of(vector_set, Sought(filters=sought.filters))
    known = circumstances.known if circumstances else known_of(vector_set)
    shown = known.facts.ground.touching(view)
    shown = shown[(circumstances.allowed if circumstances else known.usable)[shown]]

    shapes = known.facts.ground.shapes[shown]
    features = [*_coverage(shapes), *_zones(known, view), *_labels(vector_set, sought, known, shown)]
    around = {"bbox": shapely.total_bounds(shapes).tolist()} if len(shapes) else {}
    return {"type": "FeatureCollection", **around, "features": features}


@lru_cache(maxsize=32)
def _has_placed_scenes(project_id: int, *revision: Hashable) -> bool:
    """Kept, since finding none reads every scene."""
    return Scene.objects.filter(project_id=project_id, west__isnull=False).exists()


def _coverage(shapes: np.ndarray) -> Iterator[Feature]:
    """Each footprint, or where they are too many to tell apart, a count for each cell of a grid."""
    if len(shapes) <= MOST_FOOTPRINTS:
        yield from (_feature(shape, kind="footprint") for shape in dict.fromkeys(shapes))
        return

    boxes = shapely.bounds(shapes)
    corner, centres = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]) / 2
    side = max((boxes[:, 2:].max(axis=0) - corner).max() / CELLS_ACROSS, np.median(boxes[:, 2:] - boxes[:, :2]), 1e-6)

    across, up = ((centres - corner) // side).astype(np.int64).T
    cells, counts = np.unique(across * (CELLS_ACROSS + 1) + up, return_counts=True)
    for cell, count in zip(cells.tolist(), counts.tolist(), strict=True):
        west, south = corner + side * np.array(divmod(cell, CELLS_ACROSS + 1))
        yield _feature(shapely.box(west, south, west + side, south + side), kind="cell", count=count)


def _zones(known: Known, view: shapely.Polygon) -> Iterator[Feature]:
    areas = np.array([zone.geometry for zone in known.facts.zones], dtype=object)
    seen = np.flatnonzero(shapely.intersects(areas, view))
    for number in seen[np.argsort(-shapely.area(areas[seen]))][:MOST_ZONES]:
        step = min(view.length, areas[number].length * 10) / 4 / DETAIL
        yield _feature(areas[number].simplify(step), kind="zone", name=known.facts.zones[number].name)


def _labels(vector_set: VectorSet, sought: Sought, known: Known, shown: np.ndarray) -> Iterator[Feature]:
    probe = probe_for(vector_set, probes_of(vector_set, sought))
    pulls = labels_near(vector_set, sought, probe, index_of(vector_set).sample())
    labelled = sorted(
        (item for item, pull in pulls.items() if pull.label is not None), key=lambda i: not pulls[i].match
    )

    positions = known.positions(labelled)
    for position in positions[np.isin(positions, shown)][:MOST_LABELS]:
        item = int(known.items[position])
        yield _feature(known.facts.ground.shapes[position], kind="label", item=item, match=pulls[item].match)


def _feature(shape: BaseGeometry, **properties: Any) -> Feature:
    return {"type": "Feature", "geometry": mapping(shape), "properties": properties}
