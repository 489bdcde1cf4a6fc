import uuid

from django.db import models

from retrieval.scales import SCALES, Scale
from retrieval.vectors import VectorFile
from workbench.catalog.models import Vector, VectorSet
from workbench.catalog.vector_files import vector_file


class ScaleSet(models.Model):
    """A project's vectors at one scale. They stay when it is switched off."""

    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="scale_sets", db_index=False)
    name = models.CharField(max_length=16)
    is_on = models.BooleanField(default=True)
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    count = models.BigIntegerField(default=0)  # of blocks

    class Meta:
        constraints = [models.UniqueConstraint(fields=["vector_set", "name"], name="scale_once_in_a_project")]

    @property
    def scale(self) -> Scale:
        return SCALES[self.name]

    @property
    def file(self) -> VectorFile:
        """Each row is a block."""
        width = len(self.scale.boxes) * self.vector_set.dimensions
        return vector_file(self.uid, width)


class Block(models.Model):
    """Says which row of a scale's file has a chip's vectors, one for each of the scale's boxes."""

    scale_set = models.ForeignKey(ScaleSet, models.CASCADE, related_name="blocks", db_index=False)
    whole = models.ForeignKey(Vector, models.CASCADE, related_name="blocks", db_index=False)
    row = models.BigIntegerField()
    checksum = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["whole", "scale_set"], name="one_block_for_a_chip"),
            models.UniqueConstraint(fields=["scale_set", "row"], name="one_chip_for_a_block"),
        ]
