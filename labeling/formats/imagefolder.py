"""Hugging Face's image folder: SPLIT/metadata.jsonl beside the images.

`datasets` works out each split's types from its values and refuses splits that differ, so no value here is null.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, tee
from typing import Any

import orjson

from labeling.formats.columns import NO_CLASS, Column, columns_of, with_cells
from labeling.formats.folders import Folder
from labeling.formats.jsonl import write_lines
from labeling.formats.samples import Snapshot
from labeling.formats.splitting import by_split

LABEL = "label"  # what training scripts look for


def write(snapshot: Snapshot, folder: Folder) -> None:
    columns = columns_of(snapshot.queries, taken=["name"])
    if len(columns) == 1:
        columns = [Column(LABEL, columns[0].queries)]
        folder.write("README.md", _features(snapshot, columns[0]))

    for split, part in by_split(snapshot):
        rows = _rows(part, columns, folder, split)
        if first := next(rows, None):
            with folder.open(f"{split}/metadata.jsonl") as out:
                write_lines(chain([first], rows), out)


def _rows(snapshot: Snapshot, columns: Sequence[Column], folder: Folder, split: str) -> Iterator[dict[str, Any]]:
    keys = ["before_file_name", "after_file_name"] if snapshot.of_pairs else ["file_name"]
    ahead, labelled = tee(with_cells(snapshot.samples(), columns))
    pictured = snapshot.pictures.of(sample for sample, _ in ahead)
    for (sample, pictures), (_, cells) in zip(pictured, labelled, strict=True):
        names = snapshot.sides(sample)
        for name, picture in zip(names, pictures, strict=True):
            folder.write(f"{split}/{name}", picture.data)

        labels = {column.name: cell.value or "" for column, cell in zip(columns, cells, strict=True)}
        yield {**dict(zip(keys, names, strict=True)), **labels, "name": sample.name}


def _features(snapshot: Snapshot, column: Column) -> bytes:
    """With this, `load_dataset(FOLDER)` numbers the classes alike in all splits. JSON is YAML too."""
    has_none = any(cells[0].value == NO_CLASS for _, cells in with_cells(snapshot.samples(), [column]))
    features = [
        *({"name": name, "dtype": "image"} for name in (["before", "after"] if snapshot.of_pairs else ["image"])),
        {"name": LABEL, "dtype": {"class_label": {"names": [*column.values, *[NO_CLASS] * has_none]}}},
        {"name": "name", "dtype": "string"},
    ]
    return b"---\nconfigs: %s\n---\nDATACARD.md describes this set.\n" % orjson.dumps(
        [{"config_name": "default", "features": features}]
    )
