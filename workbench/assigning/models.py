from django.db import models

from workbench.search.models import Key


class Retirement(models.Model):
    """Marks the key of a query that was replaced. Its labels are kept in step, and move no search."""

    key = models.OneToOneField(Key, models.CASCADE, related_name="retirement")
