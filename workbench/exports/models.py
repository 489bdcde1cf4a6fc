import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from workbench.catalog.models import Item
from workbench.jobs.models import Job
from workbench.projects.models import Person, Project


class Export(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="exports")
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    format = models.CharField(max_length=32)
    choices = models.JSONField(default=dict)
    file_name = models.TextField(default="labels.jsonl")
    job = models.OneToOneField(Job, models.PROTECT, null=True, related_name="+")
    # These three are set once the file is whole.
    labels = models.BigIntegerField(null=True)
    summary = models.JSONField(null=True)  # its manifest's counts, with what was left out
    sha256 = models.CharField(max_length=64, default="")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    @property
    def path(self) -> Path:
        return settings.HOME / "exports" / str(self.uid) / self.file_name


class Dealing(models.Model):
    """One `Scheme` of splits, as a project's exports have dealt it so far."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    validation = models.SmallIntegerField()
    test = models.SmallIntegerField()
    seed = models.IntegerField()
    revision = models.BigIntegerField(default=0)  # rises whenever splits are stored

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "validation", "test", "seed"], name="dealing_once")]


class Placement(models.Model):
    dealing = models.ForeignKey(Dealing, models.CASCADE, related_name="placements", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    fingerprint = models.BinaryField()
    split = models.SmallIntegerField(null=True)  # a `Split`, unless it is yet to be dealt or would bridge two

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dealing", "item"], name="item_placed_once")]
