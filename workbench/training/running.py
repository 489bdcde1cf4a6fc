"""Starts a training, and sees it through to a version that search takes up only if it does better."""

import shutil
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext_noop

from retrieval.encoders import Checkpoint, find_backbone, load_encoder
from retrieval.training.examples import Recipe
from retrieval.training.launching import train_apart
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import checkpoint_of, own_grids, vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import ACTIVE, Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import STALLED_AFTER, queue_job
from workbench.pairs.grids import fill, grid_set_for, name_in
from workbench.projects.changes import log_change
from workbench.projects.models import Project
from workbench.training.handing import hand_over
from workbench.training.material import Material, material_of, note_learned, summary_of, unseen_by
from workbench.training.scoring import can_score, figures_on, merit, over_seeds
from workbench.versions.lookup import version_in_use
from workbench.versions.models import Version
from workbench.versions.switching import use_version

TRAIN = "train"
STAGE = _("Learning")
FEWEST_MATCHED = 8  # pairs with a text, in the training split


def start_training(*, project: Project, method: str, **options: Any) -> Job:
    """`options` are the rest of `TrainingInput`."""
    if not project.of_pairs:
        raise Refusal(_("Only a project of pairs can be trained."), status=409)

    vector_set = vector_set_of(project)
    _check_enough(material_of(vector_set))
    with transaction.atomic():
        VectorSet.objects.select_for_update().get(id=vector_set.id)
        active = project.jobs.filter(kind=TRAIN, state__in=ACTIVE)
        if active.filter(touched__gte=timezone.now() - STALLED_AFTER).exists():
            raise Refusal(_("A training is under way. Wait for it, or cancel it."), status=409)

        # A command that was killed leaves its job active, and there may be no worker to take that up.
        unfinished = project.versions.filter(figures__isnull=True)
        if not (active.exists() and any((one.method, one.options) == (method, options) for one in unfinished)):
            _start_version(project, method, options)
        return queue_job(project=project, kind=TRAIN, subject=project.id, title=_("Improving the search"))


def _start_version(project: Project, method: str, options: dict[str, Any]) -> None:
    for unfinished in project.versions.filter(figures__isnull=True):
        storage.remove(unfinished.folder)
        unfinished.delete()

    number = project.versions.aggregate(last=Max("number", default=0))["last"] + 1
    Version.objects.create(project=project, number=number, method=method, options=options)
    log_change(project.id, gettext_noop("Started to train model %(number)s."), number=number)


def training_step(job: Job, progress: Progress) -> bool:
    """Each part is kept as it is done, so one that was killed goes on from its last grid, caption or seed."""
    version = job.project.versions.filter(figures__isnull=True).first()
    if version is None:
        return True

    vector_set, options, scratch = vector_set_of(job.project), version.options, version.folder / "examples"
    material = material_of(vector_set)
    _check_enough(material)

    seeing, reading = _backbones(vector_set, options)
    grid_set = grid_set_for(vector_set, seeing, options["grid"] or own_grids(vector_set).side)
    if not fill(grid_set, progress):
        return False

    storage.pull_folder(version.folder)
    if not (version.data and version.folder.exists()):  # A backup leaves an unfinished version's files out.
        scratch.mkdir(parents=True, exist_ok=True)
        tuning = options["tuning_epochs"], str(seeing.folder), str(reading.folder)
        Recipe(version.method, options["epochs"], options["seeds"], *tuning).save(scratch)
        examples, reader = material[Split.TRAIN], load_encoder(reading)
        hand_over(vector_set, examples, grid_set, reader, scratch, progress, with_raw=bool(options["tuning_epochs"]))
        note_learned(version, examples)
        version.data = summary_of(material)
        version.save(update_fields=["data"])

    if scratch.exists():
        progress.report(STAGE)
        train_apart(scratch, version.folder, lambda share: progress.report(STAGE, round(100 * share), 100))
        shutil.rmtree(scratch)
    storage.push(version.folder)

    if options["tuning_epochs"]:
        seeing, reading = (find_backbone(str(version.folder / role)) for role in ("image", "text"))
        grid_set = grid_set_for(vector_set, seeing, grid_set.side)
        if not fill(grid_set, progress):
            return False

    version.grid_set = grid_set
    version.text_backbone, version.text_backbone_version = name_in(vector_set, reading), reading.version
    _judge(vector_set, version, material, progress)
    return True


def _judge(vector_set: VectorSet, version: Version, material: Material, progress: Progress) -> None:
    """Against the model in use, which is scored again, since the validation split may have grown."""
    current = version_in_use(version.project_id)
    examples = unseen_by(version, material[Split.VALIDATION])
    if can_score(unseen_by(current, examples)):
        examples = unseen_by(current, examples)

    rival = figures_on(vector_set, examples, current, progress)
    each = [figures_on(vector_set, examples, version, progress, seed=seed) for seed in range(version.options["seeds"])]

    version.seed = max(range(len(each)), key=lambda seed: merit(each[seed]))
    version.figures = each[version.seed] | {
        "over_seeds": over_seeds(each),
        "against": rival | {"version": current.number if current else 0},
        "did_better": merit(each[version.seed]) > merit(rival),
    }
    progress.report(STAGE, 100, 100)
    with transaction.atomic():
        version.save()
        if version.figures["did_better"]:
            use_version(project=vector_set.project, number=version.number)


def _backbones(vector_set: VectorSet, options: dict[str, Any]) -> tuple[Checkpoint, Checkpoint]:
    names = options["image_backbone"], options["text_backbone"]
    seeing, reading = (find_backbone(name) if name else checkpoint_of(vector_set) for name in names)
    if not seeing.sees:
        raise Refusal(_("%(model)s is not a vision transformer.", model=Path(seeing.name).name))
    if not reading.reads:
        raise Refusal(_("%(model)s is not a model of texts.", model=Path(reading.name).name))
    return seeing, reading


def _check_enough(material: Material) -> None:
    matched = sum(bool(one.captions or one.matches) and not one.is_still for one in material[Split.TRAIN])
    if matched < FEWEST_MATCHED or not can_score(material[Split.VALIDATION]):
        raise Refusal(
            _(
                "There is too little to learn from. It takes %(least)s changed pairs with a caption or a match, and "
                "some more in other places to check against.",
                least=FEWEST_MATCHED,
            ),
            status=409,
        )
