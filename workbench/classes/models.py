from django.db import models

from workbench.annotation.models import ClassSet, Query


class Turn(models.Model):
    """When a class is next given places on a page, as `labeling.turns` counts time."""

    query = models.OneToOneField(Query, models.CASCADE, primary_key=True, related_name="+")
    due = models.FloatField()


class FormerClass(models.Model):
    """A class of a dissolved set. A decision that waited in a browser meanwhile still finds its queries."""

    class_set = models.ForeignKey(ClassSet, models.CASCADE, related_name="former_classes")
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
