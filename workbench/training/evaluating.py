"""Scores a model on the test split."""

from typing import Any

from retrieval.captioning.lessons import CAPTIONER
from retrieval.training.splits import Split
from retrieval.wording import _
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.models import Project
from workbench.training.captioners import against_base
from workbench.training.material import Example, material_of, unseen_by
from workbench.training.models import Evaluation
from workbench.training.scoring import can_score, figures_on, over_seeds
from workbench.versions.lookup import version_in_use, version_numbered
from workbench.versions.models import Version

EVALUATE = "evaluate"


def start_evaluation(project: Project, number: int | None = None) -> Job:
    """Of the model in use, unless one is named. 0 is the untrained search."""
    is_captioner = number and version_numbered(project, number).method == CAPTIONER
    title = _("A test of a captioner") if is_captioner else _("A test of the search")
    return queue_job(project=project, kind=EVALUATE, subject=project.id, title=title, options={"number": number})


def evaluating_step(job: Job, progress: Progress) -> bool:
    vector_set, number = vector_set_of(job.project), job.options.get("number")
    version = version_in_use(job.project_id) if number is None else job.project.versions.filter(number=number).first()
    examples = material_of(vector_set)[Split.TEST]
    if version and version.method == CAPTIONER:
        figures = against_base(version, examples, progress)
    else:
        figures = _of_search(vector_set, version, examples, progress)

    figures["version"] = version.number if version else 0
    Evaluation.objects.update_or_create(project=job.project, version=version, defaults={"figures": figures})
    return True


def _of_search(
    vector_set: VectorSet, version: Version | None, examples: list[Example], progress: Progress
) -> dict[str, Any]:
    if version and version.data.get("vectors", uid := str(vector_set.uid)) != uid:
        raise Refusal(_("The encoder has changed since this student was trained, so it cannot be tested by itself."))

    examples = unseen_by(version, examples)
    if not can_score(examples):
        raise Refusal(_("The test split has no captions or matches. Import captions, or label more places."))

    seeds = range(version.options["seeds"] if version else 1)
    each = [figures_on(vector_set, examples, version, progress, seed=seed) for seed in seeds]
    return each[version.seed if version else 0] | {"over_seeds": over_seeds(each) if version else None}


def tests_of(project: Project) -> dict[int, dict[str, Any]]:
    """By each model's number, with the latest last."""
    tests = Evaluation.objects.filter(project=project).order_by("created").values_list("figures", flat=True)
    return {figures["version"]: figures for figures in tests}


def last_figures(project: Project) -> dict[str, Any] | None:
    return next(reversed(tests_of(project).values()), None)
