"""Reads vectors that were made elsewhere: an .npz with the arrays `files`, `vectors` and `model`."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from retrieval.encoders import Checkpoint
from retrieval.errors import InputError, cause_of
from retrieval.wording import _

ARRAYS = ("files", "vectors", "model")


def read_given_vectors(path: Path, checkpoint: Checkpoint) -> Mapping[str, np.ndarray]:
    """Each file's vector, by its path. Refuses the vectors of any other model."""
    files, vectors, model = _load(path)

    model_name = str(model.ravel()[0]) if model.size == 1 else ""
    if not checkpoint.goes_by(model_name):
        raise InputError(
            _(
                "%(name)s holds vectors of the model '%(given)s', not of %(model)s.",
                name=path.name,
                given=model_name,
                model=checkpoint.name,
            )
        )
    if vectors.ndim != 2 or vectors.dtype.kind != "f" or files.shape != vectors.shape[:1]:
        raise InputError(
            _("In %(name)s, `vectors` must have one row of floats for each name in `files`.", name=path.name)
        )
    if vectors.shape[1] != checkpoint.dimensions:
        raise InputError(
            _(
                "%(name)s holds vectors of size %(size)s; %(model)s makes %(wanted)s.",
                name=path.name,
                size=vectors.shape[1],
                model=checkpoint.name,
                wanted=checkpoint.dimensions,
            )
        )

    names = [name.replace("\\", "/").removeprefix("./") for name in files.tolist()]
    unusable = ~np.isfinite(vectors).all(axis=1) | ~vectors.any(axis=1)
    if unusable.any():
        raise InputError(
            _(
                "In %(name)s, the vector of %(image)s is zero or not finite.",
                name=path.name,
                image=names[unusable.argmax()],
            )
        )

    by_name: dict[str, np.ndarray] = {}
    for name, vector in zip(names, vectors, strict=True):
        if name in by_name and not np.array_equal(by_name[name], vector):
            raise InputError(_("%(name)s gives %(image)s two different vectors.", name=path.name, image=name))
        by_name[name] = vector
    return by_name


def _load(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            if missing := [name for name in ARRAYS if name not in arrays]:
                raise InputError(
                    _(
                        "%(name)s has no array `%(missing)s`. It needs %(known)s.",
                        name=path.name,
                        missing=missing[0],
                        known=", ".join(ARRAYS),
                    )
                )
            return _as_text(arrays["files"]), arrays["vectors"], _as_text(arrays["model"])
    except OSError as error:
        raise InputError(_("Cannot open %(path)s: %(cause)s.", path=path, cause=cause_of(error))) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        raise InputError(_("%(name)s is not a whole .npz file.", name=path.name)) from error
    except ValueError as error:
        raise InputError(
            _("Cannot read %(name)s. Save names as strings, not as objects: %(cause)s", name=path.name, cause=error)
        ) from error


def _as_text(array: np.ndarray) -> np.ndarray:
    return np.char.decode(array, "utf-8") if array.dtype.kind == "S" else array.astype(str)
