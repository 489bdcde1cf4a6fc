from pathlib import Path

import numpy as np
import pytest

from retrieval.encoders import Checkpoint
from retrieval.errors import InputError
from retrieval.given_vectors import read_given_vectors
from retrieval.vectors import VectorFile

MODEL = Checkpoint("maker/model", Path(), "v", 4, "siglip", True, True)
GOOD = {"files": ["a.jpg", "b/c.jpg"], "vectors": np.eye(2, 4), "model": "maker/model"}


def read(tmp_path, checkpoint=MODEL, **changes):
    np.savez(tmp_path / "v.npz", **{name: array for name, array in (GOOD | changes).items() if array is not None})
    return read_given_vectors(tmp_path / "v.npz", checkpoint)


def test_a_write_that_was_cut_short_is_written_over(tmp_path):
    file = VectorFile(tmp_path / "向量" / "v.f16", 4)
    file.write(0, np.eye(4)[:2])
    with file.path.open("ab") as torn:
        torn.write(b"\1\2\3")

    file.write(2, np.eye(4)[2:])
    assert np.array_equal(file.rows(4), np.eye(4))


def test_a_file_that_lost_rows_is_never_padded(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        VectorFile(tmp_path / "v.f16", 4).write(3, np.eye(4))


@pytest.mark.parametrize(
    "changes",
    [{}, {"files": [".\\a.jpg", "b\\c.jpg"]}, {"files": [b"a.jpg", b"b/c.jpg"]}, {"model": ["Maker/Model"]}],
)
def test_given_vectors_as_people_save_them(tmp_path, changes):
    assert read(tmp_path, **changes)["b/c.jpg"].tolist() == [0, 1, 0, 0]


def test_a_model_folder_takes_the_vectors_of_its_hub_name(tmp_path):
    assert len(read(tmp_path, Checkpoint("/models/model", Path(), "v", 4, "siglip", True, True))) == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model": "other/model"}, "other/model"),
        ({"model": None}, "no array `model`"),
        ({"vectors": np.eye(2, 5)}, "size 5"),
        ({"vectors": np.eye(3, 4)}, "one row"),
        ({"vectors": np.array([[1, 0, 0, 0], [np.nan] * 4])}, "b/c.jpg"),
        ({"vectors": np.zeros((2, 4))}, "zero"),
        ({"files": ["a.jpg", "a.jpg"]}, "two different"),
        ({"files": np.array(["a.jpg", "b.jpg"], dtype=object)}, "as strings"),
    ],
)
def test_given_vectors_that_do_not_fit_are_refused(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, **changes)
