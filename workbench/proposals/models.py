from django.db import models

from workbench.annotation.models import Query
from workbench.projects.models import Project
from workbench.reports.models import Mention


class Proposal(models.Model):
    """What people decided about a thing. Its sentences are whichever speak of that thing now."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="proposals", db_index=False)
    thing = models.TextField()
    text = models.TextField(default="")  # a person's, in place of the thing's name
    dismissed = models.BooleanField(default=False)
    query = models.ForeignKey(Query, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "thing"], name="thing_proposed_once")]


class Link(models.Model):
    """A sentence that went into a query."""

    mention = models.OneToOneField(Mention, models.CASCADE, related_name="link")
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    conditions = models.JSONField()  # as the query was given them
