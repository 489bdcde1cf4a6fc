import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from labeling.formats import FORMATS
from workbench.jobs.models import Job
from workbench.projects.models import Person, Project


class Export(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    format = models.CharField(max_length=32)
    model_labels = models.BooleanField(default=False)
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    # Both are set once the file is whole.
    labels = models.BigIntegerField(null=True)
    sha256 = models.CharField(max_length=64, default="")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    @property
    def path(self) -> Path:
        return settings.HOME / "exports" / str(self.uid) / FORMATS[self.format].file_name
