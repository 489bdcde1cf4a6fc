from django.db import models
from django.db.models import Q

from workbench.annotation.models import Query
from workbench.catalog.models import Item
from workbench.projects.models import Person


class State(models.TextChoices):
    DRAWING = "drawing"
    RUNNING = "running"
    DONE = "done"
    CANCELLED = "cancelled"


UNDER_WAY = (State.DRAWING, State.RUNNING)


class Audit(models.Model):
    query = models.ForeignKey(Query, models.CASCADE, related_name="audits")
    author = models.ForeignKey(Person, models.PROTECT, related_name="+")
    size = models.IntegerField()  # as it was asked for
    state = models.CharField(max_length=16, choices=State, default=State.DRAWING)
    created = models.DateTimeField(auto_now_add=True)

    # As of the draw: each stratum's `Group` and size, the query's revision, and the project's highest item id.
    strata = models.JSONField(default=list)
    revision = models.BigIntegerField(default=0)
    last_item = models.BigIntegerField(default=0)
    is_alone = models.BooleanField(default=False)  # nobody else could check a label or confirm an answer

    # A cache: its `Reading`, and the revisions that it follows from.
    reading = models.JSONField(null=True)
    stamp = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["query"], condition=Q(state__in=UNDER_WAY), name="one_audit_under_way")
        ]


class Frame(models.Model):
    """All that an audit drew from, as `frames.py` packs it."""

    audit = models.OneToOneField(Audit, models.CASCADE, primary_key=True, related_name="+")
    packed = models.BinaryField()


class Draw(models.Model):
    """One item of an audit's sample. Their ids run in the order of the draw."""

    audit = models.ForeignKey(Audit, models.CASCADE, related_name="draws")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    stratum = models.IntegerField()
    voters = models.JSONField()  # the ids of those who had voted on it, and so cannot check it
    counts = models.BooleanField(default=True)  # unless the audit was finished before its turn
    # Its tally's, to be put back at the end.
    wanted = models.IntegerField()
    wanted_for = models.CharField(max_length=16)


class Forecast(models.Model):
    """The learner's rough figure for a query. A cache."""

    query = models.OneToOneField(Query, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.TextField()
    known = models.IntegerField()  # matches, by people or the model
    left = models.JSONField(null=True)  # an `Estimate`, once a match is known
