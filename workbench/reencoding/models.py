import uuid

from django.db import models

from retrieval.vectors import VectorFile
from workbench.catalog.models import Vector, VectorSet
from workbench.catalog.vector_files import vector_file


class Reencoding(models.Model):
    """The vectors that will take the place of a project's, as far as they have been made."""

    vector_set = models.OneToOneField(VectorSet, models.CASCADE, related_name="+")
    encoder = models.TextField()
    model_version = models.CharField(max_length=64)
    dimensions = models.IntegerField()
    grid_side = models.IntegerField(null=True)  # in a project of pairs
    uid = models.UUIDField(default=uuid.uuid4, unique=True)
    grid_uid = models.UUIDField(default=uuid.uuid4, unique=True)
    reached = models.BigIntegerField(default=0)  # the first of the old rows that is yet to be done
    count = models.BigIntegerField(default=0)  # of the new rows. A chip that no item shows any more gets none

    @property
    def file(self) -> VectorFile:
        return vector_file(self.uid, self.dimensions)

    @property
    def grid_file(self) -> VectorFile:
        return vector_file(self.grid_uid, (self.grid_side or 1) ** 2 * self.dimensions)


class NextVector(models.Model):
    reencoding = models.ForeignKey(Reencoding, models.CASCADE, related_name="vectors")
    vector = models.OneToOneField(Vector, models.CASCADE, primary_key=True, related_name="next")
    row = models.BigIntegerField()
    checksum = models.BigIntegerField()
