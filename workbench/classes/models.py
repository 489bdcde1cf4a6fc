from django.db import models

from workbench.annotation.models import ClassSet, Query


class Turn(models.Model):
    """Counts the draws from a set's classes, so that the next page starts with the class after the last."""

    class_set = models.OneToOneField(ClassSet, models.CASCADE, primary_key=True, related_name="+")
    draws = models.BigIntegerField(default=0)


class FormerClass(models.Model):
    """A class of a dissolved set. A decision that waited in a browser meanwhile still finds its queries."""

    class_set = models.ForeignKey(ClassSet, models.CASCADE, related_name="former_classes")
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
