"""Starts a training, and sees it through to a version that search takes up only if it does better."""

from types import ModuleType
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.captioning.lessons import CAPTIONER
from retrieval.learning.lessons import STUDENT, TAUGHT
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_files import places_of
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import STALLED_AFTER, queue_job
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.training import captioners, of_images, of_pairs, students
from workbench.training.material import material_of
from workbench.training.offers import count_known
from workbench.training.options import settled
from workbench.versions.models import Version
from workbench.versions.switching import use_version
from workbench.versions.vectors import drop_old_files, fill

TRAIN = "train"


def way_of(project: Project, method: str) -> ModuleType:
    """Each has `check_enough`, `seconds_for`, `train` and `judge`."""
    if method == CAPTIONER:
        return captioners
    return of_pairs if project.of_pairs else students if method == STUDENT else of_images


def start_training(*, project: Project, **asked: Any) -> Job:
    """`asked` is as `TrainingInput` has it."""
    vector_set, (method, options) = vector_set_of(project), settled(project, asked)
    way_of(project, method).check_enough(vector_set, material_of(vector_set), method)
    with transaction.atomic():
        VectorSet.objects.select_for_update().get(id=vector_set.id)
        if project.jobs.filter(kind=TRAIN, state__in=ACTIVE, touched__gte=timezone.now() - STALLED_AFTER).exists():
            raise Refusal(_("A training is under way. Wait for it, or cancel it."), status=409)

        # A command that was killed leaves its job active, and there may be no worker to take that up.
        # One that was cancelled goes on too, unless there is more to learn from by now.
        was_killed = project.jobs.filter(kind=TRAIN, state__in=ACTIVE).exists()
        unfinished = project.versions.filter(figures__isnull=True)
        unfinished = unfinished if was_killed else unfinished.filter(known=count_known(project))
        if not any((one.method, one.options) == (method, options) for one in unfinished):
            _start_version(project, method, options)
        title = _("Tuning a captioner") if method == CAPTIONER else _("Improving the search")
        return queue_job(project=project, kind=TRAIN, subject=project.id, title=title)


def seconds_for(project: Project, asked: dict[str, Any]) -> int:
    """How long that training should take here. The first call in a process times the encoder."""
    vector_set, (method, options) = vector_set_of(project), settled(project, asked)
    way, material = way_of(project, method), material_of(vector_set)
    way.check_enough(vector_set, material, method)
    return round(way.seconds_for(vector_set, material, method, options))


def _start_version(project: Project, method: str, options: dict[str, Any]) -> None:
    for unfinished in project.versions.filter(figures__isnull=True):
        storage.remove(unfinished.folder, *places_of(unfinished.file))
        unfinished.delete()

    number = project.versions.aggregate(last=Max("number", default=0))["last"] + 1
    Version.objects.create(project=project, number=number, method=method, options=options, known=count_known(project))
    log_change(project.id, gettext_noop("Started to train model %(number)s."), number=number)


def training_step(job: Job, progress: Progress) -> bool:
    """Each part is kept as it is done, so one that was killed goes on from its last image, caption or checkpoint."""
    version = job.project.versions.filter(figures__isnull=True).first()
    if version is None:
        return True

    vector_set, way = vector_set_of(job.project), way_of(job.project, version.method)
    storage.pull_folder(version.folder)
    if not version.folder.exists():  # A backup leaves an unfinished version's files out.
        storage.remove(*places_of(version.file))
        version.data, version.curve, version.count = {}, [], 0
        version.save()

    if "figures" not in version.data:
        material = material_of(vector_set)
        way.check_enough(vector_set, material, version.method)
        if not way.train(vector_set, version, material, progress):
            return False
        version.data["figures"] = way.judge(vector_set, version, material, progress)
        version.save()

    # The model before it serves until this one has read every image.
    is_taken_up = version.data["figures"]["did_better"]
    if is_taken_up and way is of_images and not fill(vector_set, version, progress):
        return False

    progress.report(progress.stage)  # which ends here if it was cancelled
    storage.remove(version.folder / TAUGHT)
    with transaction.atomic():
        version.figures = version.data.pop("figures")
        version.save(update_fields=["data", "figures"])
        if is_taken_up:
            use_version(project=vector_set.project, number=version.number)
    drop_old_files(job.project_id)
    return True
