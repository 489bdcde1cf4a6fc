import uuid
from pathlib import Path

from django.conf import settings
from django.db import models
from django.db.models import Q

from workbench.catalog.models import GridSet
from workbench.projects.models import Project


class Version(models.Model):
    """One training, and the model that it made."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions", db_index=False)
    number = models.IntegerField()
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    created = models.DateTimeField(auto_now_add=True)
    method = models.CharField(max_length=32)
    options = models.JSONField()  # the rest of what was asked for

    # What it reads. After the second phase these are its own tuned backbones.
    grid_set = models.ForeignKey(GridSet, models.RESTRICT, null=True, related_name="+")
    text_backbone = models.TextField(default="")  # its name, unless it is the project's encoder
    text_backbone_version = models.CharField(max_length=64, default="")

    data = models.JSONField(default=dict)  # counts for each split, and a digest of what it learned from
    figures = models.JSONField(null=True)  # on validation, once it is finished
    seed = models.IntegerField(default=0)  # the best on validation
    in_use = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="versions_are_numbered"),
            models.UniqueConstraint(fields=["project"], condition=Q(in_use=True), name="one_version_in_use"),
        ]

    @property
    def folder(self) -> Path:
        return settings.HOME / "models" / str(self.uid)
