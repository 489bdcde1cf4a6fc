"""Scores a model on the test split."""

from retrieval.training.splits import Split
from retrieval.wording import _
from workbench.catalog.vector_sets import vector_set_of
from workbench.errors import Refusal
from workbench.jobs.models import Job
from workbench.jobs.progress import Progress
from workbench.jobs.queueing import queue_job
from workbench.projects.models import Project
from workbench.training.material import material_of, unseen_by
from workbench.training.models import Evaluation
from workbench.training.scoring import can_score, figures_on, over_seeds
from workbench.versions.lookup import version_in_use, version_numbered

EVALUATE = "evaluate"


def start_evaluation(project: Project, number: int | None = None) -> Job:
    """Of the model in use, unless one is named. 0 is the untrained search."""
    if number:
        version_numbered(project, number)
    options = {"number": number}
    return queue_job(
        project=project, kind=EVALUATE, subject=project.id, title=_("A test of the search"), options=options
    )


def evaluating_step(job: Job, progress: Progress) -> bool:
    vector_set, number = vector_set_of(job.project), job.options.get("number")
    version = version_in_use(job.project_id) if number is None else job.project.versions.filter(number=number).first()
    if version and version.data.get("vectors", uid := str(vector_set.uid)) != uid:
        raise Refusal(_("The encoder has changed since this student was trained, so it cannot be tested by itself."))

    examples = unseen_by(version, material_of(vector_set)[Split.TEST])
    if not can_score(examples):
        raise Refusal(_("The test split has no captions or matches. Import captions, or label more places."))

    seeds = range(version.options["seeds"] if version else 1)
    each = [figures_on(vector_set, examples, version, progress, seed=seed) for seed in seeds]
    figures = each[version.seed if version else 0] | {
        "version": version.number if version else 0,
        "over_seeds": over_seeds(each) if version else None,
    }
    Evaluation.objects.update_or_create(project=job.project, defaults={"version": version, "figures": figures})
    return True
