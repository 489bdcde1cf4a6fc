"""Reads vectors that were made elsewhere: an .npz with the arrays `files`, `vectors` and `model`."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from retrieval.encoders import Checkpoint
from retrieval.errors import InputError

ARRAYS = ("files", "vectors", "model")


def read_given_vectors(path: Path, checkpoint: Checkpoint) -> Mapping[str, np.ndarray]:
    """Each file's vector, by its path. Refuses the vectors of any other model."""
    files, vectors, model = _load(path)

    model_name = str(model.ravel()[0]) if model.size == 1 else ""
    if not checkpoint.goes_by(model_name):
        raise InputError(f"{path.name} holds vectors of the model '{model_name}', not of {checkpoint.name}.")
    if vectors.ndim != 2 or vectors.dtype.kind != "f" or files.shape != vectors.shape[:1]:
        raise InputError(f"In {path.name}, `vectors` must have one row of floats for each name in `files`.")
    if vectors.shape[1] != checkpoint.dimensions:
        raise InputError(
            f"{path.name} holds vectors of size {vectors.shape[1]}; {checkpoint.name} makes {checkpoint.dimensions}."
        )

    names = [name.replace("\\", "/").removeprefix("./") for name in files.tolist()]
    unusable = ~np.isfinite(vectors).all(axis=1) | ~vectors.any(axis=1)
    if unusable.any():
        raise InputError(f"In {path.name}, the vector of {names[unusable.argmax()]} is zero or not finite.")

    by_name: dict[str, np.ndarray] = {}
    for name, vector in zip(names, vectors, strict=True):
        if name in by_name and not np.array_equal(by_name[name], vector):
            raise InputError(f"{path.name} gives {name} two different vectors.")
        by_name[name] = vector
    return by_name


def _load(path: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
            if missing := [name for name in ARRAYS if name not in arrays]:
                raise InputError(f"{path.name} has no array `{missing[0]}`. It needs {', '.join(ARRAYS)}.")
            return _as_text(arrays["files"]), arrays["vectors"], _as_text(arrays["model"])
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, MemoryError) as error:
        raise InputError(f"{path.name} is not a whole .npz file.") from error
    except ValueError as error:
        raise InputError(f"Cannot read {path.name}. Save names as strings, not as objects: {error}") from error


def _as_text(array: np.ndarray) -> np.ndarray:
    return np.char.decode(array, "utf-8") if array.dtype.kind == "S" else array.astype(str)
