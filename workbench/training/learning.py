"""The part of a training that is alike for all methods: hand the examples over, and follow the process that learns."""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from retrieval.training.launching import News, train_apart
from retrieval.wording import _
from workbench import storage
from workbench.jobs.progress import Progress
from workbench.training.material import Material, summary_of
from workbench.versions.models import LEARNED, Version

STAGE = _("Learning")
SECONDS_BETWEEN_CURVES = 1
STARTING_SECONDS = 20  # to load torch and the models


def learn(
    version: Version, material: Material, program: str, hand_over: Callable[[Path], Sequence[int]], progress: Progress
) -> None:
    """`hand_over` fills a folder, and returns the rows of the index that are learned from."""
    scratch, is_learned = version.folder / "examples", version.data.get("is_learned")
    if not is_learned and not (version.data and scratch.exists()):  # Another machine may have begun it.
        shutil.rmtree(version.folder, ignore_errors=True)
        scratch.mkdir(parents=True)
        np.save(version.folder / LEARNED, hand_over(scratch))
        version.data, version.curve = summary_of(material), []
        version.save()

    if not is_learned:
        progress.report(STAGE)
        train_apart(scratch, version.folder, _Follower(version, progress), program)
        for place in set(version.folder.iterdir()) - {scratch}:
            storage.push(place)
        version.data["is_learned"] = True
        version.save()
    shutil.rmtree(scratch, ignore_errors=True)


class _Follower:
    """Keeps the mean loss of each hundredth of the work."""

    def __init__(self, version: Version, progress: Progress) -> None:
        self._version, self._progress, self._stored_at = version, progress, 0.0
        self._losses = defaultdict(list, {percent: [loss] for percent, loss in version.curve})

    def __call__(self, news: News) -> None:
        percent = round(100 * news.share)
        self._progress.report(STAGE, percent, 100)
        if news.loss is None:
            return

        self._losses[percent].append(news.loss)
        self._version.curve = [[at, round(fmean(losses), 4)] for at, losses in sorted(self._losses.items())]
        if time.monotonic() - self._stored_at > SECONDS_BETWEEN_CURVES:
            Version.objects.filter(id=self._version.id).update(curve=self._version.curve)
            self._stored_at = time.monotonic()
