import uuid
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import models
from django.db.models import Q

from retrieval.vectors import VectorFile
from workbench import storage
from workbench.catalog.models import GridSet
from workbench.catalog.remote_encoders import IN_THE_HOME
from workbench.catalog.vector_files import vector_file
from workbench.projects.models import Project

LEARNED = "learned.npy"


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
    curve = models.JSONField(default=list)  # points of the percentage that is done, and the loss
    known = models.BigIntegerField(default=0)  # how many labels and captions the project had when it began
    # For single images: how many rows its own vector file has. Each is of the chip in that row of the project's.
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="versions_are_numbered"),
            models.UniqueConstraint(fields=["project"], condition=Q(in_use=True), name="one_version_in_use"),
        ]

    @property
    def folder(self) -> Path:
        return settings.HOME / "models" / str(self.uid)

    @property
    def learned(self) -> np.ndarray:
        """The rows of the index that it learned from."""
        return np.load(storage.pull(self.folder / LEARNED))

    @property
    def encoder_name(self) -> str:
        """Of its experts, or of the student that it is."""
        return f"{IN_THE_HOME}models/{self.uid}/encoder"

    @property
    def dimensions(self) -> int:
        return self.project.vector_set.dimensions

    @property
    def file(self) -> VectorFile:
        return vector_file(self.uid, self.dimensions)
