from typing import ClassVar

from django.db import models

from workbench.annotation.models import Tally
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
    match = models.BooleanField()
    created = models.DateTimeField(auto_now_add=True)


class Restoration(models.Model):
    """An expert's word that an item is usable, whatever anyone votes."""

    item = models.OneToOneField(Item, models.PROTECT, related_name="restoration")
    expert = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
