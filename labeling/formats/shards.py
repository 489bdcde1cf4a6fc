"""WebDataset shards, alone or with the Parquet files of change captions that point into them."""

import io
import tarfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from typing import Any

import orjson

from labeling.formats.arrow import write_rows
from labeling.formats.folders import Folder
from labeling.formats.places import centres_of
from labeling.formats.samples import Sample, Snapshot
from labeling.formats.splitting import by_split

SHARD_SAMPLES, SHARD_BYTES = 1000, 2**30
CHANGE_FIELDS = {
    **{"name": str, "durable_change": bool, "captions": list[str], "negatives": list[str]},
    **{"before_date": str, "after_date": str, "longitude": float, "latitude": float},
    **{"image_shard": str, "sample_key": str, "models": list[str], "is_unreviewed": bool},
}


class Shards:
    def __init__(self, folder: Folder, prefix: str) -> None:
        self.sizes: dict[str, int] = {}  # each shard's count of samples, by its path
        self._folder, self._prefix, self._open = folder, prefix, ExitStack()
        self._path = ""

    def add(self, files: Mapping[str, bytes]) -> str:
        """One sample's files. Returns the path of its shard."""
        if not self._path or self.sizes[self._path] >= SHARD_SAMPLES or self._tar.offset >= SHARD_BYTES:
            self._start()

        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            self._tar.addfile(member, io.BytesIO(data))
        self.sizes[self._path] += 1
        return self._path

    def close(self) -> None:
        self._open.close()

    def _start(self) -> None:
        self.close()
        self._path = f"{self._prefix}{len(self.sizes):06}.tar"
        self.sizes[self._path] = 0
        out = self._open.enter_context(self._folder.open(self._path))
        self._tar: tarfile.TarFile = self._open.enter_context(tarfile.TarFile(fileobj=out, mode="w"))


def write_webdataset(snapshot: Snapshot, folder: Folder) -> None:
    """A trainer reads one text from each sample. So an image comes once for each, and one with none goes elsewhere."""
    for split, part in by_split(snapshot):
        with closing(Shards(folder, f"{split}/")) as shards, closing(Shards(folder, f"negatives/{split}-")) as others:
            for sample, pictures in snapshot.pictures.of(part.samples()):
                ends = [name.removeprefix(sample.key) for name in snapshot.sides(sample)]
                files = {end: picture.data for end, picture in zip(ends, pictures, strict=True)}
                files[".json"] = orjson.dumps({"name": sample.name, "negatives": sample.negatives})

                for number, text in enumerate(sample.texts):
                    shards.add(
                        {f"{sample.key}-{number}{end}": one for end, one in {**files, ".txt": text.encode()}.items()}
                    )
                if not sample.texts:
                    others.add({sample.key + end: data for end, data in files.items()})

        if sizes := {path.removeprefix(f"{split}/"): size for path, size in shards.sizes.items()}:
            folder.write(f"{split}/sizes.json", orjson.dumps(sizes))


def write_change_parquet(snapshot: Snapshot, folder: Folder) -> None:
    for split, part in by_split(snapshot):
        with closing(Shards(folder, f"shards/{split}-")) as shards:
            write_rows(_changes(part, shards), CHANGE_FIELDS, folder, f"{split}.parquet", has_places=part.has_places)


def _changes(snapshot: Snapshot, shards: Shards) -> Iterator[tuple[Sample, list[Any]]]:
    for sample, pictures in snapshot.pictures.of(snapshot.samples()):
        shard = shards.add({name: one.data for name, one in zip(snapshot.sides(sample), pictures, strict=True)})
        dates = _days(origin and origin.taken for origin in (sample.before, sample.origin))
        said = [sample.name, sample.is_changed, sample.texts, sample.negatives]
        marks = [
            sorted({one.model for one in sample.captions} - {""}),
            any(one.is_unreviewed for one in sample.captions),
        ]
        yield sample, [*said, *dates, *centres_of([sample])[0], shard, sample.key, *marks]


def _days(times: Iterable[str | None]) -> list[str | None]:
    return [time and time.partition("T")[0] for time in times]
