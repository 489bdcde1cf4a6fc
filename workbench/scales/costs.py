"""How far each scale has got, and what the rest of it will cost."""

from dataclasses import dataclass
from math import ceil

from retrieval.scales import SCALES
from retrieval.vectors import STORED
from workbench.catalog.models import VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.jobs.durations import about
from workbench.projects.models import Project
from workbench.scales.blocks import lacking, wanted
from workbench.scales.models import ScaleSet

BYTES_OF_A_ROW = 100  # in the database, with its indexes


@dataclass(frozen=True)
class Cost:
    scale_set: ScaleSet
    chips: int  # that the scale applies to
    chips_left: int

    @property
    def chips_done(self) -> int:
        return self.chips - self.chips_left

    @property
    def vectors(self) -> int:
        return self.chips_left * len(self.scale_set.scale.boxes)

    @property
    def disk_bytes(self) -> int:
        return self.vectors * self.scale_set.vector_set.dimensions * STORED.itemsize + self.chips_left * BYTES_OF_A_ROW

    @property
    def seconds(self) -> int:
        """The first call in a process times the encoder, which takes some seconds."""
        return ceil(self.vectors / encoder_of(self.scale_set.vector_set).images_per_second) if self.vectors else 0

    @property
    def time(self) -> str:
        return about(self.seconds)


def costs_of(project: Project) -> list[Cost]:
    """One for each scale, or none before the project's first ingest."""
    vector_set = VectorSet.objects.select_related("project").filter(project=project).first()
    if vector_set is None:
        return []

    stored = {scale_set.name: scale_set for scale_set in vector_set.scale_sets.all()}
    scale_sets = [stored.get(name) or ScaleSet(vector_set=vector_set, name=name, is_on=False) for name in SCALES]
    return [Cost(scale_set, wanted(scale_set).count(), lacking(scale_set).count()) for scale_set in scale_sets]
