from django.db import models

from workbench.catalog.models import Item
from workbench.projects.models import Project
from workbench.versions.models import Version


class Stated(models.Model):
    """What an imported file says of an item, besides its captions."""

    item = models.OneToOneField(Item, models.CASCADE, primary_key=True, related_name="stated")
    split = models.SmallIntegerField(null=True)  # a `Split`
    is_changed = models.BooleanField(null=True)


class Phrase(models.Model):
    """A text's vector. A cache."""

    backbone_version = models.CharField(max_length=64)
    digest = models.CharField(max_length=64)
    values = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["backbone_version", "digest"], name="phrase_once")]


class Evaluation(models.Model):
    """A model's latest figures on the test split. With no version, the untrained search's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    version = models.ForeignKey(Version, models.CASCADE, null=True, related_name="+")
    figures = models.JSONField()
    created = models.DateTimeField(auto_now=True)


class Habit(models.Model):
    """A project that has one trains by itself whenever there are enough new labels."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
