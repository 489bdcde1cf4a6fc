"""Peak memory and chips a second of `ingest` on one large synthetic scene of four 16-bit bands.

The encoder is a tiny one with random weights, so the rate is that of reading, cutting and recording. The baseline
for memory is the same command on a small scene.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import rasterio
from rasterio.transform import from_origin

from tests.installation import PROGRAM, Installation
from tests.samples import terrain

STRIP = 500


def write_scene(path, side, **layout):
    place = {"crs": "EPSG:32632", "transform": from_origin(300_000, 5_000_000, 10, 10)}
    with rasterio.open(path, "w", width=side, height=side, count=4, dtype="uint16", **place, **layout) as out:
        for top in range(0, side, STRIP):
            out.write(terrain(4, STRIP, side, seed=top), window=((top, top + STRIP), (0, side)))
    return path


def measured_ingest(installation, project, scene):
    started, peak = time.perf_counter(), 0
    command = psutil.Popen([*PROGRAM, "ingest", project, scene], env=installation.env, stdout=subprocess.PIPE)
    while command.poll() is None:
        peak = max(peak, command.memory_info().rss)
        time.sleep(0.02)

    chips = int(command.stdout.read().split()[1])
    return peak, chips, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=20_000, help=f"a multiple of {STRIP}")
    side = parser.parse_args().side

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch, Path(scratch, "model")) as installation:
        subprocess.run([sys.executable, "-m", "tests.tiny_models", "siglip", Path(scratch, "model")], check=True)
        small = write_scene(Path(scratch, "small.tif"), STRIP)
        installation.run("ingest", "warm", small)
        baseline, *_ = measured_ingest(installation, "small", write_scene(small, 2 * STRIP))

        for name, layout in {"striped": {}, "tiled": {"tiled": True, "blockxsize": 512, "blockysize": 512}}.items():
            scene = write_scene(Path(scratch, "large.tif"), side, **layout)
            peak, chips, seconds = measured_ingest(installation, name, scene)
            print(f"{name}: {chips} chips, {chips / seconds:.0f} a second, {(peak - baseline) / 1e6:.0f} MB added")


if __name__ == "__main__":
    main()
