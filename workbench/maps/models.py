from django.db import models

from workbench.catalog.models import Sensor
from workbench.projects.models import Project


class BaseMap(models.Model):
    """Tiles from elsewhere, which browsers show under the project's own. The server never fetches them."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    url = models.TextField()
    attribution = models.TextField()


class FalseColour(models.Model):
    """Measured once for a sensor and then kept, so that its chips can be compared from date to date."""

    sensor = models.ForeignKey(Sensor, models.CASCADE, related_name="+", db_index=False)
    bands = models.TextField()
    rendering = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["sensor", "bands"], name="one_false_colour_for_a_sensor")]
