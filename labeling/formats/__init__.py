"""Writers that turn one stream of samples into the files that other tools read. docs/exports.md describes each."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from labeling.formats import arrow, captions, geojson, imagefolder, shards, spreadsheets
from labeling.formats.columns import IMAGES
from labeling.formats.folders import Folder
from labeling.formats.samples import Imagery, Snapshot

SHOWN, CHIPS, REFERENCE = Imagery


class Kind(Enum):
    RECORD = auto()  # of all that is known
    TABLE = auto()
    CLASSES = auto()  # to train on
    TEXTS = auto()  # to train on


@dataclass(frozen=True)
class Format:
    write: Callable[[Snapshot, Folder], None] | None  # what it has besides labels.jsonl
    kind: Kind
    imagery: tuple[Imagery, ...]  # the usual first
    loading: str  # in Python, from inside the folder
    takes_rejected: bool = True
    needs_pairs: bool = False

    @property
    def is_for_training(self) -> bool:
        return self.kind in (Kind.CLASSES, Kind.TEXTS)


ANY = (REFERENCE, SHOWN, CHIPS)
FORMATS = {
    "jsonl": Format(None, Kind.RECORD, ANY, 'pandas.read_json("labels.jsonl", lines=True)'),
    "csv": Format(spreadsheets.write, Kind.TABLE, ANY, 'pandas.read_csv("labels.csv")'),
    "parquet": Format(arrow.write_parquet, Kind.TABLE, ANY, 'pandas.read_parquet("labels.parquet")'),
    "geojson": Format(geojson.write, Kind.TABLE, ANY, 'geopandas.read_file("labels.geojson")'),
    "geopackage": Format(arrow.write_geopackage, Kind.TABLE, ANY, 'geopandas.read_file("labels.gpkg")'),
    "imagefolder": Format(imagefolder.write, Kind.CLASSES, (SHOWN,), 'datasets.load_dataset(".")'),
    "webdataset": Format(
        shards.write_webdataset, Kind.TEXTS, (SHOWN, CHIPS), 'webdataset.WebDataset(sorted(glob.glob("train/*.tar")))'
    ),
    "open_clip": Format(
        captions.write_open_clip,
        Kind.TEXTS,
        (SHOWN, REFERENCE),
        'pandas.read_csv("train.csv", sep="\\t")',
        takes_rejected=False,
    ),
    "coco": Format(
        captions.write_coco, Kind.TEXTS, (SHOWN, REFERENCE), 'pycocotools.coco.COCO("annotations/captions_train.json")'
    ),
    "captions": Format(
        captions.write_caption_json, Kind.TEXTS, (SHOWN, CHIPS, REFERENCE), 'json.load(open("captions.json"))'
    ),
    "change_parquet": Format(
        shards.write_change_parquet,
        Kind.TEXTS,
        (SHOWN, CHIPS),
        'pandas.read_parquet("train.parquet")',
        needs_pairs=True,
    ),
}


def write_format(format: Format, snapshot: Snapshot, folder: Folder) -> None:
    if format.write:
        format.write(snapshot, folder)

    if not format.is_for_training and snapshot.imagery != REFERENCE:
        for sample, pictures in snapshot.pictures.of(snapshot.samples()):
            for name, picture in zip(snapshot.sides(sample), pictures, strict=True):
                folder.write(f"{IMAGES}/{name}", picture.data)
