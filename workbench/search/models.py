from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from django.conf import settings
from django.db import models, transaction

from retrieval.context.weights import USUAL_METADATA, Weights
from retrieval.wording import _
from workbench.catalog.models import Item, VectorSet
from workbench.errors import Refusal
from workbench.projects.models import Project


class Probe(models.Model):
    """A stored vector in the project's space."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    values = models.BinaryField()

    made_for: UUID | None = None  # the vector set, as it was then

    class Meta:
        abstract = True

    @transaction.atomic
    def save(self, **options: Any) -> None:
        vector_sets = VectorSet.objects.select_for_update(no_key=True)
        if self.made_for and not vector_sets.filter(uid=self.made_for).first():
            raise Refusal(_("The project’s encoder has just changed. Send this again."), status=409)
        super().save(**options)

    @property
    def vector(self) -> np.ndarray:
        return np.frombuffer(self.values, "<f4")


def packed(vector: np.ndarray) -> bytes:
    return vector.astype("<f4").tobytes()


class Example(Probe):
    """An uploaded image to search by. It is not part of the archive."""

    thumbnail = models.BinaryField()


class Key(Probe):
    """What a query seeks. Its matches are found by anything close to it."""

    # The vector of the same words moves with the thesaurus, the tables and the archive. These tell that it is the same.
    text = models.TextField(default="")
    examples = models.JSONField(default=list)  # as `Sought.example_ids` gives them


class KeyedItem(models.Model):
    """A label, as search needs it. The annotation app keeps these in step."""

    key = models.ForeignKey(Key, models.CASCADE, related_name="keyed_items", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="keyed")
    match = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "item"], name="item_once_under_a_key")]


class Weighting(models.Model):
    """How much metadata counts in a project's searches, and each of its sources."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    metadata = models.FloatField(default=USUAL_METADATA)
    sources = models.JSONField(default=dict)  # one that is left out counts 1
    learned_from = models.IntegerField(default=0)  # labels, or 0 if a person set them

    @classmethod
    def of(cls, project_id: int) -> Weighting:
        return cls.objects.filter(project_id=project_id).first() or cls(project_id=project_id)

    @property
    def weights(self) -> Weights:
        return Weights(self.metadata, {**Weights().sources, **self.sources})


class StoredIndex(models.Model):
    """The inverted file of a large vector set, or of what a trained model makes of it. A cache."""

    vector_set = models.ForeignKey(VectorSet, models.CASCADE, related_name="+")
    made_for = models.UUIDField(unique=True)  # the uid of the vector set, which a new encoder changes, or of a version
    uid = models.UUIDField(default=uuid4)
    sha256 = models.CharField(max_length=64)
    rows = models.BigIntegerField()  # those after them are added by each process as it meets them
    trained_on = models.BigIntegerField()  # how many rows there were

    @property
    def path(self) -> Path:
        return settings.HOME / "indexes" / f"{self.uid}.faiss"
