"""Lists of images with their texts: open_clip's table, COCO captions, and the JSON of RSICD and LEVIR-CC."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from labeling.formats.folders import Folder
from labeling.formats.jsonl import as_ascii, write_array
from labeling.formats.samples import Imagery, Sample, Snapshot
from labeling.formats.splitting import TRAIN, VALIDATION, by_split

TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")  # a Chinese character, or a word


def write_open_clip(snapshot: Snapshot, folder: Folder) -> None:
    """Tab-separated, whatever its name says."""
    for split, part in by_split(snapshot):
        with folder.open(f"{split}.csv") as out, io.TextIOWrapper(out, "utf-8", newline="") as text:
            table = csv.writer(text, delimiter="\t", lineterminator="\n")
            table.writerow(["filepath", "title"])
            for sample, path, _ in _as_one_image(part, folder, "images/"):
                # A spreadsheet takes nothing that starts with a space for a formula, and a tokenizer drops the space.
                table.writerows([path, _harmless(" ".join(title.split()))] for title in sample.texts)


def write_coco(snapshot: Snapshot, folder: Folder) -> None:
    head = {"info": {"description": snapshot.name}, "licenses": [{"id": 1, "name": snapshot.licence, "url": ""}]}
    numbers = count(1)
    for split, part in by_split(snapshot):
        images = (
            {"id": sample.item, "file_name": path.removeprefix(f"{split}/"), "width": width, "height": height}
            | {"license": 1, "name": sample.name, "negatives": sample.negatives}
            for sample, path, (width, height) in _as_one_image(part, folder, f"{split}/")
        )
        captions = (
            {"id": next(numbers), "image_id": sample.item, "caption": text}
            for sample in part.samples()
            for text in sample.texts
        )
        with folder.open(f"annotations/captions_{split}.json") as out:
            out.write(as_ascii(head)[:-1] + b',"images":')
            write_array(images, out, is_ascii=True)
            out.write(b',"annotations":')
            write_array(captions, out, is_ascii=True)
            out.write(b"}\n")


def write_caption_json(snapshot: Snapshot, folder: Folder) -> None:
    with folder.open("captions.json") as out:
        out.write(b'{"images":')
        write_array(_described(snapshot, folder), out, is_ascii=True)
        out.write(b"}\n")


def _described(snapshot: Snapshot, folder: Folder) -> Iterator[dict[str, Any]]:
    numbers, files = count(), _pair_files(snapshot, folder) if snapshot.of_pairs else _single_files(snapshot, folder)
    for imgid, (sample, file) in enumerate(files):
        sentences = [
            {"raw": text, "tokens": TOKEN.findall(text.lower()), "imgid": imgid, "sentid": next(numbers)}
            for text in sample.texts
        ]
        said = {"sentids": [one["sentid"] for one in sentences], "sentences": sentences, "negatives": sample.negatives}
        yield {**file, "imgid": imgid, "split": _short_split(sample), **said, "name": sample.name}


def _single_files(snapshot: Snapshot, folder: Folder) -> Iterator[tuple[Sample, dict[str, Any]]]:
    for sample, path, _ in _as_one_image(snapshot, folder, "images/"):
        yield sample, {"filename": path.removeprefix("images/")}


def _pair_files(snapshot: Snapshot, folder: Folder) -> Iterator[tuple[Sample, dict[str, Any]]]:
    for sample, pictures in snapshot.pictures.of(snapshot.samples()):
        split, name = _short_split(sample), f"{sample.key}.{snapshot.imagery.suffix}"
        for side, picture in zip("AB", pictures, strict=True):
            folder.write(f"images/{split}/{side}/{name}", picture.data)

        flag = None if sample.is_changed is None else int(sample.is_changed)
        yield sample, {"filepath": split, "filename": name, "changeflag": flag}


def _as_one_image(snapshot: Snapshot, folder: Folder, prefix: str) -> Iterator[tuple[Sample, str, tuple[int, int]]]:
    """With its file's path and size. A pair is its two side by side."""
    if snapshot.imagery == Imagery.REFERENCE:
        for sample in snapshot.samples():
            yield sample, snapshot.pictures.path_of(sample), (sample.origin.window[2], sample.origin.window[3])
        return

    for sample, (picture,) in snapshot.pictures.of(snapshot.samples(), joined=True):
        path = f"{prefix}{sample.key}.{snapshot.imagery.suffix}"
        folder.write(path, picture.data)
        yield sample, path, (picture.width, picture.height)


def _short_split(sample: Sample) -> str:
    return "val" if sample.split == VALIDATION else sample.split or TRAIN


def _harmless(title: str) -> str:
    return f" {title}" if title.startswith(("=", "+", "-", "@")) else title
