"""What search asks of a project's trained model."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import cast

import numpy as np

from retrieval.captioning.lessons import ADAPTER, CAPTIONER
from retrieval.captioning.sources import ADAPTER_WEIGHTS
from retrieval.change.seeking import Model
from retrieval.change.trained import FUSION_FILE, MAPS_FILE, Trained, load_trained
from retrieval.encoders import Encoder
from retrieval.learning.heads import HEADS_FILE, Heads
from retrieval.learning.lessons import HEADS, STUDENT
from retrieval.wording import _
from workbench import storage
from workbench.catalog.models import GridSet, VectorSet
from workbench.catalog.vector_sets import encoder_of
from workbench.errors import Refusal
from workbench.pairs.grids import backbone_named
from workbench.projects.models import Project
from workbench.versions.models import Version

Reader = Callable[[Encoder, str], np.ndarray]


def version_in_use(project_id: int) -> Version | None:
    return (
        Version.objects.filter(project_id=project_id, in_use=True)
        .select_related("grid_set", "project__vector_set")
        .first()
    )


def version_numbered(project: Project, number: int) -> Version:
    version = project.versions.filter(number=number, figures__isnull=False).first()
    if version is None:
        raise Refusal(_("This project has no model %(number)s.", number=number), status=404)
    return version


def model_of(vector_set: VectorSet, version: Version, read: Reader, *, seed: int | None = None) -> Model:
    """`read` gives an encoder's vector for a text."""
    grid_set, encoder = cast(GridSet, version.grid_set), encoder_in(vector_set, version)
    return Model(_trained(_folder(version, seed), grid_set), partial(read, encoder), grid_set.count)


def heads_of(version: Version, *, seed: int | None = None) -> Heads:
    """For a project of single images."""
    return _heads(_folder(version, seed))


def encoder_in(vector_set: VectorSet, version: Version | None) -> Encoder:
    """What reads its texts. For single images, it sees them too."""
    if version is None:
        return encoder_of(vector_set)
    return backbone_named(vector_set, version.text_backbone, version.text_backbone_version)


def files_of(version: Version, seed: int | None = None) -> list[Path]:
    """Those that it cannot work without."""
    folder = version.folder / str(version.seed if seed is None else seed)
    if version.method == CAPTIONER:
        return [version.folder / ADAPTER / ADAPTER_WEIGHTS]
    if version.grid_set_id:
        return [folder / FUSION_FILE, folder / MAPS_FILE]

    own_encoder = [version.folder / "encoder/model.safetensors"] * (version.method != HEADS)
    return [folder / HEADS_FILE] * (version.method != STUDENT) + own_encoder


def _folder(version: Version, seed: int | None) -> Path:
    files = files_of(version, seed)
    if not all(map(Path.exists, files)):
        storage.pull_folder(files[0].parent)
    if not files[0].exists():
        raise Refusal(_("The files of model %(number)s are gone. Restore them, or use another.", number=version.number))
    return files[0].parent


_heads = lru_cache(maxsize=4)(Heads)


@lru_cache(maxsize=4)
def _trained(folder: Path, grid_set: GridSet) -> Trained:
    return load_trained(folder, grid_set.read)
