import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from workbench.jobs.models import Job
from workbench.projects.models import Person, Project


class Import(models.Model):
    """An upload, and its latest run. Its files are kept until one that is not dry has finished."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    files = models.JSONField(default=list)  # their names. With none, it reads the folders of the project's images
    options = models.JSONField(default=dict)  # as `OptionsInput` gives them
    report = models.JSONField(null=True)  # packed
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    @property
    def folder(self) -> Path:
        return settings.HOME / "imports" / str(self.uid)

    @property
    def is_finished(self) -> bool:
        return self.report is not None and not self.options["dry_run"]
