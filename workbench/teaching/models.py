from django.db import models

from workbench.annotation.models import Query
from workbench.catalog.models import Item


class ModelLabel(models.Model):
    """What a query's learner made of an item. A cache, to be read through `standing.py`, which lets people prevail."""

    query = models.ForeignKey(Query, models.CASCADE, related_name="+", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    says_yes = models.BooleanField()
    sureness = models.FloatField()
    round = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["query", "item"], name="one_model_label_for_an_item")]


class Round(models.Model):
    """The latest time that the model went through a query's archive, which it does a part at a time."""

    query = models.OneToOneField(Query, models.CASCADE, primary_key=True, related_name="+")
    number = models.BigIntegerField(default=0)
    stamp = models.TextField(default="")  # of all that its labels follow from, as it began
    parts = models.IntegerField(default=0)
    done = models.IntegerField(default=0)
    # In the parts that are done: the items that it takes for matches, and those that the latest answers turned.
    matches = models.BigIntegerField(default=0)
    changed = models.BigIntegerField(default=0)

    @property
    def is_over(self) -> bool:
        return self.done == self.parts
