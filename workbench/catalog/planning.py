"""Decides whether a file stays whole or is cut, and into which chips."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from retrieval.errors import InputError
from retrieval.imagery.datasets import PHOTO_DRIVERS
from retrieval.imagery.fields import Fields
from retrieval.imagery.files import Files, digest, size_in, suffix_of
from retrieval.imagery.pictures import MAX_PIXELS, Header, decode, read_header
from retrieval.imagery.places import as_geojson
from retrieval.imagery.rasters import Raster, is_raster
from retrieval.imagery.tiling import MOST_SIDE, SLIVER, Cut, Window, windows
from retrieval.wording import _
from workbench.catalog.models import Archive, Chip, Cutting, File, Scene
from workbench.catalog.sensors import sensor_for
from workbench.catalog.sources import raster_in

# A photo that packs more pixels than this into a byte is nearly blank, and would be thousands of chips of nothing.
MOST_PIXELS_A_BYTE = 50


@dataclass(frozen=True)
class Plan:
    raster: Raster
    scene: Scene  # not saved
    rendering: str
    cuts: list[Cut]
    place: dict[str, Any] | None  # of a scene that has no projection
    lattice: str

    def chip(self, position: int) -> Chip:
        window, field, outline, polygon = self.cuts[position]
        chip = Chip(scene=self.scene, rendering=self.rendering, field=field, outline=outline, **window._asdict())
        chip.lattice = self.lattice
        if polygon:
            chip.footprint = as_geojson(polygon)
        else:
            chip.footprint = self.raster.grid.footprint(window) if self.raster.grid else self.place
        return chip


@dataclass(frozen=True)
class Planner:
    archive: Archive
    files: Files
    cutting: Cutting
    fields: Fields | None
    given: Collection[str]  # the files whose vectors are given. Such a vector is of the whole scene

    def plan(self, file: File) -> Plan | None:
        """None for a photo that stays whole."""
        raster = self._raster(file)
        header = self._large_photo(file, raster) if raster is None or raster.is_photo else Header(0)
        if header is None:
            return None

        sha256 = digest(self.files, file.hashed_paths)
        earlier = self.archive.project.scenes.filter(sha256=sha256, keeps_cut=True).first()
        if earlier and earlier.sensor_id is None:
            return None

        raster = raster or raster_in(self.files, file)
        cuts, sensor = self._cuts(file, raster, sliver=0 if earlier else SLIVER), sensor_for(self.archive, raster)
        scene = Scene(sha256=sha256, width=raster.width, height=raster.height, sensor=sensor)
        scene.taken, scene.properties = raster.taken or header.taken, dict(raster.properties)
        lattice = file.lattice.digest if file.lattice else ""
        return Plan(raster, scene, sensor.rendering, cuts, header.place or file.stac.get("footprint"), lattice)

    def _raster(self, file: File) -> Raster | None:
        """None for what is read as a photo, which a JPEG that is named .tif is too."""
        if not is_raster(file.path, file.parts, file.description):
            return None

        try:
            return raster_in(self.files, file)
        except InputError:
            # One that was stored before world files were read has no need of its own, which may be damaged.
            kept = file.items.filter(retired=False, chip__scene__keeps_cut=True, chip__scene__sensor=None)
            if (len(file.parts) < 2 or kept.exists()) and self._is_whole_photo(file):
                return None
            raise

    def _is_whole_photo(self, file: File) -> bool:
        try:
            return bool(decode(self.files.read(file.hashed_paths[0]), side=1))
        except InputError:
            return False

    def _large_photo(self, file: File, raster: Raster | None) -> Header | None:
        """The header of a photo that is to be cut. GDAL would not turn one upright, so such a one stays whole."""
        path, most = file.hashed_paths[0], self.cutting.most_megapixels * 10**6
        if raster:
            may_be_large = raster.width * raster.height > most
        else:
            may_be_large = suffix_of(path) in PHOTO_DRIVERS and size_in(file.stamp) * MOST_PIXELS_A_BYTE > most
        if file.path in self.given or not may_be_large:
            return None

        with self.files.stream(path) as stream:
            header = read_header(stream)
        if raster and raster.width * raster.height > MAX_PIXELS:
            return header
        is_large = most < header.pixels <= size_in(file.stamp) * MOST_PIXELS_A_BYTE
        return header if is_large and not header.is_turned else None

    def _cuts(self, file: File, raster: Raster, sliver: float) -> list[Cut]:
        size = raster.width, raster.height
        if file.path in self.given:
            if max(size) > MOST_SIDE:
                raise InputError(
                    _("A scene of more than %(most)s pixels across is cut, and cannot take one vector.", most=MOST_SIDE)
                )
            return [Cut(Window(0, 0, *size))]

        if self.fields and raster.grid and (cuts := self.fields.cuts(raster.grid, *size)) is not None:
            if not cuts:
                raise InputError(_("The scene holds none of the project's fields."))
            return cuts

        if (lattice := file.lattice) and lattice.cell:
            return [Cut(window) for window in lattice.cells()]
        return [Cut(window) for window in windows(*size, self.cutting.side_in(raster), sliver)]
