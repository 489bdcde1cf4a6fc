"""Seconds to add a synthetic table with a row for each file, by command and by API, and to look all its files up.

The files are only listed, as at the start of an ingest: matching reads no image.
"""

import argparse
import os
import resource
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import django
import numpy as np
import psutil

from tests.installation import Installation

CROPS = ("玉米", "小麦", "水稻", "大豆")
BOUNDARY = "between-the-parts"


@contextmanager
def timed(what):
    """Processor time is this process's, its commands' and the server's. It says more on a busy machine."""

    def processor():
        running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
        return running + sum(os.times()[:4])

    started, used = time.perf_counter(), processor()
    yield
    print(f"{what}: {time.perf_counter() - started:.3f} s, {processor() - used:.2f} s of processor", flush=True)


def write_table(path, count):
    """In GB18030, with full Windows paths, which are the slowest names to match."""
    dice = np.random.default_rng(0)
    with path.open("w", encoding="gb18030") as out:
        out.write("文件名,日期,经度,纬度,作物,地块编号,产量,湿度\n")
        for row, (x, y, tonnes) in enumerate(dice.random((count, 3))):
            name, day = f"D:\\航拍\\{row // 1000}\\IMG_{row}.JPG", date(2024, 1, 1) + timedelta(row % 365)
            out.write(
                f"{name},{day},{116 + x:.6f},{39 + y:.6f},{CROPS[row % 4]},{row % 900:03},{tonnes:.2f},{row % 99}\n"
            )
    return path


def list_files(count):
    from workbench.catalog.models import Archive, File
    from workbench.projects.models import Project

    archive = Archive.objects.create(project=Project.objects.get(), path="/imagery", prefix="", listed=True)
    for start in range(0, count, 10_000):
        paths = (f"{row // 1000}/img_{row}.jpg" for row in range(start, min(start + 10_000, count)))
        File.objects.bulk_create(File(archive=archive, path=path, stamp="", turn=0) for path in paths)
    return archive.project_id, list(archive.files.values_list("id", "archive__prefix", "path"))


def upload(installation, client, table):
    head = f'--{BOUNDARY}\r\nContent-Disposition: form-data; name="files"; filename="{table.name}"\r\n\r\n'
    tail = f'\r\n--{BOUNDARY}\r\nContent-Disposition: form-data; name="in_use"\r\n\r\ntrue\r\n--{BOUNDARY}--\r\n'
    headers = client.headers | {"Content-Type": f"multipart/form-data; boundary={BOUNDARY}"}
    body = head.encode() + table.read_bytes() + tail.encode()

    request = urllib.request.Request(f"{installation.address}/api/v1/projects/survey/tables/", body, headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
        assert b'"unmatched":{"count":0' in reply.read()


def look_up(project_id, files):
    from workbench.tables.lookup import file_records

    for what, asked in [("First look-up of all files", files), ("Again", files), ("Of 100 files", files[:100])]:
        with timed(what):
            assert len(file_records(project_id, asked)) == len(asked)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    count = parser.parse_args().rows

    with tempfile.TemporaryDirectory() as scratch, Installation(scratch) as installation:
        client, table = installation.client("survey", "ann", "admin"), write_table(Path(scratch, "files.csv"), count)
        os.environ.update(installation.env, DJANGO_SETTINGS_MODULE="workbench.settings")
        django.setup()
        project_id, files = list_files(count)

        with timed("addtable"):
            print(installation.run("addtable", "survey", table), end="")
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(f"Its peak memory: {used.ru_maxrss / 1e3:.0f} MB")

        installation.start()
        with timed("Upload, use and preview by API"):
            upload(installation, client, table)
        installation.kill()
        look_up(project_id, files)


if __name__ == "__main__":
    main()
