from urllib.parse import urlsplit

from django.db import models
from django.db.models.functions import Lower

from retrieval.captioning.asking import Brief
from retrieval.captioning.costs import Prices
from workbench.catalog.models import Item
from workbench.projects.models import Project
from workbench.wording import MessageField


class Endpoint(models.Model):
    """An OpenAI-compatible server to which the site's owner lets imagery go. It is replaced, and never changed."""

    name = models.CharField(max_length=64)
    address = models.TextField()
    model = models.TextField()
    # For a million tokens.
    input_price = models.FloatField()
    cached_price = models.FloatField()
    output_price = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="endpoint_names_differ")]

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc

    @property
    def prices(self) -> Prices:
        return Prices(self.input_price, self.cached_price, self.output_price)


class Key(models.Model):
    """In a table of its own, which backups leave out."""

    endpoint = models.OneToOneField(Endpoint, models.CASCADE, primary_key=True, related_name="+")
    secret = models.TextField()


class Instructions(models.Model):
    """A project's own, in place of the usual ones."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    text = models.TextField()


class Run(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    created = models.DateTimeField(auto_now_add=True)
    model = models.TextField()  # as its captions are marked
    source = models.TextField(default="")  # of a local model
    endpoint = models.ForeignKey(Endpoint, models.SET_NULL, null=True, related_name="+")
    host = models.TextField(default="")  # where the images go
    instructions = models.TextField()
    side = models.IntegerField()
    sample = models.IntegerField(null=True)  # how many items should have the model's captions, unless all

    is_replaced = models.BooleanField(default=False)  # so it must not be tried again
    is_discarded = models.BooleanField(default=False)  # so an answer that comes late is dropped

    total = models.BigIntegerField()
    done = models.BigIntegerField(default=0)
    missed = models.BigIntegerField(default=0)
    reached = models.BigIntegerField(default=0)  # the id of the item last dealt to a lane

    cap = models.FloatField(null=True)
    cost = models.FloatField(default=0)  # with the most that unanswered requests can come to
    replies = models.BigIntegerField(default=0)  # that have counted their tokens
    input_tokens = models.BigIntegerField(default=0)
    cached_tokens = models.BigIntegerField(default=0)
    output_tokens = models.BigIntegerField(default=0)

    @property
    def brief(self) -> Brief:
        return Brief(self.instructions, self.project.of_pairs, self.side)

    @property
    def cached_share(self) -> float:
        return 100 * self.cached_tokens / max(1, self.input_tokens)


class Lane(models.Model):
    """One worker's part in a run. Each is the subject of a job."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="lanes")
    items = models.JSONField(default=list)  # the ids that were last dealt to it


class Miss(models.Model):
    """An item that a run got no record for. The next run tries it again."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="misses", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    problem = MessageField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="item_missed_once")]
