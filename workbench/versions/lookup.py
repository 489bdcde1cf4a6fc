"""What search asks of a project's trained model."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from retrieval.change.seeking import Model
from retrieval.change.trained import FUSION_FILE, MAPS_FILE, Trained, load_trained
from retrieval.encoders import Encoder
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import GridSet, VectorSet
from workbench.errors import Refusal
from workbench.pairs.grids import backbone_named
from workbench.versions.models import Version

Reader = Callable[[Encoder, str], np.ndarray]


def version_in_use(project_id: int) -> Version | None:
    return Version.objects.filter(project_id=project_id, in_use=True).select_related("grid_set").first()


def model_of(vector_set: VectorSet, version: Version, read: Reader, *, seed: int | None = None) -> Model:
    """`read` gives an encoder's vector for a text."""
    folder = version.folder / str(version.seed if seed is None else seed)
    if not all((folder / name).exists() for name in (FUSION_FILE, MAPS_FILE)):
        storage.pull_folder(folder)
    if not (version.grid_set and (folder / MAPS_FILE).exists()):
        raise Refusal(_("The files of model %(number)s are gone. Restore them, or use another.", number=version.number))

    encoder = backbone_named(vector_set, version.text_backbone, version.text_backbone_version)
    return Model(_trained(folder, version.grid_set), partial(read, encoder), version.grid_set.count)


@lru_cache(maxsize=4)
def _trained(folder: Path, grid_set: GridSet) -> Trained:
    return load_trained(folder, grid_set.read)
