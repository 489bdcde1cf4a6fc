"""Runs a command in a fork of a process that has the libraries loaded, which halves the time to start it.

It has not loaded Terrasift or its settings, so each command still reads its own environment.
"""

import multiprocessing
import os
import sys
from tempfile import NamedTemporaryFile

LIBRARIES = """numpy scipy.special scipy.sparse faiss rasterio.warp rasterio.features shapely PIL.Image tqdm filelock
    celery.app.base celery.app.task celery.result django.core.management django.db.migrations.executor django.urls
    django.template.defaultfilters django.forms tests.forking"""

forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(LIBRARIES.split())


def run_forked(arguments, env):
    """Returns its exit code, its output and its errors."""
    with NamedTemporaryFile("r") as out, NamedTemporaryFile("r") as errors:
        child = forks.Process(target=_command, args=(arguments, env, out.name, errors.name))
        child.start()
        child.join()
        return child.exitcode, out.read(), errors.read()


def _command(arguments, env, *paths):
    os.environ.clear()
    os.environ.update(env)
    for number, path in enumerate(paths, start=1):
        os.dup2(os.open(path, os.O_WRONLY), number)

    from workbench.cli import main

    sys.argv[1:] = arguments
    main()
