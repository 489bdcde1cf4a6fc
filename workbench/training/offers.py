"""Says when a project has enough new labels for a training to be worth its time."""

from django.db.models import Max

from retrieval.captioning.lessons import CAPTIONER
from retrieval.learning.lessons import STUDENT
from workbench.annotation.models import Label
from workbench.captions.models import Caption
from workbench.projects.models import Project

FEWEST_NEW, GROWTH = 200, 0.25


def count_known(project: Project) -> int:
    return Label.objects.filter(query__project=project).count() + Caption.objects.filter(project=project).count()


def worth_learning(project: Project, *, counts_unfinished: bool = False) -> int:
    """How many labels and captions have come since the last training began, or 0 if they are too few."""
    versions = project.versions.exclude(method__in=[STUDENT, CAPTIONER])
    versions = versions if counts_unfinished else versions.filter(figures__isnull=False)
    known = versions.aggregate(known=Max("known", default=0))["known"]
    new = count_known(project) - known
    return new if new >= max(FEWEST_NEW, GROWTH * known) else 0
