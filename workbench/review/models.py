from typing import ClassVar

from django.db import models

from workbench.annotation.models import Query, Tally
from workbench.catalog.models import Item
from workbench.projects.models import Person


class Disputes(models.Manager["Dispute"]):
    def get_queryset(self) -> models.QuerySet[Dispute]:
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
    """What was found in one block of a query's tallies. It is a cache, and names tallies by their ids."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="scans", db_index=False)
    start = models.BigIntegerField()  # the block reaches from this id to the next block's
    revision = models.BigIntegerField(default=-1)  # the query's, when the block was last known to be unchanged
    # Rows of `labeling.doubts.Twins` and `Suspicion`, and pairs of a tally and what a ruling on it would teach.
    twins = models.JSONField(default=list)
    suspicions = models.JSONField(default=list)
    worths = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "start"], name="one_scan_for_a_block")]


class Restoration(models.Model):
    """An expert's word that an item is usable, whatever anyone votes."""

    item = models.OneToOneField(Item, models.PROTECT, related_name="restoration")
    expert = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
