"""The wait for map tiles, and the memory that they add to `serve`, on synthetic scenes of four 16-bit bands.

One project has a large scene, and another thousands of small ones side by side. Each tile is asked for twice.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil
from rasterio import warp

from benchmarks.large_scene import STRIP, write_scene
from retrieval.imagery.mercator import Extent
from tests.installation import Installation
from tests.samples import terrain, write_raster

CORNER, PIXEL, SMALL_SIDE = (300_000, 5_000_000), 10, 128


def write_small_scenes(folder, across):
    for number in range(across**2):
        row, column = divmod(number, across)
        corner = CORNER[0] + column * SMALL_SIDE * PIXEL, CORNER[1] - row * SMALL_SIDE * PIXEL
        write_raster(folder / f"{number}.tif", terrain(4, SMALL_SIDE, SMALL_SIDE, seed=number), corner=corner)
    return folder


def wait_for_tile(address, headers):
    """Seconds to the first reply, and to the finished one."""
    started, replies = time.perf_counter(), []
    while True:
        with urllib.request.urlopen(urllib.request.Request(address, headers=headers)) as reply:
            replies.append(time.perf_counter() - started)
            if "Retry-After" not in reply.headers:
                return replies[0], replies[-1]


def measure(installation, project, side):
    installation.start()
    headers, server = installation.client(project, "expert", "expert").headers, psutil.Process(installation.server.pid)
    (east,), (north,) = warp.transform("EPSG:32632", "EPSG:4326", [CORNER[0] + side * 5], [CORNER[1] - side * 5])
    middle, baseline = Extent.of_degrees(east, north, east, north), server.memory_info().rss

    for z in (5, 7, 8, 9, 10, 11, 12, 14, 18):
        tile = f"{z}/{int(middle.left * 2**z)}/{int(middle.top * 2**z)}"
        address = f"{installation.address}/api/v1/projects/{project}/tiles/{tile}/"
        before = sum(server.cpu_times()[:2])
        first, finished = wait_for_tile(address, headers)
        work = sum(server.cpu_times()[:2]) - before

        again, _ = wait_for_tile(address, headers)
        added = (server.memory_info().rss - baseline) / 1e6
        waits = f"first reply {first:.2f} s, finished {finished:.2f} s ({work:.2f} s of CPU), again {again:.2f} s"
        print(f"{project}, zoom {z}: {waits}, {added:.0f} MB added")
    installation.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=20_000, help=f"of the large scene: a multiple of {STRIP}")
    parser.add_argument("--scenes", type=int, default=3600)
    arguments = parser.parse_args()
    across = math.isqrt(arguments.scenes)

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch, Path(scratch, "model")) as installation:
        subprocess.run([sys.executable, "-m", "tests.tiny_models", "siglip", Path(scratch, "model")], check=True)
        large = write_scene(Path(scratch, "large.tif"), arguments.side, tiled=True, blockxsize=512, blockysize=512)
        installation.run("ingest", "large", large)
        measure(installation, "large", arguments.side)

        installation.run("ingest", "many", write_small_scenes(Path(scratch, "small"), across))
        measure(installation, "many", across * SMALL_SIDE)


if __name__ == "__main__":
    main()
