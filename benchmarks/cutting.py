"""Peak memory and time of `ingest` on synthetic scenes that are cut in other ways than a GeoTIFF into squares.

The encoder is a tiny one with random weights, as in large_scene.py. Times include the start of the command.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.large_scene import STRIP, measured_ingest, write_scene
from tests.installation import Installation
from tests.product_samples import stac_catalog, stac_item, write_json
from tests.samples import noise, terrain, write_raster

SET_FIELDS = """
import numpy as np, shapely
from rasterio import warp
from workbench.catalog.outlines import set_outlines
from workbench.projects.projects import create_project

step = 10 * {side} / {across}
corners = [(300_000 + step * x, 5_000_000 - step * (y + 1)) for x in range({across}) for y in range({across})]
boxes = [shapely.box(x, y, x + step, y + step) for x, y in corners]
fields = shapely.transform(boxes, lambda points: np.column_stack(warp.transform(32632, 4326, *points.T)))
set_outlines(project=create_project(name="{project}"), outlines={{str(n): field for n, field in enumerate(fields)}})
"""


def write_catalog(folder, count):
    for number in range(count):
        write_raster(folder / f"{number}.tif", terrain(4, 64, 64, seed=number))
        write_json(folder / f"{number}.json", stac_item(str(number), {"data": f"{number}.tif"}))
    return write_json(folder / "catalog.json", stac_catalog(item=[f"{number}.json" for number in range(count)]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=20_000, help=f"a multiple of {STRIP}")
    side = parser.parse_args().side

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch, Path(scratch, "model")) as installation:
        subprocess.run([sys.executable, "-m", "tests.tiny_models", "siglip", Path(scratch, "model")], check=True)
        installation.run("ingest", "warm", write_scene(Path(scratch, "small.tif"), STRIP))
        baseline, *_ = measured_ingest(installation, "small", write_scene(Path(scratch, "small.tif"), 2 * STRIP))

        scene = write_scene(Path(scratch, "large.tif"), side, tiled=True, blockxsize=512, blockysize=512)
        cases = {"one-field": scene, "many-fields": scene}
        for project, across in zip(cases, (1, 30), strict=True):
            installation.run("shell", "-c", SET_FIELDS.format(project=project, side=side, across=across))

        cases["jpeg"] = Path(scratch, "mosaic.jpg")
        noise(0, (side // 8, side // 8)).resize((side, side), Image.Resampling.BILINEAR).save(cases["jpeg"])
        cases["stac"] = write_catalog(Path(scratch, "catalog"), 2000)

        for project, path in cases.items():
            peak, chips, seconds = measured_ingest(installation, project, path)
            print(f"{project}: {chips} chips in {seconds:.0f} s, {(peak - baseline) / 1e6:.0f} MB added", flush=True)


if __name__ == "__main__":
    main()
