from django.db import models

from workbench.projects.models import Project


class Listed(models.Model):
    """A row of the table that says which files make pairs. Its names are as they were typed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="listed_pairs")
    line = models.IntegerField()
    before = models.TextField()
    after = models.TextField()
    name = models.TextField(default="")
