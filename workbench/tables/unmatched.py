"""Which of a table's rows meet none of the project's imagery, as it is now."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from heapq import nsmallest

import numpy as np
import shapely

from retrieval.context.ground import in_space
from retrieval.context.joins import MOST_METRES_APART, days_of_reach
from retrieval.context.records import Record
from retrieval.tables.matching import match_files
from retrieval.tables.roles import FILES, OBSERVATIONS
from retrieval.tables.rows import Rows
from retrieval.wording import _
from workbench.catalog.models import Scene
from workbench.tables import lookup
from workbench.tables.models import Table
from workbench.wording import translated

LISTED = 100
NO_FILE = _("No file has this name.")
NO_ZONE = _("No zone has this name.")
NO_IMAGE_HERE = _("No image lies here.")
NO_IMAGE_NEAR = _("No image lies within %(most)s km.", most=MOST_METRES_APART // 1000)

Causes = Iterator[tuple[int, str]]  # each row that meets nothing, and why


@dataclass(frozen=True)
class Miss:
    line: int
    name: str
    cause: str


@dataclass(frozen=True)
class Unmatched:
    count: int
    first: list[Miss]


def unmatched_in(table: Table) -> Unmatched | None:
    if not table.preview["is_ready"]:
        return None
    return unmatched(table.project_id, table.kind, lookup.rows_of(table), table.archive_id)


def unmatched(project_id: int, kind: str, rows: Rows, archive_id: int | None = None) -> Unmatched:
    if kind == FILES:
        causes = dict(_of_files(project_id, rows, archive_id))
    else:
        said = list(
            lookup.file_records(
                project_id, [(file.id, "", file.name) for file in lookup.known_files(project_id)]
            ).values()
        )
        if kind == OBSERVATIONS:
            causes = dict([*_of_days(project_id, rows, said), *_of_stations(project_id, rows, said)])
            if len(set(rows.names)) > 1:  # A table's only station speaks for the whole project.
                causes.update(_of_names(project_id, rows, said))
        else:
            causes = dict([*_of_polygons(project_id, rows, said), *_of_names(project_id, rows, [])])

    first = nsmallest(LISTED, causes)
    return Unmatched(
        len(causes),
        [Miss(rows.lines[row], rows.names[row] or str(rows.days[row]), translated(causes[row])) for row in first],
    )


def _of_files(project_id: int, rows: Rows, archive_id: int | None) -> Causes:
    matches = match_files(rows.names, lookup.known_files(project_id, archive_id))
    for row in set(range(len(rows))).difference(matches.row_of.values()):
        if row in matches.several:
            yield (
                row,
                _(
                    "It fits several files, such as %(one)s and %(other)s.",
                    one=matches.several[row][0],
                    other=matches.several[row][1],
                ),
            )
        elif row in matches.rivals:
            yield row, _("Line %(line)s names the same file.", line=rows.lines[matches.rivals[row]])
        else:
            yield row, NO_FILE


def _of_names(project_id: int, rows: Rows, said: list[Record]) -> Causes:
    names = {name for name, place in zip(rows.names, rows.geometries, strict=True) if name and place is None}
    known = {*lookup.vocabulary(project_id).zones, *(value for record in said for value in record.values.values())}
    known |= {name for name, place in zip(rows.names, rows.geometries, strict=True) if place is not None}
    folded = {str(name).casefold() for name in known}
    unknown = {name for name in names if name.casefold() not in folded}
    yield from ((row, NO_ZONE) for row, name in enumerate(rows.names) if name in unknown)


def _imagery(project_id: int, said: list[Record]) -> shapely.STRtree:
    boxes = Scene.objects.filter(project_id=project_id, west__isnull=False).values_list(
        "west", "south", "east", "north"
    )
    # The envelope of a photo's box, which has no size, is its point.
    scenes = np.asarray(shapely.envelope(shapely.multipoints(np.array(boxes, dtype=float).reshape(-1, 2, 2))))
    return shapely.STRtree(np.append(scenes, np.array([one.geometry for one in said])))


def _of_stations(project_id: int, rows: Rows, said: list[Record]) -> Causes:
    imagery, stations = _imagery(project_id, said), shapely.centroid(rows.geometries)
    placed, nearest = imagery.query_nearest(stations, all_matches=False)
    ends = in_space(shapely.get_coordinates(shapely.shortest_line(stations[placed], imagery.geometries[nearest])))

    for row in placed[np.linalg.norm(ends[::2] - ends[1::2], axis=1) > MOST_METRES_APART].tolist():
        yield row, NO_IMAGE_NEAR


def _of_polygons(project_id: int, rows: Rows, said: list[Record]) -> Causes:
    met = set(_imagery(project_id, said).query(rows.geometries, "intersects")[0].tolist())
    for row, polygon in enumerate(rows.geometries):
        if polygon is not None and row not in met:
            yield row, NO_IMAGE_HERE


def _of_days(project_id: int, rows: Rows, said: list[Record]) -> Causes:
    taken: list[date] = list(Scene.objects.filter(project_id=project_id).dates("taken", "day"))
    days = sorted({day.toordinal() for day in (*taken, *(record.day for record in said)) if day})

    for row, (day, reach) in enumerate(zip(rows.days, _reaches(rows), strict=True)):
        if day and bisect_left(days, day.toordinal() - reach) == bisect_right(days, day.toordinal() + reach):
            yield row, _no_image_then(day, reach)


@lru_cache(maxsize=4096)
def _no_image_then(day: date, reach: int) -> str:
    """Many rows share a day."""
    return _("No image is dated within %(count)s days of %(day)s.", count=reach, day=day)


def _reaches(rows: Rows) -> list[int]:
    """For each row, the days by which the join lets an image miss it."""
    places = [where or name.casefold() for where, name in zip(shapely.to_wkb(rows.geometries), rows.names, strict=True)]
    days = defaultdict(set)
    for place, day in zip(places, rows.days, strict=True):
        if day:
            days[place].add(day.toordinal())

    reach = {place: days_of_reach(sorted(days[place])) for place in set(places)}
    return [reach[place] for place in places]
