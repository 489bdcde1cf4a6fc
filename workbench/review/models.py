from typing import ClassVar

from django.db import models

from workbench.annotation.models import Query, Tally
from workbench.catalog.models import Item
from workbench.projects.models import Person


class Disputes(models.Manager["Dispute"]):
    def get_queryset(self) -> models.QuerySet["Dispute"]:
        return super().get_queryset().filter(disputed=True)


class Dispute(Tally):
    """A tally whose votes did not settle it."""

    objects: ClassVar[Disputes] = Disputes()

    class Meta:
        proxy = True


class Ruling(models.Model):
    """An expert's answer. Only ever added: the latest stands."""

    tally = models.ForeignKey(Tally, models.PROTECT, related_name="rulings")
    expert = models.ForeignKey(Person, models.PROTECT, related_name="+")
    match = models.BooleanField(null=True)  # None withdraws the one before
    note = models.TextField(default="")
    # The ruling in another query of the class set that brought this one with it.
    follows = models.ForeignKey("self", models.PROTECT, null=True, related_name="followers")
    readers = models.ManyToManyField(Person, related_name="+")  # who voted otherwise, and has been shown it
    created = models.DateTimeField(auto_now_add=True)


class GuidelineExample(models.Model):
    """A ruled item that annotators see beside the guideline."""

    tally = models.OneToOneField(Tally, models.PROTECT, related_name="guideline_example")
    note = models.TextField(default="")


class Flag(models.Model):
    """An annotator's request that an expert look at an item. It is open until a ruling answers it."""

    tally = models.ForeignKey(Tally, models.PROTECT, related_name="flags")
    person = models.ForeignKey(Person, models.PROTECT, related_name="+")
    comment = models.TextField()
    answer = models.ForeignKey(Ruling, models.PROTECT, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)


class Scan(models.Model):
    """How far a query's labels have been searched for doubts, and the order of its disputes. It is a cache."""

    query = models.OneToOneField(Query, models.CASCADE, related_name="scan")
    # The last tally that was compared with the others, in order of revision and id.
    last_revision = models.BigIntegerField(default=0)
    last_tally = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)  # of the query, when nothing was left to do
    again_at = models.DateTimeField(null=True)  # when a doubt that waits for a teammate is looked at again
    worths = models.JSONField(default=list)  # pairs of a tally's id, and what a ruling on it would teach
    made = models.DateTimeField(auto_now=True)


class Twins(models.Model):
    """Two near-identical images that had opposite labels in one query at its last scan."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="twins")
    match = models.ForeignKey(Tally, models.CASCADE, related_name="+", db_index=False)
    rejected = models.ForeignKey(Tally, models.CASCADE, related_name="+")
    likeness = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["match", "rejected"], name="twins_once")]


class Restoration(models.Model):
    """An expert's word that an item is usable, whatever anyone votes."""

    item = models.OneToOneField(Item, models.PROTECT, related_name="restoration")
    expert = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
