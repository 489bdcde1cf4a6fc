"""Chooses the grid of pixels that each raster is read on, so that the chips of two dates match."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely.geometry.base import BaseGeometry

from retrieval.change.lattices import Lattice
from retrieval.errors import InputError
from retrieval.imagery.rasters import Raster, is_raster
from retrieval.wording import _
from workbench.catalog.models import Cutting, File, Item, Pair
from workbench.catalog.sources import files_of, raster_in
from workbench.jobs.progress import Progress
from workbench.pairs.couples import Couple
from workbench.projects.models import Project

STAGE = _("Matching the dates")
MOST_RESOLUTIONS_APART = 4  # as a ratio
SAME_GRID = 0.1  # pixels by which the corners may differ
TOUCHING = 0.01  # of a scene's size

Alignment = dict[str, Any]


@dataclass(frozen=True)
class Placed:
    file: File
    ground: BaseGeometry
    metres: float  # of a pixel
    lattice: Lattice  # its own, or the one that it already has
    is_aligned: bool


def alignments(project: Project, couples: Sequence[Couple], progress: Progress) -> dict[int, Alignment]:
    """By file id, for those that need one. A scene whose vector was given stays as it was encoded."""
    given = Item.windows.filter(project=project, retired=False, chip__vectors__given=True).values("file_id")
    live = File.objects.filter(archive__project=project).exclude(state=File.State.SKIPPED).exclude(id__in=given)
    files = {
        file.id: file
        for file in live.select_related("archive").order_by("id").iterator()
        if is_raster(file.path, file.parts, file.description)
    }

    aligned: dict[int, Alignment] = {}
    links = [(before, after) for _name, before, after in couples if before in files and after in files]
    for group in _groups(links):
        progress.report(STAGE)
        aligned |= _onto_the_first([files[file] for file in group])

    coupled, cutting = {file for couple in couples for file in couple[1:]}, Cutting.of(project)
    loose, chosen = (file for file in files.values() if file.id not in coupled), _chosen_before(project, cutting)
    placed = [one for file in loose if (one := _placed(file, cutting, chosen, progress))]
    in_pairs = Pair.objects.filter(item__project=project, item__retired=False).exclude(place="")
    paired = {file for files in in_pairs.values_list("before__file_id", "after__file_id").distinct() for file in files}
    for group in _groups(_neighbours(placed)):
        aligned |= _onto_one_lattice([placed[position] for position in group], paired, cutting)
    return aligned


def _onto_the_first(files: Sequence[File]) -> dict[int, Alignment]:
    rasters = {file.id: raster for file in files if (raster := _with_a_grid(file))}
    first = next(iter(rasters.values()), None)
    if first is None or first.grid is None:
        return {}

    onto = Lattice.of_scene(first.grid, first.width, first.height).as_json()
    return {file: onto for file, raster in rasters.items() if _needs_warping(raster, first)}


def _needs_warping(raster: Raster, onto: Raster) -> bool:
    """Not if the two lie apart: their names say that they belong together, and their places must be wrong."""
    ground, other = _ground_of(raster), _ground_of(onto)
    if not (ground and other and onto.grid and ground.intersects(other)):
        return False

    is_in_place = np.allclose(onto.grid.in_pixels(ground).bounds, (0, 0, onto.width, onto.height), 0, SAME_GRID)
    return not (is_in_place and (raster.width, raster.height) == (onto.width, onto.height))


def _chosen_before(project: Project, cutting: Cutting) -> dict[tuple[str, float], Alignment]:
    """By ground and resolution, and also of files that are gone."""
    files = File.objects.filter(archive__project=project, alignment__has_key="for").order_by("id")
    stored = files.values_list("alignment", flat=True)
    return {(one["ground"], one["metres"]): one for one in stored if one and one["for"][1:] == _cut_as(cutting)}


def _placed(
    file: File, cutting: Cutting, chosen: Mapping[tuple[str, float], Alignment], progress: Progress
) -> Placed | None:
    stored = file.alignment or {}
    if stored.get("for") == _chosen_for(file, cutting):
        return Placed(file, shapely.from_wkb(stored["ground"]), stored["metres"], Lattice.from_json(stored), True)

    progress.report(STAGE)
    raster = _with_a_grid(file)
    if not (raster and raster.grid and raster.metres_per_pixel and (ground := _ground_of(raster))):
        return None

    # A scene that was moved or copied must be cut as before, or its pairs would lose their labels.
    if same := chosen.get((ground.wkb_hex, raster.metres_per_pixel)):
        return Placed(file, ground, raster.metres_per_pixel, Lattice.from_json(same), True)

    own = Lattice.of_scene(raster.grid, raster.width, raster.height, side=cutting.side_in(raster))
    return Placed(file, ground, raster.metres_per_pixel, own, False)


def _neighbours(placed: Sequence[Placed]) -> list[tuple[int, int]]:
    """Tiles that only touch share a lattice too, since a later scene may lie over both."""
    grounds, metres = np.array([one.ground for one in placed], dtype=object), np.log([one.metres for one in placed])
    reach = TOUCHING * np.sqrt(shapely.area(grounds))
    these, those = shapely.STRtree(grounds).query(grounds, "dwithin", distance=reach)
    is_alike = np.abs(metres[these] - metres[those]) <= np.log(1.05 * MOST_RESOLUTIONS_APART)
    return sorted(zip(these[is_alike].tolist(), those[is_alike].tolist(), strict=True))


def _onto_one_lattice(group: Sequence[Placed], paired: set[int], cutting: Cutting) -> dict[int, Alignment]:
    """What is encoded already decides, and else the coarsest scene. A scene that has pairs never moves."""
    lead = max(group, key=lambda one: (one.is_aligned and one.file.id in paired, one.is_aligned, round(one.metres, 2)))

    def alignment(one: Placed) -> Alignment:
        stays = one is lead or (one.is_aligned and (one.file.id in paired or one.lattice.name == lead.lattice.name))
        lattice = one.lattice if stays else lead.lattice.around(one.ground)
        scene = {"for": _chosen_for(one.file, cutting), "ground": one.ground.wkb_hex, "metres": one.metres}
        return lattice.as_json() | scene

    return {one.file.id: alignment(one) for one in group}


def _groups(links: Sequence[tuple[int, int]]) -> Iterator[list[int]]:
    """Those that are linked, in the order in which they were first named."""
    members = {member: number for number, member in enumerate(dict.fromkeys(one for link in links for one in link))}
    ends = np.array([[members[one] for one in link] for link in links], dtype=np.int64).reshape(-1, 2).T
    _count, labels = connected_components(coo_array((np.ones(len(links)), ends), shape=(len(members),) * 2))

    groups = defaultdict(list)
    for member, label in zip(members, labels, strict=True):
        groups[label].append(member)
    yield from groups.values()


def _with_a_grid(file: File) -> Raster | None:
    with contextlib.suppress(InputError):  # The ingest will name the cause.
        raster = raster_in(files_of(file.archive, remote=bool(file.stac)), file).as_stored
        return raster if raster.grid else None
    return None


def _ground_of(raster: Raster) -> BaseGeometry | None:
    return raster.grid.extent(raster.width, raster.height) if raster.grid else None


def _chosen_for(file: File, cutting: Cutting) -> list[object]:
    return [file.stamp, *_cut_as(cutting)]


def _cut_as(cutting: Cutting) -> list[object]:
    return [cutting.size, str(cutting.unit)]
