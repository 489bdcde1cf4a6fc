"""A synthetic project whose rows are made in bulk, and a timer for its pages and routes. No image is read."""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import django
import psutil

from tests.installation import PROGRAM

PEOPLE = 10


@contextmanager
def made_up_project(items):
    """Yields the project, and a signed-in client for each of its people. The first is an admin."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(TERRASIFT_HOME=home, DJANGO_SETTINGS_MODULE="workbench.settings")
        django.setup()
        from django.core.management import call_command

        from workbench.projects.projects import create_project

        call_command("migrate", verbosity=0)
        project = create_project(name="big")
        _add_items(project, items)
        yield project, [_sign_in(project, number) for number in range(PEOPLE)]


def report(what, request, times=5):
    """Processor time says more on a busy machine. It leaves out the wait for the disk."""

    def once():
        started, used = time.perf_counter(), time.process_time()
        reply = request()
        assert reply.status_code < 300, reply.content
        return 1000 * (time.perf_counter() - started), 1000 * (time.process_time() - used)

    clock, processor = map(statistics.median, zip(*(once() for _ in range(times)), strict=True))
    print(f"{what}: {clock:.0f} ms, {processor:.0f} ms of processor", flush=True)


def run_command(title, home, *arguments):
    """Prints its time, start included, and its peak of memory."""
    started, peak = time.perf_counter(), 0
    environment = {**os.environ, "TERRASIFT_HOME": str(home)}
    with psutil.Popen([*PROGRAM, *arguments], env=environment, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0
    print(f"{title}: {time.perf_counter() - started:.1f} s, {peak / 2**20:.0f} MB of memory", flush=True)


def _add_items(project, count):
    from workbench.catalog.models import Chip, Item, VectorSet

    VectorSet.objects.create(project=project, model_version="made up", dimensions=32)
    file = project.archives.create(path="imagery").files.create(path="scene.tif", stamp="", turn=0)
    chip = Chip.objects.create(scene=project.scenes.create(sha256="0" * 64, width=1, height=1), width=1, height=1)
    Item.objects.bulk_create(Item(project=project, name=number, chip=chip, file=file) for number in range(count))


def _sign_in(project, number):
    from django.test import Client

    from workbench.projects.members import add_member

    client = Client(headers={"Host": "localhost"})
    client.person = add_member(project=project, name=f"p{number}", role="annotator" if number else "admin").person
    client.force_login(client.person)
    return client
